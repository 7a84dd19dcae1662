"""A reducer that allows missing cells."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..core.dataset import Dataset
from ..core.plans import Folds, Plan
from ..linalg import blocks, memory
from ..linalg.arrays import Source, rows_by_label
from ..linalg.moments import Moments
from .engine import gaps
from .engine.batches import Batch, ProjectedBatch
from .engine.linear import Linear
from .missing import Observed
from .pls import Pls
from .projection import Projection, Reduction
from .reducer import Around

_FEW_GAPS = 0.1  # of the cells. With more, deflating X itself is as quick, and keeps more digits.


@dataclass(frozen=True)
class Skipping(Around):
    """`inner`, by the iteration over observed cells wherever the training rows have gaps."""

    missing = "skip"
    inner: Linear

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
        if not has_gaps(data.X):
            yield from self.inner.batches(data, plan, most)
            return
        X, (n, p) = np.asarray(data.X), data.X.shape
        rows, columns = np.divmod(np.flatnonzero(~np.isfinite(X)), p)
        count, small = len(rows), X.size <= memory.COPY_FOR_FOLDS
        few = small and count <= _FEW_GAPS * X.size and np.isnan(X[rows, columns]).all()
        if not (few and type(self.inner) is Pls and data.y.shape[1] == 1):
            yield from super().batches(data, plan, most)
            return
        for fits in memory.runs(0, len(plan), 7 * most * (n + p) + 6 * count):
            weights = plan.weights(fits, data.weights)
            y = plan.targets(fits, data.y)
            found = gaps.projections(X, (rows, columns), y, weights, self.scale, most)
            sound = np.array([one is not None for one in found])
            # A batch of projections is of one partition.
            owners = plan.partition[fits] if isinstance(plan, Folds) else np.zeros(len(fits), int)
            for own in rows_by_label(np.where(sound, owners, -1)).values():
                if sound[own[0]]:
                    yield ProjectedBatch(
                        fits[own], [one for j in own if (one := found[j])], X, most
                    )
            yield from self.alone(data, plan, fits[~sound], most)

    def from_moments(self, moments: Moments, p: int, most: int) -> Projection:
        return replace(self.inner.from_moments(moments, p, most), skips=True)


def has_gaps(X: Source) -> bool:
    found = bool(np.isnan(X.max()))  # one pass, and no copy
    if found and blocks.is_dask(X):
        raise ValueError(
            'X has NaN, and missing="skip" needs all of X in memory; '
            "pass X.compute(), or fill in the missing cells"
        )
    return found
