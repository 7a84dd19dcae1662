"""Principal components: the directions of Z that vary most.

    S b_k = λ_k b_k, with λ_1 ≥ λ_2 ≥ …
    t = Z b,  t't = λ,  p = b,  q = Y't / λ

On wide data the operator's matrix is ZZ', which has the same nonzero λ and gives b = Z'u / √λ.
"""

from dataclasses import dataclass

import numpy as np

from ..linalg import blocks, costs, eigen, memory, tolerances
from ..linalg.arrays import Array, Source, ratio
from ..linalg.gram import Gram
from ..linalg.operator import Explicit, Operator
from ..linalg.rows import rows_of_one_fit
from ..linalg.shifted import Shifted
from .engine.components import Components
from .engine.faint import refined_eigenpairs, with_refined_slopes
from .engine.linear import Linear
from .missing import Observed
from .projection import Projection


@dataclass(frozen=True)
class Pca(Linear):
    supervised = False

    def run(
        self, operator: Operator, most: int, careful: bool = False, floor: float = 0.0
    ) -> tuple[Operator, Components]:
        assert isinstance(operator, Explicit)
        S = operator.matrix()
        values, vectors = eigen.leading_eigenpairs(S, most)
        return operator, from_eigenpairs(operator, values, vectors, floor or tolerances.RESOLVED)

    def run_observed(self, cells: Observed, most: int) -> Projection:
        return cells.components(most, supervised=False)

    def run_alone(
        self, X: Source, Y: Array, weights: Array | None, most: int
    ) -> tuple[Operator, Components]:
        size = min(X.shape)
        steps = eigen.krylov_steps(most)
        patience = costs.krylov_patience(size, 2 * X.size, steps, forming=X.size * size / 2)
        iterated = patience and size > 5 * steps and not blocks.is_out_of_core(X)
        if iterated:
            # So few vectors are multiplied that even forming the matrix would cost more.
            table = Shifted(X, weights, memory.COPY_FOR_A_FIT)
            rows = rows_of_one_fit(X, Y[None], weights, self.scale, table)
            pairs = eigen.krylov_eigenpairs(
                lambda block: rows.scatter(block[None])[0][0], X.shape[1], most, patience
            )
            if pairs is not None:
                found = from_eigenpairs(rows, pairs[0][None, :, None], pairs[1][None])
                if found.sound[0]:
                    return rows, found
        cells, remedy = 4 * size**2 + most * X.shape[1], "ask for a small n_components"
        memory.require_memory(cells, f"principal components of {X.shape}", remedy)
        operator = self.operator(X, Y, weights, most)
        assert isinstance(operator, Explicit)
        matrix = operator.matrix()
        values, vectors = eigen.leading_eigenpairs(matrix, size if iterated else most + 1)
        found = from_eigenpairs(operator, values[:, :most], vectors[:, :most])
        if found.sound[0]:
            return operator, found
        refined = refined_eigenpairs(X, weights, operator, matrix, (values, vectors), most)
        if not Y.shape[1] and not isinstance(operator, Gram):
            return operator, from_eigenpairs(operator, *refined, floor=0.0)
        rows = self.exact_rows(X, Y, weights)
        return rows, with_refined_slopes(rows, from_eigenpairs(rows, *refined, floor=0.0))


def from_eigenpairs(
    operator: Operator, values: Array, vectors: Array, floor: float = tolerances.RESOLVED
) -> Components:
    """Values (B, K, 1) under `floor` of the first are dropped, and their fit is unsound."""
    scores = None
    if isinstance(operator, Explicit):
        vectors, scores = operator.from_eigenvectors(vectors, values)
    possible = np.arange(values.shape[1])[:, None] < operator.rank_bound()
    counts = (possible & (values > floor * values[:, :1])).sum(axis=(1, 2))
    if operator.y.mean.size:
        y_loadings = (vectors if scores is None else scores) @ operator.cross().mT
        y_loadings *= ratio(1.0, values)
    else:
        y_loadings = np.empty((*values.shape[:2], 0))
    sound = counts == possible.sum(axis=(1, 2))
    if not sound.all():  # the caller may yet refine the eigenpairs that are cut here
        values, vectors = values.copy(), vectors.copy()
    found = Components(vectors, vectors, y_loadings, values, scores, counts, sound)
    return found.cut(counts, sound)
