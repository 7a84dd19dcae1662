"""Memory budgets, counted in float64 cells."""

import os
from collections.abc import Iterator

import numpy as np

from .arrays import Array

MEBIBYTE = 2**17
SMALL = MEBIBYTE // 2  # a table on which calls cost more than arithmetic
BLOCK = 8 * MEBIBYTE  # a block of X
BATCH = 48 * MEBIBYTE  # the working arrays of one batch of fits
COPY_FOR_A_FIT = 3 * MEBIBYTE  # a larger X is never copied whole
COPY_FOR_FOLDS = 48 * MEBIBYTE
FOLD_MOMENTS = 128 * MEBIBYTE

# glibc hands back to the system any block larger than the largest freed so far, up to 32 MiB (see
# mallopt(3)), and each batch would then fault its pages in afresh. This block is never touched.
np.empty(31 * MEBIBYTE)


def chunks(count: int, cells_each: float, budget: float | None = None) -> Iterator[slice]:
    """Cut range(count) into near-equal slices that each fit the budget (a batch, by default)."""
    most = max(1, int((BATCH if budget is None else budget) / max(cells_each, 1)))
    pieces = -(-count // most)
    for piece in range(pieces):
        yield slice(piece * count // pieces, (piece + 1) * count // pieces)


def runs(start: int, stop: int, cells_each: float) -> Iterator[Array]:
    """The numbers from start to stop, a batch at a time."""
    for part in chunks(stop - start, cells_each):
        yield np.arange(start + part.start, start + part.stop)


def physical_bytes() -> int:
    if not hasattr(os, "sysconf"):  # Windows
        return 2**40
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


def require_memory(cells: float, what: str, remedy: str) -> None:
    """Refuse, before allocating it, what this machine cannot hold."""
    if cells > BATCH and 8 * cells > physical_bytes():
        raise MemoryError(
            f"{what} would need {8 * cells / 2**30:,.0f} GiB, but this machine has "
            f"{physical_bytes() / 2**30:,.0f} GiB; {remedy}"
        )
