"""Which operator is cheapest for a job. Costs are rough nanoseconds: only their order matters."""

from dataclasses import dataclass
from typing import Literal

from . import memory

Route = Literal["rows", "gram", "implicit gram", "scatter", "downdated"]

_MULTIPLY_ADD = 0.02  # in a matrix product
_READ_CACHED, _READ = 0.11, 0.23  # a cell, in a matrix-vector product
_PACK = 0.3  # a cell, before a matrix product
_THIN = 0.22  # a cell, in a batch of small matrix-vector products
_ELEMENTWISE = 0.6
_EIGH = 0.1  # times the cube of the size
_KRYLOV_STEP = 3e4  # for each vector, beside its product
_CACHE = 32 * memory.MEBIBYTE


@dataclass(frozen=True)
class Job:
    n: int
    p: int
    q: int
    components: int
    fits: int = 1
    partitions: int = 0  # how many times folds divide the rows; 0 if the fits are not folds
    largest_fold: int = 0
    own_scales: bool = False  # whether multipliers differ between fits
    rows_convert: bool = False  # whether each product has to shift X
    gram_converts: bool = False
    passes_are_dear: bool = False  # X is on disk or on a cluster
    needs_matrix: bool = False  # eigenvectors are wanted, so Z'Z or ZZ' must be written out
    kept: int | None = None


def cheapest(job: Job) -> Route:
    n, p = job.n, job.p
    wide = min(p, job.kept or p) > 1.2 * n or (job.needs_matrix and p >= n)
    costs: dict[Route, float] = {}
    if not job.needs_matrix:
        costs["rows"] = _rows(job)
    if wide:
        costs["gram"] = _gram(job)
        if not job.needs_matrix:
            costs["implicit gram"] = _implicit_gram(job)
    if p <= n and (job.partitions or job.fits == 1):
        held = (job.fits / max(job.partitions, 1) + 1) * (p + job.q) ** 2
        lean = job.partitions or 10 * p < n or p * p < memory.COPY_FOR_A_FIT // 8
        if (job.fits == 1 or held <= memory.FOLD_MOMENTS) and (lean or job.needs_matrix):
            costs["scatter"] = _scatter(job)
        if job.partitions and (job.largest_fold * p <= memory.BLOCK or "scatter" not in costs):
            costs["downdated"] = _downdated(job) * (1e3 if job.passes_are_dear else 1)
    if job.passes_are_dear and ("scatter" in costs or "gram" in costs):
        return "gram" if wide else "scatter"
    return min(costs, key=costs.__getitem__) if costs else "rows"


