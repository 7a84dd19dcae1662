"""Replace each row by its similarities to the training rows, then run another learner."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..core.columns import Columns
from ..core.dataset import Dataset, Schema
from ..core.learner import Fitted, Wrapper
from ..core.losses import Entry
from ..core.splits import inseparable
from ..linalg import memory
from ..linalg.arrays import Array
from ..linalg.kernels import Radial, in_typical_distances
from .tuned import Tuned

# What "auto" tries, as γ times the mean squared distance: from nearly straight to sharply bent.
_GAMMAS = (0.001, 0.02, 0.3, 3.0)


@dataclass(frozen=True, eq=False)
class OnSimilarities(Fitted):
    kernel: Radial
    inner: Fitted

    @property
    def n_components(self) -> int | None:
        return self.inner.n_components

    def values(self, rows: Array, n_components: int | None = None) -> Array:
        return self.kernel.in_blocks(rows, lambda near, _: self.inner.values(near, n_components))

    def each(self, rows: Array, entries: Sequence[Entry]) -> Array:
        return self.inner.each(self.kernel(rows)[0], entries)


@dataclass(frozen=True)
class Kernelised(Wrapper):
    """Scales and the width are learned in each fit. The inner learner's own folds share them."""

    power: float
    gamma: float | None
    judge: Tuned  # of widths, where none is given. It ignores K, so one width serves every K.

    @property
    def missing(self) -> None:
        return None

    def entries(self, schema: Schema, limit: int | None = None) -> Sequence[Entry]:
        assert isinstance(schema, Dataset)
        return self.inner.entries(replace(schema, columns=Columns(schema.n)), limit)

    def fit(self, data: Dataset, entry: Entry = Entry()) -> OnSimilarities:
        data = data.weighted_rows()
        remedy = "use AutoPLS, whose cost is linear in the rows"
        memory.require_memory(3 * data.n**2, f"a kernel of {data.n:,} rows", remedy)
        scaling, unit, Z = in_typical_distances(np.asarray(data.X), data.row_weights, self.power)
        units = replace(data, columns=Columns(data.n), groups=inseparable(data))

        def loss(kernel: Radial) -> float:
            return float(self.judge.curve(replace(units, X=kernel.among_landmarks())).losses.min())

        if self.gamma is None:
            kernel = min((Radial(scaling, unit, Z, gamma) for gamma in _GAMMAS), key=loss)
        else:
            kernel = Radial(scaling, unit, Z, self.gamma * unit**2)
        similar = replace(units, X=kernel.among_landmarks())
        return OnSimilarities(kernel, self.inner.fit(similar, entry))
