"""A cost model that chooses the cheapest operator, or route, for a batch of fits.

The model is our own: every route gives the same answer, but their times differ by orders of
magnitude with the shape of the job. Costs are rough nanoseconds, and only their order matters.
"""

from dataclasses import dataclass, replace
from typing import Literal

from . import memory

Route = Literal["rows", "gram", "implicit gram", "scatter", "downdated"]

_MULTIPLY_ADD = 0.02  # in a matrix product
_READ_CACHED, _READ = 0.11, 0.23  # a cell, in a matrix-vector product
_PACK = 0.3  # a cell, before a matrix product
_BATCHED_MATVEC = 0.22  # a cell, in a batch of small matrix-vector products
_ELEMENTWISE = 0.6
_EIGH = 0.1  # times the cube of the size
_KRYLOV_STEP = 3e4  # for each vector, beside its product
_CALLS_OF_FIT = 5e5  # the interpreter, in one fit and its predictions
_CACHE = 32 * memory.CELLS_PER_MIB
# The least work that repays a thread. BLAS's idle threads compete with it for a tenth of a second.
_PIECE = 3e7
_MAX_SHARE_OF_HALF = 0.65  # if half of the fits cost more of the whole, they are not parted


@dataclass(frozen=True)
class Job:
    """The sizes and properties of a batch of fits that decide its cost."""

    n: int
    p: int
    q: int
    components: int
    fits: int = 1
    partitions: int = 0  # how many times folds divide the rows; 0 if the fits are not folds
    largest_fold: int = 0
    scales_per_fit: bool = False  # whether multipliers differ between fits
    rows_need_shift: bool = False  # whether each product on the rows route has to shift X
    gram_needs_shift: bool = False  # the same, on the Gram routes
    out_of_core: bool = False  # X is on disk or on a cluster
    needs_matrix: bool = False  # eigenvectors are wanted, so Z'Z or ZZ' must be written out
    needs_variables: bool = False  # vectors are thresholded, so they cannot be held as n numbers
    needs_geometry: bool = False  # a classifier wants the length of every loading
    n_selected: int | None = None  # how many variables each fit selects, if it selects any


def cheapest_route(job: Job) -> Route:
    """Return the route with the lowest estimated cost, among those that can do the job."""
    costs = _route_costs(job)
    if job.out_of_core and (one_pass := {"scatter", "gram"} & costs.keys()):
        return "gram" if "gram" in one_pass else "scatter"
    return min(costs, key=costs.__getitem__) if costs else "rows"


