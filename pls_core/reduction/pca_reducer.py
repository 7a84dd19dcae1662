"""Principal components: the directions of Z that vary most.

    S b_k = λ_k b_k, with λ_1 ≥ λ_2 ≥ …
    t = Z b,  t't = λ,  p = b,  q = Y't / λ

On wide data the operator's matrix is ZZ', which has the same nonzero λ and gives b = Z'u / √λ.

Either matrix squares the condition number, so its small eigenvalues have few correct digits. They
are then recomputed from the rows. That refinement is our own: it keeps the speed of the symmetric
eigenproblem for the usual case, where an SVD of Z would be slow for all.

References
----------
Jolliffe (2002), "Principal Component Analysis", second edition, Springer.
"""

from dataclasses import dataclass

import numpy as np

from ..linalg import blocks, costs, eigen, memory, tolerances
from ..linalg.arrays import Array, Source, safe_divide
from ..linalg.gram import Gram
from ..linalg.operator import ExplicitOperator, Operator
from ..linalg.rows import Rows, blockwise_qr, rows_of_one_fit
from ..linalg.shifted import ShiftedTable
from ..linalg.standardise import Scaling
from ..linalg.tolerances import HIGH_PRECISION, STANDARD_PRECISION, Precision
from .missing import IncompleteData
from .projection import Components, Projection
from .reducer import LinearReducer

# A singular value this far below the norm of Z adds no rank.
_RANK_TOLERANCE = 10 * tolerances.NOISE


@dataclass(frozen=True)
class PCAReducer(LinearReducer):
    """Principal component analysis, with the regression of any Y on the scores."""

    supervised = False

    def run(
        self, operator: Operator, max_components: int, precision: Precision
    ) -> tuple[Operator, Components]:
        """Return the operator and the principal components of each of its fits."""
        assert isinstance(operator, ExplicitOperator)
        S = operator.matrix()
        values, vectors = eigen.leading_eigenpairs(S, max_components)
        return operator, _components_from_eigenpairs(operator, values, vectors, precision)

    def fit_incomplete(self, data: IncompleteData, max_components: int) -> Projection:
        """Fit PCA to data with missing values, by NIPALS over the observed cells."""
        return data.nipals(max_components, supervised=False)

    def run_single_fit(
        self, X: Source, Y: Array, weights: Array | None, max_components: int
    ) -> tuple[Operator, Components]:
        """Compute the principal components of one data set, and return them with their operator.

        Three methods are tried in turn: Lanczos iteration on the rows, if few components are
        wanted; the eigenvectors of Z'Z or ZZ'; and those, with the small eigenvalues refined.
        """
        size = min(X.shape)
        steps = eigen.expected_krylov_vectors(max_components)
        patience = costs.krylov_budget(size, 2 * X.size, steps, forming=X.size * size / 2)
        try_lanczos = patience and size > 5 * steps and not blocks.is_out_of_core(X)
        if try_lanczos:
            # So few vectors are multiplied that even forming the matrix would cost more.
            table = ShiftedTable(X, weights, memory.max_copy_for_fit(X))
            rows = rows_of_one_fit(X, Y[None], weights, self.scale, table)
            pairs = eigen.krylov_eigenpairs(
                lambda block: rows.apply_scatter(block[None])[0][0],
                X.shape[1],
                max_components,
                patience,
            )
            if pairs is not None:
                values, vectors = pairs[0][None, :, None], pairs[1][None]
                components = _components_from_eigenpairs(rows, values, vectors, STANDARD_PRECISION)
                if components.well_conditioned[0]:
                    return rows, components

        cells, remedy = 4 * size**2 + max_components * X.shape[1], "ask for a small n_components"
        memory.require_memory(cells, f"principal components of {X.shape}", remedy)
        operator = self.cheapest_operator(X, Y, weights, max_components)
        assert isinstance(operator, ExplicitOperator)
        matrix = operator.matrix()
        n_pairs = size if try_lanczos else max_components + 1
        values, vectors = eigen.leading_eigenpairs(matrix, n_pairs)
        components = _components_from_eigenpairs(
            operator, values[:, :max_components], vectors[:, :max_components], STANDARD_PRECISION
        )
        if components.well_conditioned[0]:
            return operator, components

        values, vectors = _refine_small_eigenvalues(
            X, weights, operator, matrix, (values, vectors), max_components
        )
        if not Y.shape[1] and not isinstance(operator, Gram):
            return operator, _components_from_eigenpairs(operator, values, vectors, HIGH_PRECISION)
        rows = self.row_operator(X, Y, weights)
        components = _components_from_eigenpairs(rows, values, vectors, HIGH_PRECISION)
        _refine_y_loadings(rows, components)
        return rows, components


