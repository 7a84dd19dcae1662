"""Running independent pieces of a job, here or on an executor."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from ..core.progress import Tick, ignore

T = TypeVar("T")

# Enough to keep a small cluster busy; each piece carries a copy of the data.
PIECES = 32


def run_pieces(
    function: Callable[..., T],
    pieces: Sequence[tuple[Any, ...]],
    sizes: Sequence[int],
    executor: Any,
    tick: Tick,
) -> list[T]:
    """`function(*piece, tick)` for each piece, in order."""
    if executor is None:
        return [function(*piece, tick) for piece in pieces]
    if not hasattr(executor, "submit"):
        raise TypeError(
            f"executor is a {type(executor).__name__}; pass a concurrent.futures "
            "executor, such as ProcessPoolExecutor() or client.get_executor()"
        )
    futures, results = [], []
    try:
        for piece in pieces:
            futures.append(executor.submit(function, *piece, ignore))
        for future, size in zip(futures, sizes):
            results.append(future.result())
            tick(size)
    except BaseException:
        for future in futures:
            future.cancel()
        raise
    return results