def pieces_and_cells(job: Job) -> tuple[float, float]:
    """Return into how many pieces a job's fits can be cut, and the working memory of each fit.

    A piece is long enough to repay a thread. So the count is under 1 for a short job, and it is at
    most 1 if the fits share most of their work.
    """
    cost, route = _least_cost(job)
    pieces = cost / _PIECE
    if pieces >= 2:
        half = replace(job, fits=-(-job.fits // 2), partitions=-(-job.partitions // 2))
        pieces = pieces if _least_cost(half)[0] <= _MAX_SHARE_OF_HALF * cost else 1
    return pieces, cells_per_fit(job, route)


def max_pieces_of_loop(fits: int, cells: float) -> float:
    """Return into how many pieces to cut fits that are made in turn, each on this many cells."""
    return fits * (_CALLS_OF_FIT + 5 * _ELEMENTWISE * cells) / _PIECE


def _least_cost(job: Job) -> tuple[float, Route]:
    """Return the least cost of a job, with any eigenvectors or classifiers, and its route."""
    eigenvectors = job.needs_matrix * job.fits * _EIGH * min(job.n, job.p) ** 3
    classifiers = job.needs_geometry * job.fits * job.components * job.n * job.q * 12 * _ELEMENTWISE
    costs = _route_costs(job) or {"rows": 0.0}
    route = min(costs, key=costs.__getitem__)
    return costs[route] + eigenvectors + classifiers, route


def _route_costs(job: Job) -> dict[Route, float]:
    """Return the estimated cost of each route that can do the job."""
    n, p = job.n, job.p
    wide = min(p, job.n_selected or p) > 1.2 * n or (job.needs_matrix and p >= n)
    stages = [job]
    if job.n_selected:  # a short pilot fit, and then the variables that some fit selected
        pilot = replace(job, components=max(3, job.q), needs_geometry=False)
        stages = [pilot, replace(job, p=min(p, 3 * job.n_selected))]
    costs: dict[Route, float] = {}
    if not job.needs_matrix:
        costs["rows"] = sum(map(_rows_cost, stages))
    if wide and not job.needs_variables:
        costs["gram"] = sum(map(_gram_cost, stages))
        if not job.needs_matrix:
            costs["implicit gram"] = sum(map(_implicit_gram_cost, stages))
    if p <= n and (job.partitions or job.fits == 1):
        moment_cells = (job.fits / max(job.partitions, 1) + 1) * (p + job.q) ** 2
        worth_its_memory = job.partitions or 10 * p < n or p * p < memory.MAX_COPY_FOR_FIT // 8
        if (job.fits == 1 or moment_cells <= memory.FOLD_MOMENTS_CELLS) and (
            worth_its_memory or job.needs_matrix
        ):
            costs["scatter"] = _scatter_cost(job)
        if job.partitions and (
            job.largest_fold * p <= memory.BLOCK_CELLS or "scatter" not in costs
        ):
            costs["downdated"] = _downdated_cost(job) * (1e3 if job.out_of_core else 1)
    return costs


def krylov_budget(size: int, cells: float, expected: int, forming: float = 0.0) -> int:
    """Return the most vectors that Lanczos may multiply before a full `eigh` would be cheaper.

    The matrix is size × size, each product reads `cells`, and writing the matrix out would take
    `forming` multiply-adds. Return 0 if the `expected` number of vectors is not clearly cheaper.
    """
    direct = _EIGH * size**3 + 20 * size**2 + forming * _MULTIPLY_ADD
    vectors = min(int(direct / (cells * _READ_CACHED + _KRYLOV_STEP)), size // 2)
    return vectors if vectors > 1.3 * expected else 0


def prefers_matvecs(vectors: float, cells: int) -> bool:
    """Return whether separate matrix-vector products beat one matrix product, which packs X."""
    return vectors <= (7 if cells < _CACHE / 2 else 4)


def prefers_pair_products(n: int, fits: int) -> bool:
    """Return whether Gram matrices are cheaper from shared products of pairs of rows.

    The alternative is to scale all the rows afresh for each fit.
    """
    return fits > max(n / 4, 4)


def cells_per_fit(job: Job, route: Route) -> float:
    """Return the working memory, in float64 cells, that each fit adds to a batch on this route."""
    n, p, q, K = job.n, job.p, job.q, job.components
    scalings = (5 * p if job.scales_per_fit or job.partitions else 0) + (
        10 * p if job.n_selected or job.needs_variables else 0
    )
    if route == "scatter":
        return (6 if job.needs_matrix else 2) * (p + q) ** 2 + 4 * K * p
    if route == "downdated":
        return (5 * job.largest_fold + 3 * K + 2 * q + 12 + 3 * p * job.needs_matrix) * (p + q)
    common = scalings + 3 * q * (n + q) + 4 * n
    if route == "rows":
        return common + (3 * K + 2 * q + 4) * p + K * n
    if route == "implicit gram":
        return common + 5 * K * n + q * p
    return common + 5 * K * n + (1.5 * job.scales_per_fit + 3 * job.needs_matrix) * n * n


def _product_cost(job: Job, route: Route, vectors: int = 1) -> float:
    """Return the cost of multiplying X by this many vectors from every fit."""
    cells = job.n * job.p
    batches = max(1.0, job.fits * cells_per_fit(job, route) / memory.batch_budget())
    batches = min(batches, job.fits)
    shift_cost = (
        1.5 * _ELEMENTWISE * (job.rows_need_shift if route == "rows" else job.gram_needs_shift)
    )
    if prefers_matvecs((count := job.fits * vectors) / batches, cells):
        return cells * (batches * shift_cost + count * (_READ_CACHED if cells < _CACHE else _READ))
    return cells * (batches * (shift_cost + _PACK) + job.fits * vectors * _MULTIPLY_ADD)


def _deflation_cost(job: Job, length: int, directions: int = 1) -> float:
    """Return the cost of orthogonalising and deflating vectors of this length."""
    K = job.components
    matvecs = K * (1 + directions) + (job.q > 1) * (3 * job.q + 1.5 * K)
    return job.fits * K * length * (matvecs * _BATCHED_MATVEC + 8 * _ELEMENTWISE)


def _rows_cost(job: Job) -> float:
    """Return the cost of the route that multiplies by X and X' for each component."""
    products = 2 * job.components * _product_cost(job, "rows") + _product_cost(job, "rows", job.q)
    scores = job.fits * (job.components * 6 + job.q * 8) * job.n * _ELEMENTWISE
    return products + _deflation_cost(job, job.p) + scores + job.n * job.p * _ELEMENTWISE


def _row_space_cost(job: Job, route: Route) -> float:
    """Return the cost that both Gram routes share: deflation, and mapping back to variables."""
    to_variables = 2 * _product_cost(job, route, job.components) if job.fits == 1 else 0
    return _deflation_cost(job, job.n, 2) + to_variables + job.n * job.p * _ELEMENTWISE


def _implicit_gram_cost(job: Job) -> float:
    """Return the cost of the route that applies XX' as two products with X."""
    refreshes = 3 * _product_cost(job, "implicit gram", job.q) if job.q > 1 else 0
    each_use = 2 * _product_cost(job, "implicit gram") + job.fits * job.p * 2 * _ELEMENTWISE
    geometry = job.needs_geometry * 2 * _product_cost(job, "implicit gram", job.components)
    return job.components * each_use + refreshes + geometry + _row_space_cost(job, "implicit gram")


def _gram_cost(job: Job) -> float:
    """Return the cost of the route that forms and stores XX'."""
    n, p = job.n, job.p
    uses = job.fits * (job.components + 3 * (job.q - 1)) * n * n
    one_matrix = n * p * (n * _MULTIPLY_ADD * 0.7 + 3 * _ELEMENTWISE)
    if not job.scales_per_fit:
        cost = one_matrix + uses * (_READ_CACHED if job.fits == 1 else _MULTIPLY_ADD)
    else:
        batch = min(job.fits, max(1, int(memory.batch_budget() / cells_per_fit(job, "gram"))))
        paired = n * n * (p / 2 * (_MULTIPLY_ADD + 1.5 * _ELEMENTWISE / batch) + 2)
        cost = (
            job.fits * (paired if prefers_pair_products(n, batch) else one_matrix)
            + uses * _BATCHED_MATVEC
        )
    return cost + _row_space_cost(job, "gram")


def _moments_cost(job: Job) -> float:
    """Return the cost of one pass over X for its moments, and one for the scores."""
    per_cell = (job.p / 2 + job.components) * _MULTIPLY_ADD + 1.5 * _ELEMENTWISE + _PACK
    of_y = job.q * (job.q + 2 * job.p) * (job.n * _MULTIPLY_ADD / 2 + 4 * _ELEMENTWISE)
    per_partition = job.n * job.p * per_cell + of_y + 8e4
    return max(job.partitions, 1) * per_partition + _deflation_cost(job, job.p)


def _scatter_cost(job: Job) -> float:
    """Return the cost of the route that gives each fit its own X'X."""
    folds = job.fits / max(job.partitions, 1)
    per_cell = job.components * _BATCHED_MATVEC + (6 + folds) * _ELEMENTWISE
    return _moments_cost(job) + job.fits * ((job.p + job.q) ** 2 * per_cell + 1e5 * (job.fits > 1))


def _downdated_cost(job: Job) -> float:
    """Return the cost of the route that subtracts each fold's rows from one shared X'X."""
    own_rows = job.largest_fold * job.p * (2 * job.components * _BATCHED_MATVEC + 5 * _ELEMENTWISE)
    shared = job.components * job.p**2 * (job.fits * _MULTIPLY_ADD + job.partitions * _PACK)
    return (
        _moments_cost(job)
        + shared
        + job.fits * own_rows
        + job.partitions * job.n * job.q * 8 * _ELEMENTWISE
    )
