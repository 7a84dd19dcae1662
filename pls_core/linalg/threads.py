"""Running the pieces of one job on threads.

BLAS spreads a large matrix product over the cores, but not the many small operations between
products. So a job that has independent pieces takes BLAS's threads for itself: it holds BLAS to one
thread, and runs that many pieces at a time. NumPy releases the interpreter's lock in its loops.

One job at a time has the cores. A job inside it, or on another of the user's threads, runs its
pieces in turn and leaves BLAS alone. So threads never multiply, and the thread that lowered BLAS's
limit is the one that restores it, which threadpoolctl requires.
"""

import contextvars
import functools
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_CORES = threading.Lock()  # held by the job that has them
_QUEUED_PER_THREAD = 2  # so that one slow piece does not idle the other threads


class _Stopped(BaseException):
    """Ends a piece whose result is no longer wanted."""


@dataclass
class _Piece:
    """What a piece that is running on a thread knows of its job."""

    n_threads: int
    stop: threading.Event  # set once the job has ended
    deferred: list[Callable[[], None]] = field(default_factory=list)


_PIECE: contextvars.ContextVar[_Piece | None] = contextvars.ContextVar("piece", default=None)


def available() -> int:
    """Return how many threads a job may start now: as many as BLAS is allowed, or else 1."""
    return 1 if _CORES.locked() else _blas_limit()


def run(
    function: Callable[[Item], Result], items: Iterable[Item], max_threads: int = sys.maxsize
) -> list[Result]:
    """Return `function` of each item, in order, computed on up to `max_threads` threads.

    Items are drawn on the calling thread, only a few ahead of their use. An error is that of the
    first item to have one, as in a loop. By the time that this returns or raises, every thread has
    ended and BLAS has its limit back.
    """
    if isinstance(items, Sized):
        max_threads = min(max_threads, len(items))
    n_threads = min(available(), max_threads) if max_threads > 1 else 1
    if n_threads > 1:
        with take_cores() as has_cores:
            if has_cores:
                return _run_on_threads(function, items, n_threads)
    results = []
    for item in items:
        raise_if_stopped()
        results.append(function(item))
    return results


@contextmanager
def take_cores() -> Iterator[bool]:
    """Hold BLAS to one thread, and keep other jobs from starting any; yield whether that worked."""
    if (blas := _blas_controller()) is None or not _CORES.acquire(blocking=False):
        yield False
        return
    try:
        with blas.limit(limits=1):
            yield _blas_limit() == 1  # another of the user's threads may control the limit
    finally:
        _CORES.release()


def _run_on_threads(
    function: Callable[[Item], Result], items: Iterable[Item], n_threads: int
) -> list[Result]:
    """Return `function` of each item, from a pool of threads that lasts only as long as the job."""
    from concurrent.futures import Future, ThreadPoolExecutor  # small jobs never pay for this

    pending: deque[tuple[_Piece, Future[Result]]] = deque()
    results: list[Result] = []

    def run_piece(piece: _Piece, item: Item) -> Result:
        _PIECE.set(piece)
        return function(item)

    def collect_oldest() -> None:
        """Wait for the oldest piece, do what it deferred, and keep its result."""
        piece, future = pending[0]
        future.exception()
        for action in piece.deferred:
            action()
        results.append(future.result())
        pending.popleft()

    # Some builds of BLAS have a limit for each thread.
    hold_blas = functools.partial(_blas_controller().limit, limits=1)
    pool, stop = ThreadPoolExecutor(n_threads, "pls_core", hold_blas), threading.Event()
    try:
        for item in items:
            piece, context = _Piece(n_threads, stop), contextvars.copy_context()  # with np.errstate
            pending.append((piece, pool.submit(context.run, run_piece, piece, item)))
            if len(pending) > _QUEUED_PER_THREAD * n_threads:
                collect_oldest()
        while pending:
            collect_oldest()
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
    return results


def count_sharing() -> int:
    """Return how many threads of this job share the memory budget: 1 outside a piece."""
    return piece.n_threads if (piece := _PIECE.get()) else 1


def raise_if_stopped() -> None:
    """End the running piece if its job has failed or been interrupted."""
    if (piece := _PIECE.get()) and piece.stop.is_set():
        raise _Stopped


def defer_to_caller(action: Callable[[], None]) -> bool:
    """Have the job's own thread do this after the running piece; return False outside a piece."""
    if piece := _PIECE.get():
        piece.deferred.append(action)
    return piece is not None


def _blas_limit() -> int:
    """Return the fewest threads that any loaded BLAS is allowed; 1 if none is known."""
    libraries = blas.lib_controllers if (blas := _blas_controller()) else []
    return min((library.num_threads or 1 for library in libraries), default=1)


@functools.cache
def _blas_controller() -> Any:
    """Return threadpoolctl's control of the loaded BLAS libraries; None if it is not installed."""
    try:
        from threadpoolctl import ThreadpoolController
    except ImportError:
        return None
    return ThreadpoolController().select(user_api="blas")
