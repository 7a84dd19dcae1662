"""Where the columns of a spectrum lie: wavelengths, wavenumbers or times."""

import functools
import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from ..linalg import tolerances
from ..linalg.arrays import Array

UNSIGNED_NUMBER = r"\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?"
# A label, a number and a unit. After a label, a dash or a dot is a separator, as in "NIR.1206 nm".
_NAME = re.compile(rf"(\D*?)((?:(?<!\S)-)?{UNSIGNED_NUMBER})(\D.*|)")
# A step this many times those on both sides is a gap. One dropped column, or rounding, gives 2.
_GAP = 2.5
# The steps on each side that say what is usual there. Their median ignores another gap nearby.
_NEIGHBOURS = 5
# Among sorted identifiers, about three steps in ten are as far from the usual as a gap is.
_MOST_ODD_STEPS = 0.1
# Positions this share of a step from an even grid are on it: they may have been float32.
_JITTER = 0.01
_MOST_DECIMALS = 12


@dataclass(frozen=True, eq=False)
class Axis:
    """The positions (p,) of the columns, which strictly rise or strictly fall."""

    positions: Array

    def __post_init__(self) -> None:
        positions = np.array(self.positions, dtype=float)
        if not _is_monotone(positions):
            raise ValueError(
                "the axis must be two or more finite numbers that only rise or only fall; "
                "give one position for each column, and sort the columns by it"
            )
        positions.flags.writeable = False
        object.__setattr__(self, "positions", positions)

    @cached_property
    def segments(self) -> tuple[slice, ...]:
        """The runs of columns between gaps."""
        gaps = np.flatnonzero(self._steps > _GAP * self._usual_steps.max(axis=0)) + 1
        return tuple(slice(*ends) for ends in pairwise([0, *gaps.tolist(), len(self.positions)]))

    @property
    def longest_segment(self) -> slice:
        return max(self.segments, key=lambda part: part.stop - part.start)

    @cached_property
    def step(self) -> float:
        """The mean step of the longest segment. It is negative on a falling axis."""
        return self._mean_step(self.longest_segment)

    def even_step(self, segment: slice) -> float | None:
        """The step of a segment that is evenly spaced but for rounding; otherwise None."""
        positions = self.positions[segment]
        if len(positions) < 2:
            return self.step
        slack = max(self._last_digit, _JITTER * abs(self.step)) * (1 + tolerances.TIE)
        if np.ptp(np.diff(positions)) > slack:
            return None
        for step in (self.step, self._mean_step(segment)):
            if np.abs(positions - positions[0] - step * np.arange(len(positions))).max() <= slack:
                return step
        return None

    @cached_property
    def widths(self) -> Array:
        """(p,) how much of the axis each column stands for, in mean steps. A gap adds nothing."""
        widths = np.empty(len(self.positions))
        for segment in self.segments:
            widths[segment] = self.even_step(segment) or np.gradient(self.positions[segment])
        return widths / self.step

    @property
    def is_regular(self) -> bool:
        """Whether it is nearly evenly spaced within a few segments, as identifiers are not."""
        short = np.count_nonzero(_GAP * self._steps < self._usual_steps.min(axis=0))
        return bool(short + len(self.segments) - 1 <= max(1, _MOST_ODD_STEPS * len(self._steps)))

    def _mean_step(self, segment: slice) -> float:
        return float(np.diff(self.positions[segment]).mean())

    @cached_property
    def _steps(self) -> Array:
        return np.asarray(np.abs(np.diff(self.positions)))

    @cached_property
    def _usual_steps(self) -> Array:
        """(2, p - 1) the median step before each step, and after it."""
        padded = np.pad(self._steps, _NEIGHBOURS, mode="reflect")
        medians = np.median(np.lib.stride_tricks.sliding_window_view(padded, _NEIGHBOURS), axis=1)
        return np.stack([medians[: len(self._steps)], medians[_NEIGHBOURS + 1 :]])

    @cached_property
    def _last_digit(self) -> float:
        """What the positions may have been rounded to."""
        for decimals in range(_MOST_DECIMALS):
            if (self.positions.round(decimals) == self.positions).all():
                return 10.0**-decimals
        return 0.0


@functools.lru_cache(maxsize=4)  # each fold and each fit of a search asks again
def axis_of_names(names: tuple[str, ...]) -> Axis | None:
    """The axis that names such as 1206, 1206.0, "1206 nm" or "NIR.1206 nm" spell, if they do."""
    matches = [match for name in names if (match := _NAME.fullmatch(name.strip()))]
    if len(matches) < len(names) or len({(match[1], match[3]) for match in matches}) != 1:
        return None
    positions = np.array([float(match[2].replace(",", ".")) for match in matches])
    if not _is_monotone(positions) or (not matches[0][3] and _count_columns(positions)):
        return None
    axis = Axis(positions)
    return axis if axis.is_regular else None


@functools.lru_cache(maxsize=16)  # one object for all folds, so what is derived from it is kept
def axis_at(positions: tuple[float, ...]) -> Axis:
    return Axis(np.array(positions))


def names_at(axis: Axis, like: tuple[str, ...]) -> tuple[str, ...]:
    """Names for these positions, with the label and unit of other names that spell an axis."""
    match = _NAME.fullmatch(like[0].strip()) if axis_of_names(like) else None
    label, unit = (match[1], match[3]) if match else ("", "")
    return tuple(f"{label}{position:.10g}{unit}" for position in axis.positions)


def _is_monotone(positions: Array) -> bool:
    if positions.ndim != 1 or len(positions) < 2 or not np.isfinite(positions).all():
        return False
    steps = np.diff(positions)
    return bool((steps > 0).all() or (steps < 0).all())


def _count_columns(numbers: Array) -> bool:
    """Whether they are 0, 1, 2, … or V1, V2, V3, …, perhaps less a few."""
    return bool(numbers.min() in (0, 1) and np.median(np.abs(np.diff(numbers))) == 1)
