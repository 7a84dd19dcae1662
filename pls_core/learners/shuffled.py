"""Nested cross-validation of a regression, for many shuffles of y at once.

Inner folds do not depend on y, so each set of training rows serves every shuffle in one batch. Nor
is a set fitted twice: leaving out i and then j is leaving out j and then i.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ..core.dataset import Dataset
from ..core.learner import HeldOut, Learner
from ..core.losses import Curve, Entry, SquaredError, response_spread
from ..core.plans import IGNORED, TRAINED, Folds, Shuffles
from ..core.progress import Tick
from ..core.splits import tuning_labels
from ..core.tasks import Regression
from ..linalg import tolerances
from ..linalg.arrays import Array
from .tuned import Tuned


def suits(learner: Learner, data: Dataset) -> bool:
    tunes = type(learner) is Tuned and learner.inner.shuffles_together(data)
    return tunes and isinstance(data.task, Regression)


def held_out(tuned: Learner, data: Dataset, folds: Folds, orders: Array, tick: Tick) -> HeldOut:
    """With an entry, and a tick, for each order of y."""
    assert isinstance(tuned, Tuned) and isinstance(loss := tuned.loss(data.task), SquaredError)
    trainings, B = folds.weights(np.arange(len(folds)), data.weights), len(orders)
    # For each set of training rows, the outer fits that it serves and the rows that each holds out.
    served: dict[bytes, list[tuple[int, Array]]] = defaultdict(list)
    for outer, labels in enumerate(tuning_labels(data, trainings)):
        for fold in range(labels.max() + 1):
            trains = (labels != fold) & (labels != IGNORED)
            served[trains.tobytes()].append((outer, np.flatnonzero(labels == fold)))

    ticks = iter(np.diff(np.linspace(0, B, len(served) + 1).astype(int)).tolist())

    def curves_of(which: list[int], entries: Sequence[Entry]) -> list[Curve]:
        wanted = np.isin(np.arange(len(folds) * B), which).reshape(-1, B)
        errors = np.zeros((len(folds), B, len(entries), data.task.outputs))
        for trains, uses in served.items():
            tick(next(ticks, 0))
            shuffles = np.flatnonzero(wanted[[outer for outer, _ in uses]].any(axis=0))
            if len(shuffles):
                labels = np.where(np.frombuffer(trains, bool), TRAINED, IGNORED)
                labels[(rows := np.unique(np.concatenate([own for _, own in uses])))] = 0
                plan = Shuffles(Folds(labels[None]), orders[shuffles])
                plan.resolved = tolerances.RESOLVED_TO_CHOOSE
                values = _predicted(tuned.inner, data, plan, entries)
                misses = (values - data.y[orders[shuffles[:, None], rows]]) ** 2
                for outer, own in uses:
                    sums = np.isin(rows, own) * data.row_weights[rows] @ misses
                    errors[outer, shuffles] += sums.swapaxes(0, 1)
        return [
            loss.of_sums(entries, errors[f, b], response_spread(data.y[orders[b]], trainings[f]))
            for f, b in (divmod(index, B) for index in which)
        ]

    curves = tuned.search(data, [data.task.outputs] * (len(folds) * B), curves_of)
    held = HeldOut.blank(data, folds, B)
    for fit in range(len(folds)):
        choices, own = [curve.best for curve in curves[fit * B : (fit + 1) * B]], np.array([fit])
        entries = sorted(set(choices))
        values = _predicted(tuned.inner, data, Shuffles(folds.subset(own), orders), entries)
        held.values[:, folds.slots(own)[0]] = values[list(map(entries.index, choices)), range(B)]
        held.reached[fit] = entries[0].n_components
    return held


def _predicted(learner: Learner, data: Dataset, plan: Shuffles, entries: Sequence[Entry]) -> Array:
    """(E, shuffles, rows, q)"""
    values = learner.held_out(data, plan, entries).values
    return values.reshape(len(entries), len(plan), -1, data.task.outputs)
