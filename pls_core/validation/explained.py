"""R²Y of shuffles of y, and how like the true y each of them is."""

from dataclasses import replace

import numpy as np

from ..core.dataset import Dataset
from ..core.learner import HeldOut, Learner
from ..core.losses import residuals, response_spread
from ..core.plans import Folds, Shuffles
from ..core.tasks import Classification
from ..learners.tuned import Calibrated
from ..linalg import blocks
from ..linalg.arrays import Array, ratio
from .statistics import mean_q2


class _OwnRows(Shuffles):
    """Each shuffle's fit trains on all the rows, and predicts them."""

    def __init__(self, orders: Array) -> None:
        super().__init__(Folds(np.zeros((1, orders.shape[1]), np.int8)), orders)

    def weights(self, fits: Array, base: Array | None) -> Array:
        return np.ones((len(fits), self.labels.shape[1])) * (1.0 if base is None else base)

    def subset(self, fits: Array) -> "_OwnRows":
        return _OwnRows(self._orders[fits])


def shuffled_together(learner: Learner, data: Dataset, plan: Shuffles) -> HeldOut:
    """Of the model as given, with an entry for each shuffle."""
    held = learner.held_out(data, plan, learner.entries(data)[-1:])
    misses = None if held.misses is None else held.misses.reshape(len(plan), -1)
    values = held.values.reshape(len(plan), -1, data.task.outputs)
    return HeldOut(values, held.reached, misses=misses)


def explained(data: Dataset, held: HeldOut, y: Array) -> Array:
    """(B,) 1 - squared errors / total squares, for an entry and a y each. NaN if there are none."""
    if isinstance(data.task, Classification):
        return np.full(len(y), np.nan) if held.misses is None else 1 - held.misses.mean(axis=1)
    spreads = np.array([response_spread(own, np.ones(len(own))) for own in y])
    return mean_q2((residuals(held.values, y) ** 2).sum(axis=1), spreads)


def r2y(learner: Learner, data: Dataset, orders: Array) -> Array:
    """(B,) of the fits to all the rows."""
    if learner.shuffles_together(data):
        return explained(data, shuffled_together(learner, data, _OwnRows(orders)), data.y[orders])
    entries, shares = learner.entries(data)[-1:], []
    plain = learner.inner if isinstance(learner, Calibrated) else learner  # no temperature counts
    for y in data.y[orders]:
        fitted = plain.fit(replace(data, y=y), entries[0])
        if isinstance(data.task, Classification):
            parts = blocks.map_blocks(
                data.X, lambda rows, codes: fitted.misses(rows, entries, codes, data), y
            )
            sums = [np.nan if misses is None else misses.sum() for _, misses in parts]
            shares.append(1 - sum(sums) / data.n)
        else:
            held = HeldOut(blocks.stack_blocks(data.X, fitted.values)[None], np.zeros(1))
            shares.append(explained(data, held, y[None])[0])
    return np.array(shares)


def similarity(data: Dataset, orders: Array) -> Array:
    """(B,) the size of the correlation with the true y: the mean over responses or classes."""
    classifies = isinstance(data.task, Classification)
    Y = (data.y[:, None] == np.arange(data.task.outputs)) * 1.0 if classifies else data.y
    Y = np.nan_to_num(Y - np.nanmean(Y, axis=0))
    spread = response_spread(Y, np.ones(data.n))
    sizes = np.abs(ratio(np.einsum("bnq,nq->bq", Y[orders], Y), spread))
    return np.asarray(sizes.sum(axis=1) / max(np.count_nonzero(spread), 1))
