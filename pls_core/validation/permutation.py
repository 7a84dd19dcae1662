"""The permutation test of a model against chance, and the drawing of its permutations."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..core.copies import find_copies
from ..core.dataset import Dataset
from ..core.learner import Learner
from ..core.parameters import require_choice, require_count
from ..core.progress import Progress, ProgressCallback, ignore_progress
from ..core.resampling_schemes import Folds
from ..core.splits import independent_units, make_folds, merge_folds
from ..core.targets import number_by_first_appearance
from ..core.tasks import Classification
from ..linalg import memory, tolerances
from ..linalg.arrays import Array, first_occurrences, safe_divide
from . import statistics
from .cross_validation import is_y_standardised, learner_and_dataset, require_measured_in_folds
from .executors import count_pieces, run_on_executor
from .null_distribution import PermutedValidation, permutation_statistics

_WITHIN_GROUPS = "rows within groups"


@dataclass(frozen=True, eq=False)
class PermutationResult:
    """The outcome of `permutation_test`, with B permutations of y.

    `p_value` is ``(1 + permutations that do at least as well) / (1 + B)``.

    Attributes
    ----------
    error : float
        The cross-validated error with the true y.
    permuted_errors : ndarray of shape (B,)
        That error with each permutation of y.
    statistic : str
        The name of the statistic that is tested.
    observed : float
        Its value with the true y.
    permuted : ndarray of shape (B,)
        Its value with each permutation.
    shuffled : str
        What exchanged its y: "rows", "sets of copies", "whole groups", "rows within groups" or
        "groups and their rows". With "rows within groups", an AUC compares only rows of one group.
    r2y : float or None
        The share of y, or of the class indicators, that the components explain in the fit to all
        the rows. This and the attributes below are None for a model without components.
    q2 : float or None
        That share in cross-validation.
    null_r2y : ndarray of shape (B,) or None
        R²Y with each permutation.
    null_q2 : ndarray of shape (B,) or None
        Q² with each permutation.
    null_similarity : ndarray of shape (B,) or None
        The absolute correlation of each permuted y with the true y, from 0 to 1.

    Examples
    --------
    >>> import numpy as np
    >>> from pls_core import PLS, permutation_test
    >>> X = np.random.default_rng(0).normal(size=(40, 4))
    >>> y = X @ [3, 2, 0, 0] + np.cos(np.arange(40)) / 10
    >>> permutation_test(PLS(2), X, y, n_permutations=19, cv=5).p_value
    0.05
    """

    error: float
    permuted_errors: Array
    statistic: str
    observed: float
    permuted: Array
    shuffled: str
    r2y: float | None = None
    q2: float | None = None
    null_r2y: Array | None = None
    null_q2: Array | None = None
    null_similarity: Array | None = None

    @property
    def p_value(self) -> float:
        """The share of permutations that do at least as well as the true y, itself included."""
        threshold = self._as_error(self.observed) * (1 + tolerances.TIE)
        hits = np.count_nonzero(self._as_error(self.permuted) <= threshold)
        return (1 + int(hits)) / (1 + len(self.permuted))

    def _as_error(self, values: Array | float) -> Array:
        """Return values of the statistic as errors: lower is better, and 0 is perfect."""
        higher = self.statistic in statistics.HIGHER_IS_BETTER
        return np.maximum(1 - values if higher else values, 0)

    def __str__(self) -> str:
        """Return the observed statistic, the best of the shuffles and the p-value, as text."""
        best = self.permuted[self._as_error(self.permuted).argmin()]
        of = "" if self.shuffled == "rows" else f" of {self.shuffled}"
        title = statistics.STATISTIC_TITLES[self.statistic]
        if self.statistic == "auc" and self.shuffled == _WITHIN_GROUPS:
            title += " within groups"
        return (
            f"{title} {self.observed:.4g}; with "
            f"{len(self.permuted)} permutations{of} {self.permuted.mean():.4g} on average and "
            f"{best:.4g} at best; p = {self.p_value:.4g}"
        )


def permutation_test(
    model: Any,
    X: Any,
    y: Any,
    n_permutations: int = 999,
    *,
    cv: Any = None,
    groups: Any = None,
    statistic: str | None = None,
    seed: int = 0,
    executor: Any = None,
    progress: bool = True,
) -> PermutationResult:
    """Test whether a model predicts better than chance, by cross-validating it with y permuted.

    Where each group has one y, whole groups swap theirs; otherwise y is permuted within groups.
    Where a response differs mostly between many small groups, those of equal size swap as well.

    Parameters
    ----------
    model : estimator
        A pls_core model that predicts, or any scikit-learn estimator or pipeline. It is tested as
        given, and left unchanged.
    X : array-like of shape (n, p)
        The rows to predict from.
    y : array-like of shape (n,) or (n, q)
        Responses, or class labels.
    n_permutations : int, default 999
        How many permutations of y to draw.
    cv : "loo", int, array-like or splitter, optional
        As for `cross_validate`, except that numbered folds are not stratified: folds drawn by the
        true labels would favour them. A splitter is asked again for each permutation.
    groups : array-like of shape (n,), optional
        A label for each row. Rows of one group never straddle a split.
    statistic : str, optional
        "auc" (the default), "balanced_error" or "error" for a classifier. For a regression it is
        "error" or "q2", which is the default if the model scales several responses.
    seed : int, default 0
        The seed of the folds and of the permutations.
    executor : concurrent.futures.Executor, optional
        An executor to spread the permutations over.
    progress : bool, default True
        Whether a slow run shows a bar when standard error is a terminal.

    Returns
    -------
    PermutationResult
        The p-value, with the statistic for the true y and for each permutation.

    References
    ----------
    Ojala and Garriga (2010). Permutation tests for studying classifier performance. Journal of
    Machine Learning Research 11, 1833-1863.
    """
    require_count("n_permutations", n_permutations)
    memory.require_memory(n_permutations, f"{n_permutations:,} permutations", "ask for fewer")
    learner, data = learner_and_dataset(model, X, y, None, groups)
    copies = find_copies(data)
    folds = make_folds(cv, data, seed=seed, stratify=False, copies=copies, groups=groups)
    require_measured_in_folds(data, folds)
    statistic, statistic_folds = _choose_statistic_and_folds(
        statistic, learner, data, folds, copies, seed
    )
    splitter = cv if hasattr(cv, "get_n_splits") else None
    shuffled = _describe_permutation(data, copies)
    validation = PermutedValidation(
        learner, data, folds, splitter, groups, statistic, shuffled == _WITHIN_GROUPS
    )
    validations = [validation]
    if statistic_folds is not folds:
        validations = [
            replace(validation, statistic="error"),
            replace(validation, folds=statistic_folds, splitter=None, groups=None),
        ]
    n_pieces = 1
    if executor is not None:
        n_pieces = count_pieces(validation.workload(n_permutations).max_pieces, n_permutations)
    fit_in_memory = memory.BATCH_CELLS // (data.n * max(data.task.n_outputs, 6))
    per_piece = -(-n_permutations // n_pieces)  # rounded up
    max_batch = min(fit_in_memory, per_piece)
    parts = list(memory.batch_slices(n_permutations, 1, max_batch))
    with Progress("permuting", n_permutations, progress) as bar:
        identity = np.arange(data.n)[None]
        error, observed, q2, r2y, _ = permutation_statistics(
            validations, identity, ignore_progress
        )[0].tolist()
        jobs = [(validations, range(part.start, part.stop), seed, copies) for part in parts]
        if executor is None:
            tables = [_run_permutations(*job, bar.advance) for job in jobs]
        else:
            sizes = [part.stop - part.start for part in parts]
            tables = run_on_executor(_run_permutations, jobs, sizes, executor, bar.advance)
    errors, permuted, null_q2, null_r2y, similarity = np.concatenate(tables).T
    result = PermutationResult(error, errors, statistic, observed, permuted, shuffled)
    if np.isnan(r2y) or np.isnan(null_r2y).any():
        return result
    return replace(
        result, r2y=r2y, q2=q2, null_r2y=null_r2y, null_q2=null_q2, null_similarity=similarity
    )


def _choose_statistic_and_folds(
    requested: str | None,
    learner: Learner,
    data: Dataset,
    folds: Folds,
    copies: Array | None,
    seed: int,
) -> tuple[str, Folds]:
    """Return the name of the statistic to test, and the folds to compute it on.

    The AUC needs folds large enough to hold pairs, so small ones are merged. Their sizes decide
    that, not their classes, so that the true y is not favoured.
    """
    classifies = isinstance(data.task, Classification)
    if requested is not None:
        require_choice(
            "statistic",
            requested,
            statistics.CLASSIFICATION if classifies else statistics.REGRESSION,
        )
    if not classifies:
        default = statistics.default_regression_statistic(
            is_y_standardised(learner, data), data.task.n_outputs
        )
        return requested or default, folds
    block_labels = _exchangeable_blocks(data, copies)[folds.rows]
    blocks_in_folds = len(np.unique(folds.fits.astype(np.int64) * data.n + block_labels))
    large_enough = blocks_in_folds >= 2 * len(folds)
    if large_enough or requested not in (None, "auc"):
        return requested or "auc", folds
    if (merged := merge_folds(folds, data, seed, stratify=False)) is not None:
        return "auc", merged
    if requested:
        raise ValueError(statistics.NO_PAIRS)
    return "balanced_error", folds


def _run_permutations(
    validations: list[PermutedValidation],
    numbers: range,
    seed: int,
    copies: Array | None,
    progress: ProgressCallback = ignore_progress,
) -> Array:
    """Draw the permutations with these numbers, and return their `permutation_statistics`."""
    return permutation_statistics(
        validations, draw_permutations(validations[0].data, numbers, seed, copies), progress
    )


def draw_permutations(
    data: Dataset, numbers: range, seed: int, copies: Array | None = None
) -> Array:
    """Return random permutations of y, as the row from which each row takes its y; (B, n).

    Each of the B `numbers` seeds one permutation, so the result does not depend on how they are
    batched. If each unit (a group, or a row with its copies) has one y, whole units swap theirs.
    Otherwise y is permuted within groups, between units of equal size, or both.
    """
    if not data.row_weights.all():  # rows with no measurement have no weight, and stay put
        rows, kept = np.flatnonzero(data.row_weights), data.drop_unweighted_rows()
        kept_copies = None if copies is None else number_by_first_appearance(copies[rows])
        orders = np.tile(np.arange(data.n), (len(numbers), 1))
        orders[:, rows] = rows[draw_permutations(kept, numbers, seed, kept_copies)]
        return orders
    units = independent_units(data, copies)
    first_of_unit = first_occurrences(units)
    rngs = (np.random.default_rng([seed, 1, number]) for number in numbers)
    if _is_y_constant_in_units(data, units):
        return np.array([rng.permutation(first_of_unit) for rng in rngs])[:, units]
    orders = np.empty((len(numbers), data.n), np.intp)
    within, between = copies is None, copies is not None or _varies_between_subjects(data)
    sizes = np.bincount(units)[units] * between  # only units of one size can swap their y
    slots = np.lexsort((units, sizes))
    for order, rng in zip(orders, rngs):
        unit_keys = rng.permutation(len(first_of_unit))[units] if between else units
        row_keys = rng.random(data.n) if within else np.arange(data.n)
        order[slots] = np.lexsort((row_keys, unit_keys, sizes))
    return orders


def _varies_between_subjects(data: Dataset) -> bool:
    """Return whether the responses differ mostly between many small groups.

    So they do for replicates that each have their own reference value, where permuting within
    groups alone would change next to nothing. No permutation of either kind changes the answer.
    """
    groups = data.groups
    if groups is None or isinstance(data.task, Classification):
        return False
    shares = []
    for y in np.transpose(data.y - np.nanmean(data.y, axis=0)):
        y, of_row = y[~np.isnan(y)], groups[~np.isnan(y)]
        if y.any():
            means = safe_divide(np.bincount(of_row, y), np.bincount(of_row))
            shares.append(means[of_row] @ y / (y @ y))
    # Chance alone puts a share of the variance between groups, as it does of the freedom.
    by_chance = (len(np.unique(groups)) - 1) / (data.n - 1)
    return statistics.are_many_small_groups(groups) and bool(np.mean(shares) > (1 + by_chance) / 2)


def _describe_permutation(data: Dataset, copies: Array | None) -> str:
    """Return a phrase for what exchanges its y, such as "rows" or "whole groups"."""
    if data.groups is None:
        return "rows" if copies is None else "sets of copies"
    kept = data.drop_unweighted_rows()
    if _is_y_constant_in_units(kept, independent_units(kept, None)):
        return "whole groups"
    return "groups and their rows" if _varies_between_subjects(kept) else _WITHIN_GROUPS


def _exchangeable_blocks(data: Dataset, copies: Array | None) -> Array:
    """Return a label for each row, shared by rows that have the same y in every permutation."""
    units = independent_units(data, copies)
    return units if _is_y_constant_in_units(data, units) else np.arange(data.n)


def _is_y_constant_in_units(data: Dataset, units: Array) -> bool:
    """Return whether all the rows of each unit (a group, or a set of copies) have the same y."""
    first_of_unit = first_occurrences(units)
    return np.array_equal(data.y, data.y[first_of_unit[units]], equal_nan=True)
