"""A reducer that allows missing cells."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..core.dataset import Dataset
from ..core.plans import Plan
from ..linalg import blocks
from ..linalg.arrays import Source
from ..linalg.moments import Moments
from .engine.batches import Batch
from .engine.linear import Linear
from .missing import Observed
from .projection import Projection, Reduction
from .reducer import Reducer


@dataclass(frozen=True)
class Skipping(Reducer):
    """`inner`, by the iteration over observed cells wherever the training rows have gaps."""

    missing = "skip"
    inner: Linear

    @property
    def supervised(self) -> bool:  # type: ignore[override]
        return self.inner.supervised

    @property
    def counts_responses(self) -> bool:  # type: ignore[override]
        return self.inner.counts_responses

    def fit(self, data: Dataset, most: int) -> Reduction:
        if not has_gaps(data.X):
            found = self.inner.fit(data, most)
        elif has_gaps(data.weighted_rows().X):
            cells = Observed.of(data.X, data.y, data.row_weights, self.scale)
            found = Reduction(self.inner.run_observed(cells, most))
            found.projection.orient(None)
        else:
            filled = np.nan_to_num(data.X, posinf=np.inf, neginf=-np.inf)
            found = Reduction(self.inner.fit(replace(data, X=filled), most).projection)
        return Reduction(replace(found.projection, skips=True), found.scores)

    def batches(self, data: Dataset, plan: Plan, most: int) -> Iterator[Batch]:
        return (super().batches if has_gaps(data.X) else self.inner.batches)(data, plan, most)

    def from_moments(self, moments: Moments, p: int, most: int) -> Projection:
        return replace(self.inner.from_moments(moments, p, most), skips=True)


def has_gaps(X: Source) -> bool:
    gaps = bool(np.isnan(X.max()))  # one pass, and no copy
    if gaps and blocks.is_dask(X):
        raise ValueError(
            'X has NaN, and missing="skip" needs all of X in memory; '
            "pass X.compute(), or fill in the missing cells"
        )
    return gaps
