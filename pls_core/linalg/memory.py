"""Memory budgets, counted in float64 cells, and cutting work into pieces that fit them."""

import ctypes
import functools
import os
import sys
from collections.abc import Iterator

import numpy as np

from . import threads
from .arrays import Array, Source

CELLS_PER_MIB = 2**17
SMALL_TABLE_CELLS = CELLS_PER_MIB // 2  # a table on which calls cost more than arithmetic
BLOCK_CELLS = 8 * CELLS_PER_MIB  # a block of X
BATCH_CELLS = 48 * CELLS_PER_MIB  # the working arrays of the batches of fits in progress
MAX_COPY_FOR_FIT = 3 * CELLS_PER_MIB  # a larger X is never copied whole
MAX_COPY_FOR_FOLDS = 48 * CELLS_PER_MIB  # the same limit, where many fits share the copy
FOLD_MOMENTS_CELLS = 128 * CELLS_PER_MIB  # the scatter matrices of all the folds together
THREADS_CELLS = 256 * CELLS_PER_MIB  # all that the pieces of a job hold while they run on threads

# With smaller arrays, NumPy's calls are so short that threads only queue for the interpreter.
_MIN_CELLS_FOR_THREADS = 8 * CELLS_PER_MIB

# Below this, a job's few temporary arrays stay within the 128 KiB that glibc keeps from the start.
_SIZEABLE_CELLS = CELLS_PER_MIB // 32


def prepare_allocator(cells: float) -> None:
    """Make the C allocator reuse freed memory from now on, if a job of `cells` is sizeable."""
    if cells >= _SIZEABLE_CELLS:
        _raise_mmap_threshold()


@functools.cache
def _raise_mmap_threshold() -> None:
    """Allocate and free one large block, once, so that glibc keeps smaller ones for reuse.

    glibc hands back to the system any block larger than the largest freed so far, up to 32 MiB
    (M_MMAP_THRESHOLD in mallopt(3)), and each batch would then fault its pages in afresh. The block
    is never touched, so it takes no memory. It comes straight from malloc, because tracemalloc
    would count a NumPy array in the peak of whichever job came first.
    """
    if sys.platform != "linux":
        return
    try:
        libc = ctypes.CDLL(None)
        malloc, free = libc.malloc, libc.free
    except (OSError, AttributeError):  # a statically linked Python
        return
    malloc.argtypes, malloc.restype = [ctypes.c_size_t], ctypes.c_void_p
    free.argtypes, free.restype = [ctypes.c_void_p], None
    free(malloc(31 * 2**20))


def max_copy_for_fit(X: Source) -> int:
    """Return the most cells of X that one fit may copy.

    It is more for a table that is not float64, which every product would otherwise convert again.
    """
    return MAX_COPY_FOR_FIT * (1 if X.dtype == np.float64 else 6)


def batch_budget() -> float:
    """Return the cells that one batch may take. The threads of a job share the budget."""
    return BATCH_CELLS / threads.count_sharing()


def max_threads(cells: float) -> int:
    """Return how many pieces of a job may run at once, if each works on this many cells.

    It is 1 for pieces too small to gain, and for those so large that they are best left to BLAS.
    """
    return max(int(THREADS_CELLS / cells), 1) if cells >= _MIN_CELLS_FOR_THREADS else 1


def batch_slices(count: int, cells_each: float, budget: float | None = None) -> Iterator[slice]:
    """Yield near-equal slices of range(count) that each fit a budget of cells.

    Each item takes `cells_each`. The default budget is that of a batch.
    """
    prepare_allocator(count * cells_each)
    max_items = max(1, int((batch_budget() if budget is None else budget) / max(cells_each, 1)))
    pieces = -(-count // max_items)
    for piece in range(pieces):
        threads.raise_if_stopped()  # every long loop passes here, so Ctrl-C is prompt
        yield slice(piece * count // pieces, (piece + 1) * count // pieces)


def batch_indices(start: int, stop: int, cells_each: float) -> Iterator[Array]:
    """Yield the integers from start to stop as arrays, each of which fits the budget of a batch."""
    for part in batch_slices(stop - start, cells_each):
        yield np.arange(start + part.start, start + part.stop)


def physical_bytes() -> int:
    """Return the size of this machine's memory, or 1 TiB where that cannot be asked."""
    if not hasattr(os, "sysconf"):  # Windows
        return 2**40
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


def require_memory(cells: float, what: str, remedy: str) -> None:
    """Raise MemoryError if this many float64 cells exceed the machine's physical memory."""
    if cells > BATCH_CELLS and 8 * cells > physical_bytes():
        raise MemoryError(
            f"{what} would need {8 * cells / 2**30:,.0f} GiB, but this machine has "
            f"{physical_bytes() / 2**30:,.0f} GiB; {remedy}"
        )