def _components_from_eigenpairs(
    operator: Operator, values: Array, vectors: Array, precision: Precision
) -> Components:
    """Return the principal components that eigenvalues (B, K, 1) and their vectors define.

    Eigenvalues too small for the precision are dropped, and their fit is not well conditioned.
    """
    scores = None
    if isinstance(operator, ExplicitOperator):
        vectors, scores = operator.from_eigenvectors(vectors, values)
    # As a share of the first eigenvalue. Those that were refined from the rows are all kept.
    smallest = (
        0.0 if precision.high_precision else precision.drop_below or tolerances.MIN_RESOLUTION
    )
    within_rank = np.arange(values.shape[1])[:, None] < operator.rank_bound()
    counts = (within_rank & (values > smallest * values[:, :1])).sum(axis=(1, 2))
    if operator.y.mean.size:
        y_loadings = (vectors if scores is None else scores) @ operator.cross_product().mT
        y_loadings *= safe_divide(1.0, values)
    else:
        y_loadings = np.empty((*values.shape[:2], 0))
    well_conditioned = counts == within_rank.sum(axis=(1, 2))
    if not well_conditioned.all():  # the caller may yet refine the eigenpairs that are zeroed here
        values, vectors = values.copy(), vectors.copy()
    components = Components(vectors, vectors, y_loadings, values, scores, counts, well_conditioned)
    return components.truncate(counts, well_conditioned)


def _refine_small_eigenvalues(
    X: Source,
    weights: Array | None,
    operator: ExplicitOperator,
    matrix: Array,
    pairs: tuple[Array, Array],
    max_components: int,
) -> tuple[Array, Array]:
    """Return the eigenpairs of Z'Z, with those of small eigenvalue recomputed from the rows.

    The values are (1, K, 1) and the unit directions (1, K, p). Squaring X leaves the leading
    eigenvectors (the head) exact, and the span of the others (the tail) nearly so. An SVD of the
    data within that span recovers the tail.
    """
    values, vectors = pairs
    if values.shape[1] < matrix.shape[1]:
        values, vectors = eigen.leading_eigenpairs(matrix, matrix.shape[1])
    n_large = int((values > tolerances.MIN_RESOLUTION * values[:, :1]).sum())
    values, head, tail = values[:, :n_large], vectors[:, :n_large], vectors[0, n_large:]
    root_weights = np.ones(X.shape[0]) if weights is None else np.sqrt(weights)
    noise = _RANK_TOLERANCE**2 * operator.x.trace + operator.x.storage_noise
    if isinstance(operator, Gram):
        head = operator.to_variables(operator.from_eigenvectors(head, values)[0])
        residual = operator.to_variables(tail[None] * root_weights)[0]
        for _ in range(2):
            residual -= residual @ head[0].T @ head[0]
        if np.vdot(residual, residual) <= noise:  # repeated rows: the whole tail is rounding
            return values[:, :max_components], head[:, :max_components]
        columns, singular, _ = np.linalg.svd(residual.T, full_matrices=False)
        tail = columns.T
    else:
        singular, tail = _svd_within_tail(X, root_weights, operator.x, values[0], head[0], tail)
    n_small = int((singular**2 > noise).sum())
    tail = tail[:n_small] - tail[:n_small] @ head[0].T @ head[0]
    values = np.concatenate([values, singular[None, :n_small, None] ** 2], axis=1)
    vectors = np.concatenate([head, tail[None]], axis=1)
    return values[:, :max_components], vectors[:, :max_components]


def _svd_within_tail(
    X: Source, root_weights: Array, x: Scaling, values: Array, head: Array, tail: Array
) -> tuple[Array, Array]:
    """Return the singular values and right vectors of a tall Z within the span of `tail`.

    `head` holds the leading eigenvectors of Z'Z, with their `values`, and `tail` the others.
    """

    def tail_times_scatter(block: Array, root_weights: Array) -> Array:
        """Return one block's share of the product of the tail with Z'Z."""
        Z = x.apply(block) * root_weights[:, None]
        return np.asarray(tail @ Z.T @ Z)

    product = blocks.reduce_blocks(
        X, tail_times_scatter, lambda a, b: a + b, root_weights, min_cells=2 * head.size
    )
    # Even a trace of the head in the tail would swamp its variance.
    cleaned = tail - (product @ head.T / values.T) @ head
    triangle = blockwise_qr(X, root_weights**2, lambda block: x.apply(block) @ cleaned.T)
    _, singular, rotation = np.linalg.svd(triangle, full_matrices=False)
    return singular, rotation @ cleaned


def _refine_y_loadings(rows: Rows, components: Components) -> None:
    """Correct the Y loadings in place, by regressing the residuals of Y on the scores.

    This is iterative refinement: Z'Y alone has too few digits for components of small variance.
    """
    for _ in range(2 if rows.Y.size else 0):
        residuals = rows.Y - rows.multiply(components.y_loadings.mT @ components.directions)
        covariances = (
            components.directions @ rows.multiply_transposed(rows.apply_weights(residuals)).mT
        )
        components.y_loadings[...] += covariances * safe_divide(1.0, components.score_ss)
