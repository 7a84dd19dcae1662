"""A progress bar that shows only on a terminal, and only once a job has proved slow."""

import sys
import threading
import time
from collections.abc import Callable

ProgressCallback = Callable[[int], None]  # called with the number of fits that have just finished

_QUIET_SECONDS = 0.7
_REDRAW_SECONDS = 0.1
_WIDTH = 24


def ignore_progress(done: int) -> None:
    """Do nothing: the progress callback for when no progress is shown."""


class Progress:
    """A progress bar on stderr, as a context manager that wipes it however the job ends.

    A timer draws it first, so it appears even while the first step is still running. Several
    threads may advance it.
    """

    def __init__(self, label: str, total: int = 1, enabled: bool = True) -> None:
        """Start the clock. Nothing is drawn unless stderr is a terminal."""
        self._label, self._total, self._done = label, total, 0
        self._enabled = enabled and sys.stderr is not None and sys.stderr.isatty()
        self._next_draw = time.monotonic() + _QUIET_SECONDS
        self._drawn, self._lock = 0, threading.RLock()

    def __enter__(self) -> "Progress":
        """Set the timer that first draws the bar."""
        if self._enabled:
            self._timer = threading.Timer(_QUIET_SECONDS, self._draw)
            self._timer.start()
        return self

    def __exit__(self, *exception: object) -> None:
        """Stop the timer, and wipe the bar."""
        if self._enabled:
            self._timer.cancel()
            self._timer.join()
        if self._drawn:
            print("\r" + " " * self._drawn, end="\r", file=sys.stderr, flush=True)

    def advance(self, steps: int) -> None:
        """Count this many more steps as done."""
        with self._lock:
            self.show(self._done + steps, self._total)

    def show(self, done: int, total: int) -> None:
        """Record that `done` of `total` steps are finished, and redraw the bar if it is due."""
        with self._lock:
            self._done, self._total = done, total
            if self._enabled and time.monotonic() >= self._next_draw:
                self._next_draw = time.monotonic() + _REDRAW_SECONDS
                self._draw()

    def _draw(self) -> None:
        """Write the bar over the last one."""
        with self._lock:
            filled = _WIDTH * self._done // max(self._total, 1)
            line = f"{self._label} [{'#' * filled:.<{_WIDTH}}] {self._done}/{self._total}"
            self._drawn = max(self._drawn, len(line))
            print("\r" + line, end="", file=sys.stderr, flush=True)