def krylov_patience(size: int, cells: float, expected: int, forming: float = 0.0) -> int:
    """How many vectors, each read through so many cells, cost as much as decomposing the matrix.

    Zero if the `expected` number would not be clearly cheaper.
    """
    direct = _EIGH * size**3 + 20 * size**2 + forming * _MULTIPLY_ADD
    vectors = min(int(direct / (cells * _READ_CACHED + _KRYLOV_STEP)), size // 2)
    return vectors if vectors > 1.3 * expected else 0


def one_by_one(vectors: float, cells: int) -> bool:
    """Whether reading a matrix for each vector costs less than packing it for them all."""
    return vectors <= (7 if cells < _CACHE / 2 else 4)


def by_pairs(n: int, fits: int) -> bool:
    """Whether multiplying each pair of rows once beats scaling all rows for each fit."""
    return fits > max(n / 4, 4)


def cells_per_fit(job: Job, route: Route) -> float:
    """The working memory that each fit adds to a batch."""
    n, p, q, K = job.n, job.p, job.q, job.components
    scalings = (5 * p if job.own_scales or job.partitions else 0) + (10 * p if job.kept else 0)
    if route == "scatter":
        return (6 if job.needs_matrix else 2) * (p + q) ** 2 + 4 * K * p
    if route == "downdated":
        return (5 * job.largest_fold + 3 * K + 2 * q + 12 + 3 * p * job.needs_matrix) * (p + q)
    common = scalings + 3 * q * (n + q) + 4 * n
    if route == "rows":
        return common + (3 * K + 2 * q + 4) * p + K * n
    if route == "implicit gram":
        return common + 5 * K * n + q * p
    return common + 5 * K * n + (1.5 * job.own_scales + 3 * job.needs_matrix) * n * n


def _product(job: Job, route: Route, vectors: int = 1) -> float:
    """X times this many vectors from every fit."""
    cells = job.n * job.p
    batches = max(1.0, job.fits * cells_per_fit(job, route) / memory.BATCH)
    batches = min(batches, job.fits)
    convert = 1.5 * _ELEMENTWISE * (job.rows_convert if route == "rows" else job.gram_converts)
    if one_by_one((count := job.fits * vectors) / batches, cells):
        return cells * (batches * convert + count * (_READ_CACHED if cells < _CACHE else _READ))
    return cells * (batches * (convert + _PACK) + job.fits * vectors * _MULTIPLY_ADD)


def _bookkeeping(job: Job, length: int, directions: int = 1) -> float:
    """Orthogonalising and deflating vectors of this length."""
    K = job.components
    thin = K * (1 + directions) + (job.q > 1) * (3 * job.q + 1.5 * K)
    return job.fits * K * length * (thin * _THIN + 8 * _ELEMENTWISE)


def _rows(job: Job) -> float:
    products = 2 * job.components * _product(job, "rows") + _product(job, "rows", job.q)
    scores = job.fits * job.components * job.n * 6 * _ELEMENTWISE
    return products + _bookkeeping(job, job.p) + scores + job.n * job.p * _ELEMENTWISE


def _in_row_space(job: Job, route: Route) -> float:
    back = 2 * _product(job, route, job.components) if job.fits == 1 else 0
    return _bookkeeping(job, job.n, 2) + back + job.n * job.p * _ELEMENTWISE


def _implicit_gram(job: Job) -> float:
    refreshes = 6 * _product(job, "implicit gram", job.q) if job.q > 1 else 0
    each_use = 2 * _product(job, "implicit gram") + job.fits * job.p * 2 * _ELEMENTWISE
    return job.components * each_use + refreshes + _in_row_space(job, "implicit gram")


def _gram(job: Job) -> float:
    n, p = job.n, job.p
    uses = job.fits * (job.components + 3 * (job.q - 1)) * n * n
    one = n * p * (n * _MULTIPLY_ADD / 2 + 3 * _ELEMENTWISE)
    if not job.own_scales:
        cost = one + uses * (_READ_CACHED if job.fits == 1 else _MULTIPLY_ADD)
    else:
        batch = min(job.fits, max(1, int(memory.BATCH / cells_per_fit(job, "gram"))))
        paired = n * n * (p / 2 * (_MULTIPLY_ADD + 1.5 * _ELEMENTWISE / batch) + 2)
        cost = job.fits * (paired if by_pairs(n, batch) else one) + uses * _THIN
    return cost + _in_row_space(job, "gram")


def _moments(job: Job) -> float:
    """A pass for the moments, and one for the scores."""
    per_cell = (job.p / 2 + job.components) * _MULTIPLY_ADD + 1.5 * _ELEMENTWISE + _PACK
    of_y = job.q * (job.q + 2 * job.p) * (job.n * _MULTIPLY_ADD / 2 + 4 * _ELEMENTWISE)
    return max(job.partitions, 1) * (job.n * job.p * per_cell + of_y + 8e4) + _bookkeeping(
        job, job.p
    )


def _scatter(job: Job) -> float:
    folds = job.fits / max(job.partitions, 1)
    per_cell = job.components * _THIN + (6 + folds) * _ELEMENTWISE
    return _moments(job) + job.fits * ((job.p + job.q) ** 2 * per_cell + 1e5 * (job.fits > 1))


def _downdated(job: Job) -> float:
    own_rows = job.largest_fold * job.p * (2 * job.components * _THIN + 5 * _ELEMENTWISE)
    shared = job.components * job.p**2 * (job.fits * _MULTIPLY_ADD + job.partitions * _PACK)
    return _moments(job) + shared + job.fits * own_rows
