"""A polynomial fitted round each cell: the transform of `SavitzkyGolay`."""

import functools
import itertools
from dataclasses import dataclass, replace

import numpy as np

from ..core.axis import Axis
from ..core.parameters import require
from ..linalg import memory, tolerances
from ..linalg.arrays import Array, squares
from .steps import AlongAxis

# A missing cell stays so where its neighbours would give it this many times the usual noise.
_MOST_NOISE_GAIN = 3.0
# Columns filtered by one matrix product. More would mostly multiply by the zeros beside the band.
_BAND_WIDTH = 32


@dataclass(frozen=True)
class LocalPolynomial(AlongAxis):
    window: int
    degree: int
    derivative: int
    spacing: float
    axis: Axis | None = None
    skips: bool = False  # otherwise NaN spreads over its windows, and the model refuses it

    def skipping(self) -> "LocalPolynomial":
        return replace(self, skips=True)

    def apply(self, spectra: Array) -> Array:
        p = spectra.shape[1]
        require(self.window <= p, "window", self.window, f"at most the number of columns, {p}")
        segments, gains = _segments(self, p)
        result = np.empty(spectra.shape)
        largest = np.abs(spectra).max(axis=1)
        gapped = np.flatnonzero(np.isnan(largest))
        for columns, segment in segments:
            segment.write(spectra[:, columns], result[:, columns])
            if len(gapped):  # a product with the band has spread their NaN beyond its windows
                result[gapped, columns] = segment.of_gapped(spectra[gapped, columns], self.skips)
        if self.derivative:
            largest[gapped] = np.fmax.reduce(np.abs(spectra[gapped]), axis=1)
            _clear_rounding(result, largest, tolerances.ROUNDING * self.window**0.5 * gains)
        return result


