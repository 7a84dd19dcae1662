"""Running the independent pieces of a job on a user's executor."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any, TypeVar

import numpy as np

from ..core.progress import ProgressCallback
from ..linalg import threads

T = TypeVar("T")

# Enough to keep a small cluster busy; each piece carries a copy of the data.
_MAX_PIECES = 32


def count_pieces(max_pieces: float, n_items: int) -> int:
    """Return into how many pieces to cut a job of `n_items`, given its workload's `max_pieces`."""
    return int(np.clip(max_pieces, 1, min(_MAX_PIECES, n_items)))


def run_on_executor(
    function: Callable[..., T],
    pieces: Sequence[tuple[Any, ...]],
    sizes: Sequence[int],
    executor: Any,
    progress: ProgressCallback,
) -> list[T]:
    """Call ``function(*piece)`` on the executor for each piece, and return the results in order.

    Progress advances by a piece's size when its result arrives. An error or an interrupt cancels
    the pieces that have not started.
    """
    if not hasattr(executor, "submit"):
        raise TypeError(
            f"executor is a {type(executor).__name__}; pass a concurrent.futures "
            "executor, such as ProcessPoolExecutor() or client.get_executor()"
        )
    from concurrent.futures import ThreadPoolExecutor  # loaded already, if the user has one

    # Its threads and BLAS's own would fight for the cores.
    shares_blas = isinstance(executor, ThreadPoolExecutor) and len(pieces) > 1
    futures, results = [], []
    with threads.take_cores() if shares_blas else nullcontext():
        try:
            for piece in pieces:
                futures.append(executor.submit(function, *piece))
            for future, size in zip(futures, sizes):
                results.append(future.result())
                progress(size)
        except BaseException:
            for future in futures:
                future.cancel()
            raise
    return results
