"""Tuning a regression for many permutations of y at once.

This is our own fast path, and equals tuning each permutation alone. A regression's inner folds do
not depend on y, so each set of training rows serves every permutation in one batch. Nor is a set
fitted twice, where two outer fits have an inner training set in common.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..core.dataset import Dataset
from ..core.learner import HeldOut, Learner
from ..core.losses import LossCurve, Setting, SquaredError, total_sum_of_squares
from ..core.progress import ProgressCallback, ignore_progress
from ..core.resampling_schemes import IGNORED, TRAIN_ONLY, Folds, Permutations
from ..core.splits import SampleCounter, tuning_fold_labels
from ..core.tasks import Regression
from ..linalg import memory, threads
from ..linalg.arrays import Array
from ..linalg.tolerances import TUNING_PRECISION
from .tuned import Tuned, component_penalty

_Use = tuple[int, Array]  # an outer fit, and the rows that one of its inner folds holds out


def is_batchable_nested_cv(learner: Learner, data: Dataset) -> bool:
    """Return whether this is a tuned regression whose permutations of y can share inner folds."""
    is_batchable = type(learner) is Tuned and learner.inner.prefers_permutation_batches(data)
    return is_batchable and isinstance(data.task, Regression)


def choose_settings(
    tuned: Learner,
    data: Dataset,
    outer_weights: Array,
    orders: Array,
    n_threads: int,
    progress: ProgressCallback = ignore_progress,
) -> list[list[Setting]]:
    """Return the setting that each outer fit chooses under each permutation of y.

    `outer_weights` is (fits, n) and `orders` is (B, n). `progress` counts permutations.
    """
    assert isinstance(tuned, Tuned) and isinstance(loss := tuned.loss(data.task), SquaredError)
    n_fits, B, q = len(outer_weights), len(orders), data.task.n_outputs
    inner_labels, counter = tuning_fold_labels(data, outer_weights), SampleCounter(data)
    training_sets, n_inner_folds = _inner_training_sets(inner_labels), inner_labels.max(axis=1) + 1
    progress_steps = iter(share_progress(B, len(training_sets)))

    def compute_curves(indices: list[int], settings: Sequence[Setting]) -> list[LossCurve]:
        """Return the inner loss curves of some pairs of an outer fit and a permutation.

        The index of a pair is fit * B + permutation.
        """
        wanted = np.isin(np.arange(n_fits * B), indices).reshape(-1, B)

        def sum_errors(mask: bytes) -> list[tuple[int, Array, Array]]:
            """Return, for each use of a training set, its outer fit, permutations and errors."""
            progress(next(progress_steps, 0))
            uses = training_sets[mask]
            permutations = np.flatnonzero(wanted[[outer for outer, _ in uses]].any(axis=0))
            sums = _sum_squared_errors(
                tuned.inner, data, mask, uses, orders[permutations], settings
            )
            return [(outer, permutations, each) for (outer, _), each in zip(uses, sums)]

        press, masks = np.zeros((n_fits, B, len(settings), q)), list(training_sets)
        for part in memory.batch_slices(len(masks), 2 * press[0].size):
            for summed in threads.run(sum_errors, masks[part], n_threads):
                for outer, permutations, sums in summed:
                    press[outer, permutations] += sums
        curves = []
        for outer, b in (divmod(index, B) for index in indices):
            y, weights = data.y[orders[b]], outer_weights[outer]
            total_ss = total_sum_of_squares(y, weights)
            curve = loss.curve_from_sums(settings, press[outer, b], total_ss)
            penalty = component_penalty(counter.count(y, weights), n_inner_folds[outer])
            curves.append(replace(curve, penalty=penalty))
        return curves

    curves = tuned.search_components(data, [q] * (n_fits * B), compute_curves)
    return [[curve.best for curve in curves[fit * B : (fit + 1) * B]] for fit in range(n_fits)]


def predict_with_choices(
    tuned: Learner, data: Dataset, permutations: Permutations, choices: Sequence[Setting]
) -> HeldOut:
    """Return one fold's predictions under each permutation, with the setting chosen for it.

    The result has the permutations where others have settings.
    """
    assert isinstance(tuned, Tuned)
    distinct = sorted(set(choices))
    values = _predict_each_setting(tuned.inner, data, permutations, distinct)
    own = list(map(distinct.index, choices)), range(len(choices))
    return HeldOut(values[own], np.array([choice.n_components for choice in choices]))


def share_progress(total: int, n_steps: int) -> list[int]:
    """Return near-equal whole numbers, one for each step of a job, that add up to `total`."""
    return [(step + 1) * total // n_steps - step * total // n_steps for step in range(n_steps)]


def _inner_training_sets(inner_labels: Array) -> dict[bytes, list[_Use]]:
    """Group the inner folds of all the outer fits by the rows that they train on.

    A key is the bytes of a mask of training rows. Its value lists the outer fits that use it, each
    with the rows that it holds out.
    """
    training_sets: dict[bytes, list[_Use]] = defaultdict(list)
    for outer, labels in enumerate(inner_labels):
        for fold in range(labels.max() + 1):
            mask = (labels != fold) & (labels != IGNORED)
            training_sets[mask.tobytes()].append((outer, np.flatnonzero(labels == fold)))
    return training_sets


def _sum_squared_errors(
    learner: Learner,
    data: Dataset,
    mask: bytes,
    uses: list[_Use],
    orders: Array,
    settings: Sequence[Setting],
) -> list[Array]:
    """Fit one training set under these permutations, and return each use's errors (B, E, q)."""
    if not len(orders):
        return []
    # One fold predicts all the rows that any use of this training set holds out.
    rows = np.unique(np.concatenate([held_rows for _, held_rows in uses]))
    labels = np.where(np.frombuffer(mask, bool), TRAIN_ONLY, IGNORED)
    labels[rows] = 0
    permutations = Permutations(Folds(labels[None], TUNING_PRECISION), orders)
    values = _predict_each_setting(learner, data, permutations, settings)
    squares = (values - data.y[orders[:, rows]]) ** 2
    return [
        (np.isin(rows, held_rows) * data.row_weights[rows] @ squares).swapaxes(0, 1)
        for _, held_rows in uses
    ]


def _predict_each_setting(
    learner: Learner, data: Dataset, permutations: Permutations, settings: Sequence[Setting]
) -> Array:
    """Return one fold's held-out predictions, as (settings, permutations, rows, responses)."""
    values = learner.predict_held_out(data, permutations, settings).decision_values
    return values.reshape(len(settings), len(permutations), -1, data.task.n_outputs)
