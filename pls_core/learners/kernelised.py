"""Replace each row by its similarities to the training rows, then run another learner."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..core.columns import Columns
from ..core.dataset import Dataset, Schema
from ..core.learner import Fitted, Wrapper
from ..core.losses import Entry
from ..core.splits import inseparable
from ..linalg import blocks, memory
from ..linalg.arrays import Array
from ..linalg.kernels import Radial, in_typical_distances

# γ times the mean squared distance. A typical pair of rows then has a similarity of 0.8.
_USUAL_GAMMA = 0.25


@dataclass(frozen=True, eq=False)
class OnSimilarities(Fitted):
    kernel: Radial
    inner: Fitted

    @property
    def n_components(self) -> int | None:
        return self.inner.n_components

    def values(self, rows: Array, n_components: int | None = None) -> Array:
        def of_block(block: Array) -> Array:
            return self.inner.values(self.kernel(block)[0], n_components)

        cells = memory.BLOCK * rows.shape[1] // max(self.kernel.landmarks.shape)
        return blocks.stack_blocks(rows, of_block, cells=cells)

    def each(self, rows: Array, entries: Sequence[Entry]) -> Array:
        return self.inner.each(self.kernel(rows)[0], entries)


@dataclass(frozen=True)
class Kernelised(Wrapper):
    """Scales and the width are learned in each fit. The inner learner's own folds share them."""

    power: float
    gamma: float | None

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
        gamma = _USUAL_GAMMA if self.gamma is None else self.gamma * unit**2
        kernel = Radial(scaling, unit, Z, gamma)
        similar = replace(
            data, X=kernel.among_landmarks(), columns=Columns(data.n), groups=inseparable(data)
        )
        return OnSimilarities(kernel, self.inner.fit(similar, entry))