class _Segment:
    """The filters of columns with no gap between them. If they are few, the window shrinks."""

    def __init__(self, fit: LocalPolynomial, places: Array, even: bool) -> None:
        self.places, self.window = places, min(fit.window, len(places))
        self.degree, self.derivative = min(fit.degree, self.window - 1), fit.derivative
        # On even places, one filter serves every cell whose window is centred on it.
        distinct = places[: self.window] if even else places
        cells = np.arange(len(distinct))
        filters = self._filters(distinct[self._windows(cells, len(distinct))] - distinct[:, None])
        self.before, self.after = self.window // 2, (self.window - 1) // 2
        self.head, self.middle, self.tail = np.split(
            filters, [self.before, len(cells) - self.after]
        )
        centred = np.broadcast_to(squares(self.middle), len(places) - self.window + 1)
        self.gains = np.sqrt(np.concatenate([squares(self.head), centred, squares(self.tail)]))
        width = min(_BAND_WIDTH, len(centred))
        firsts = range(0, 1 if even else len(centred), width)
        middle = np.broadcast_to(self.middle, (len(centred), self.window))
        bands = [_band(middle[first : first + width]) for first in firsts]
        self.bands = list(zip(range(0, len(centred), width), itertools.cycle(bands)))

    def write(self, spectra: Array, out: Array) -> None:
        """Filter complete rows."""
        self._write_ends(spectra, out)
        centred = out[:, self.before : len(self.places) - self.after]
        for first, band in self.bands:
            cells = spectra[:, first : first + len(band)]
            count = cells.shape[1] - self.window + 1
            np.matmul(cells, band[: cells.shape[1], :count], out=centred[:, first : first + count])

    def of_gapped(self, spectra: Array, skips: bool) -> Array:
        """Filter rows that hold NaN, window by window."""
        out = np.empty(spectra.shape)
        self._write_ends(spectra, out)
        windows = np.lib.stride_tricks.sliding_window_view(spectra, self.window, axis=1)
        end = len(self.places) - self.after
        np.einsum("mpw,pw->mp", windows, self.middle, out=out[:, self.before : end])
        if skips:
            self._mend(spectra, out)
        return out

    def _write_ends(self, spectra: Array, out: Array) -> None:
        out[:, : self.before] = spectra[:, : self.window] @ self.head.T
        out[:, len(self.places) - self.after :] = spectra[:, -self.window :] @ self.tail.T

    def _mend(self, spectra: Array, out: Array) -> None:
        """Refit each window that holds NaN to its observed cells."""
        rows, cells = np.nonzero(np.isnan(out))
        for part in memory.chunks(len(rows), 4 * self.window * (self.degree + 2), memory.BLOCK):
            row, cell = rows[part], cells[part]
            windows = self._windows(cell, len(self.places))
            values = spectra[row[:, None], windows]
            seen = ~np.isnan(values)
            enough = seen.sum(axis=1) > self.degree
            row, cell, windows, values, seen = (
                array[enough] for array in (row, cell, windows, values, seen)
            )
            filters = self._filters(self.places[windows] - self.places[cell, None], seen)
            steady = squares(filters) <= (_MOST_NOISE_GAIN * self.gains[cell]) ** 2
            steady |= ~np.isnan(spectra[row, cell])
            out[row, cell] = np.where(steady, np.vecdot(filters, np.where(seen, values, 0)), np.nan)

    def _windows(self, cells: Array, count: int) -> Array:
        """(m, window) the columns round each cell. The ends use the first and last full window."""
        starts = np.clip(cells - self.window // 2, 0, count - self.window)
        return np.asarray(starts[:, None] + np.arange(self.window))

    def _filters(self, offsets: Array, seen: Array | None = None) -> Array:
        """(m, window) the weights of cells at these offsets that give the result at offset 0."""
        legendre = np.polynomial.legendre
        centre = (offsets[:, -1:] + offsets[:, :1]) / 2
        radius = offsets[:, -1:] - centre if self.window > 1 else np.ones_like(centre)
        basis = legendre.legvander((offsets - centre) / radius, self.degree)
        derivatives = legendre.legder(np.eye(self.degree + 1), self.derivative)
        wanted = legendre.legval(-(centre / radius)[:, 0], derivatives).T / radius**self.derivative
        Q, R = np.linalg.qr(basis if seen is None else basis * seen[..., None])
        return np.asarray((Q @ np.linalg.solve(R.mT, wanted[..., None]))[..., 0])


def _band(filters: Array) -> Array:
    """(m + window - 1, m) with each of these (m, window) filters one row below the last."""
    count, window = filters.shape
    band, cells = np.zeros((count + window - 1, count)), np.arange(count)[:, None]
    band[cells + np.arange(window), cells] = filters
    return band


@functools.lru_cache(maxsize=16)  # each fold asks again
def _segments(fit: LocalPolynomial, count: int) -> tuple[list[tuple[slice, _Segment]], Array]:
    """Each segment with its columns; and (p,) what each cell's filter multiplies noise by."""
    axis, segments = fit.axis or Axis(np.arange(max(count, 2))), []
    for columns in axis.segments:
        positions, step = axis.positions[:count][columns], axis.even_step(columns)
        places = positions - positions[0] if step is None else step * np.arange(len(positions))
        segments.append((columns, _Segment(fit, places / axis.step * fit.spacing, bool(step))))
    return segments, np.concatenate([segment.gains for _, segment in segments])


def _clear_rounding(derivatives: Array, sizes: Array, gains: Array) -> None:
    """Make exact what is zero or flat but for rounding, which scaling would blow up into signal.

    Only here is that known: the derivative no longer shows how large the spectrum was.
    """
    # Most rows are cleared of suspicion cheaply: no cell is near zero, and the two ends differ.
    most = sizes * gains.max()
    sound = np.abs(derivatives).min(axis=1) > most
    sound &= np.abs(derivatives[:, 0] - derivatives[:, -1]) > 2 * most
    if sound.all():
        return
    rows, noise = derivatives[~sound], sizes[~sound, None] * gains
    rows[np.abs(rows) <= noise] = 0
    low, high = np.fmax.reduce(rows - noise, axis=1), np.fmin.reduce(rows + noise, axis=1)
    for row in np.flatnonzero((low <= high) & ((low > 0) | (high < 0))):
        rows[row, ~np.isnan(rows[row])] = (low[row] + high[row]) / 2
    derivatives[~sound] = rows
