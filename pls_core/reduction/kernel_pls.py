"""Kernel PLS (Rosipal and Trejo 2001): NIPALS, with a given matrix in the place of ZZ'."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..core.dataset import Dataset
from ..core.plans import Plan
from ..linalg import memory, tolerances
from ..linalg.arrays import Array
from ..linalg.kernels import GivenGram
from ..linalg.rows import Rows
from ..linalg.shifted import Shifted
from .engine.batches import Batch, OperatorBatch
from .engine.extraction import Extraction
from .nipals import nipals
from .projection import Reduction
from .reducer import Reducer


@dataclass(frozen=True)
class KernelPls(Reducer):
    """X is the (n, n) matrix of the rows' similarities."""

    def fit(self, data: Dataset, most: int) -> Reduction:
        batch = self._run(data, np.zeros(1, int), data.row_weights[None], data.y[None], most)
        (projection,) = batch.projections()
        projection.orient(None)
        return Reduction(projection)

    def batches(self, data: Dataset, plan: Plan, most: int) -> Iterator[Batch]:
        for fits in memory.runs(0, len(plan), 6 * most * data.n):
            weights, Y = plan.weights(fits, data.weights), plan.targets(fits, data.y)
            yield self._run(data, fits, weights, Y, most)

    def _run(self, data: Dataset, fits: Array, weights: Array, Y: Array, most: int) -> Batch:
        table = Shifted(data.X, None, copy_limit=0)
        rows = Rows(table, table.scaling(weights, power=0)[0], Y, weights, self.scale)
        operator = GivenGram(rows)
        # As in a stream, there are no rows to go back to for more digits.
        found = nipals(Extraction(operator, most, floor=tolerances.RESOLVED_IN_A_STREAM))
        return OperatorBatch(fits, operator, found, np.ones(len(fits), bool), data.X)
