"""Checking that libraries agree, then timing them in turn."""

import contextlib
import io
import time
import tracemalloc
import warnings
from dataclasses import dataclass
from typing import Any, Callable

import numpy as np

ROUNDS = 5
CONTENDER = 2.0  # a peer this many times slower than the best is not timed again
SAMPLE_SECONDS = 0.05
# Idle BLAS threads spin for a while, and NumPy's would steal a core from SciPy's.
SETTLE_SECONDS = 0.12


@dataclass
class Entrant:
    run: Callable[[], Any]
    answer: Callable[[Any], Any] = np.asarray  # what is compared; not timed
    tolerance: float = 1e-7
    share: float = 1.0  # of the job that `run` does, when all of it would take too long


@dataclass
class Race:
    ours: Entrant
    peers: dict[str, Entrant]
    floor: Callable[[], float] | None = None  # seconds for the unavoidable products


@dataclass
class Outcome:
    ours: float
    peer: str
    theirs: float
    floor: float | None
    disagreed: list[str]

    @property
    def ratio(self):
        return self.theirs / self.ours


def seconds(run, calls=1):
    start = time.perf_counter()
    for _ in range(calls):
        result = run()
    return (time.perf_counter() - start) / calls, result


def best_seconds(run, first=None):
    """The least of a few samples, each long enough for the clock."""
    first = first or seconds(run)[0]
    calls = max(1, int(SAMPLE_SECONDS / 3 / first))
    return min(seconds(run, calls)[0] for _ in range(3 if first < 0.15 else 1))


def duration(seconds):
    unit, name = next(
        pair
        for pair in [(1, "s"), (1e-3, "ms"), (1e-6, "µs")]
        if seconds >= pair[0] or pair[0] == 1e-6
    )
    return f"{float(f'{seconds / unit:.3g}'):g} {name}"


def agree(theirs, ours, tolerance):
    """A peer that does a share of the job answers for the first rows."""
    theirs, ours = np.squeeze(theirs).astype(float), np.squeeze(ours).astype(float)
    ours = ours[: len(theirs)] if ours.ndim else ours
    return np.abs(theirs - ours).max() <= tolerance * np.abs(ours).max()


def run_race(race):
    first, result = seconds(race.ours.run)
    expected, times, disagreed = race.ours.answer(result), {"ours": first}, []
    entrants = {"ours": race.ours, **race.peers}
    with warnings.catch_warnings(), contextlib.redirect_stdout(io.StringIO()):
        warnings.simplefilter("ignore")
        for name, peer in race.peers.items():
            took, result = seconds(peer.run)
            if agree(peer.answer(result), expected, peer.tolerance):
                times[name] = took
            else:
                disagreed.append(name)
        if len(times) == 1:
            raise AssertionError(f"no peer gives our answer: {disagreed}")

        def whole(name):
            return times[name] / entrants[name].share

        for round_ in range(ROUNDS):
            best = min(whole(name) for name in times if name != "ours")
            for name in times:
                # A first call may have paid for starting workers, so quick ones get another.
                contends = whole(name) < CONTENDER * best or (round_ == 0 and times[name] < 4)
                if (name == "ours" or contends) and (times[name] < 2 or round_ < 2):
                    time.sleep(SETTLE_SECONDS)
                    times[name] = min(times[name], best_seconds(entrants[name].run, times[name]))
    peer = min((name for name in times if name != "ours"), key=whole)
    time.sleep(SETTLE_SECONDS)
    return Outcome(times["ours"], peer, whole(peer), race.floor and race.floor(), disagreed)


def peak_megabytes(run):
    tracemalloc.start()
    try:
        run()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()
