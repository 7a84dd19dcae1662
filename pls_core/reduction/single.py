"""One fit: by the cheapest operator, and again from the rows if that lacked the digits."""

import numpy as np

from ..linalg import blocks, costs, eigen, memory
from ..linalg.arrays import Array, Source
from ..linalg.gram import Gram, on_route
from ..linalg.moments import labelled_moments
from ..linalg.operator import Explicit, Operator
from ..linalg.rows import Rows, SmallRows, rows_of_one_fit
from ..linalg.scatter import Scatter
from ..linalg.shifted import Shifted
from ..linalg.triangle import Triangle
from .components import Components
from .method import Method
from .principal import from_eigenpairs, leading_eigenpairs, refined_eigenpairs, with_refined_slopes
from .projection import Projection


def describe(method: Method, X: Source, q: int, most: int) -> costs.Job:
    n, p = X.shape
    return costs.Job(
        n,
        p,
        q,
        most,
        principal=method.principal,
        kept=method.keep,
        passes_are_dear=blocks.is_out_of_core(X),
    )


def fit_one(
    method: Method, X: Source, Y: Array, weights: Array | None, most: int
) -> tuple[Projection, Array | None]:
    """The projection, and the scores (K, n) if they came for nothing."""
    if method.principal:
        operator, found = _principal(method, X, Y, weights, most)
    else:
        first = _operator(method, X, Y, weights, most)
        operator, found = method.run(first, most)
        if not found.sound[0]:
            exact = (
                Triangle(X, Y, weights, first)
                if isinstance(first, Scatter)
                else _exact_rows(method, X, Y, weights)
            )
            operator, found = method.run(exact, most, careful=True)
    projection = Projection.each_of(operator, found)[0]
    if found.scores is None or isinstance(operator, Triangle):
        return projection, None
    return projection, found.scores[0, : len(projection)]


def _is_small(X: Source) -> bool:
    return bool(X.size <= memory.SMALL) and not blocks.is_dask(X)


def _exact_rows(method: Method, X: Source, Y: Array, weights: Array | None) -> Rows:
    if _is_small(X):
        return SmallRows(
            np.asarray(X), Y[None], None if weights is None else weights[None], method.scale
        )
    return rows_of_one_fit(X, Y[None], weights, method.scale)


def _operator(method: Method, X: Source, Y: Array, weights: Array | None, most: int) -> Operator:
    if _is_small(X) and not method.principal and X.size * most < 16 * memory.SMALL:
        return _exact_rows(method, X, Y, weights)
    job = describe(method, X, Y.shape[1], most)
    route = costs.cheapest(job)
    if route != "scatter":
        table = Shifted(X, weights, memory.COPY_FOR_A_FIT)
        route = costs.cheapest(table.costed(job))
    if route == "scatter":
        return Scatter([labelled_moments(X, Y, weights)[0]], X.shape[1], method.scale)
    rows = rows_of_one_fit(X, Y[None], weights, method.scale, table)
    return on_route(route, rows, method.scale)


def _principal(
    method: Method, X: Source, Y: Array, weights: Array | None, most: int
) -> tuple[Operator, Components]:
    size = min(X.shape)
    iterated = size > 4 * eigen.krylov_steps(most) and not blocks.is_out_of_core(X)
    if iterated:
        # So few vectors are multiplied that even forming the matrix would cost more.
        rows = rows_of_one_fit(
            X, Y[None], weights, method.scale, Shifted(X, weights, memory.COPY_FOR_A_FIT)
        )
        pairs = eigen.krylov_eigenpairs(
            lambda block: rows.scatter(block[None])[0][0], X.shape[1], most, size // 2
        )
        if pairs is not None:
            found = from_eigenpairs(rows, pairs[0][None, :, None], pairs[1][None])
            if found.sound[0]:
                return rows, found
    memory.require_memory(
        4 * size**2 + most * X.shape[1],
        f"principal components of {X.shape}",
        "ask for a small n_components",
    )
    operator = _operator(method, X, Y, weights, most)
    assert isinstance(operator, Explicit)
    matrix = operator.matrix()
    values, vectors = leading_eigenpairs(matrix, size if iterated else most + 1)
    found = from_eigenpairs(operator, values[:, :most], vectors[:, :most])
    if found.sound[0]:
        return operator, found
    refined = refined_eigenpairs(X, weights, operator, matrix, (values, vectors), most)
    if not Y.shape[1] and not isinstance(operator, Gram):
        return operator, from_eigenpairs(operator, *refined, floor=0.0)
    rows = _exact_rows(method, X, Y, weights)
    return rows, with_refined_slopes(rows, from_eigenpairs(rows, *refined, floor=0.0))
