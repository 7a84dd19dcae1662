"""A reducer for responses that were not measured in every row.

Merely skipping those cells of Y is far less accurate: the scores are orthogonal over all the
rows, but not over the rows of one response, so each component's slope takes in the others'.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..core.dataset import Dataset
from ..core.plans import Plan
from ..core.tasks import Regression
from ..linalg import blocks
from ..linalg.arrays import Array, ratio
from ..linalg.moments import Moments
from ..reduction.engine.batches import Batch
from ..reduction.projection import Projection, Reduction
from ..reduction.reducer import Around
from .least_squares import LeastSquares
from .reduced import Reduced
from .tuned import Tuned

_FEWEST_TO_TUNE = 3


@dataclass(frozen=True)
class Completing(Around):
    """`inner`, once each gap in Y holds the prediction of a model of that response alone."""

    def fit(self, data: Dataset, most: int) -> Reduction:
        return self.inner.fit(self._completed(data), most)

    def batches(self, data: Dataset, plan: Plan, most: int) -> Iterator[Batch]:
        if np.isnan(data.y[data.row_weights > 0]).any():  # each fit fills them from its own rows
            return super().batches(data, plan, most)
        return self.inner.batches(self._completed(data), plan, most)

    def from_moments(self, moments: Moments, p: int, most: int) -> Projection:
        return self.inner.from_moments(moments, p, most)

    def _completed(self, data: Dataset) -> Dataset:
        if not data.has_unmeasured:
            return data
        return replace(data, y=np.column_stack([self._filled(data, y) for y in data.y.T]))

    def _filled(self, data: Dataset, y: Array) -> Array:
        gaps = np.isnan(y)
        weights, wanted = data.row_weights * ~gaps, np.flatnonzero(gaps * data.row_weights)
        y = np.where(gaps, ratio(weights @ np.where(gaps, 0.0, y), weights.sum()), y)
        if len(wanted) and np.count_nonzero(weights) >= _FEWEST_TO_TUNE:
            own = replace(data, task=Regression(1), y=y[:, None], weights=weights).weighted_rows()
            fitted = Tuned(Reduced(self.inner, LeastSquares())).fit(own)
            y[wanted] = blocks.stack_blocks(data.X[wanted], fitted.values)[:, 0]
        return y
