"""Pictures and charts as HTML text, with nothing to fetch."""

import base64
import struct
import zlib
from collections.abc import Mapping, Sequence
from html import escape

import numpy as np

from ..core.text import printable
from ..linalg.arrays import Array, ratio

_WIDTH, _HEIGHT, _LEFT, _BOTTOM, _MARGIN = 640, 360, 58, 46, 14
_LINE_COLOURS = {"PLS": "#0b62a4", "PCA": "#c75b12"}


def text(value: object) -> str:
    return escape(printable(value))


def picture(levels: Array, description: str, stretch: bool = False) -> str:
    """An <img> of grey levels from 0 to 255; or, stretched, of signed weights about mid-grey."""
    if stretch:
        levels = 127.5 * (1 + ratio(levels, np.quantile(np.abs(levels), 0.995)))
    height, width = levels.shape
    rows = np.pad(np.clip(levels.round(), 0, 255).astype(np.uint8), ((0, 0), (1, 0)))  # filter 0
    png = b"\x89PNG\r\n\x1a\n"
    for kind, body in (
        (b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)),
        (b"IDAT", zlib.compress(rows.tobytes())),
        (b"IEND", b""),
    ):
        checksum = zlib.crc32(kind + body).to_bytes(4, "big")
        png += len(body).to_bytes(4, "big") + kind + body + checksum
    encoded = base64.b64encode(png).decode()
    return f'<img alt="{text(description)}" src="data:image/png;base64,{encoded}">'


def error_chart(components: Sequence[int], curves: Mapping[str, Array]) -> str:
    """Error rates in percent. A curve's name says PLS or PCA; those "fitted once" are dashed."""
    highest = max(float(curve.max()) for curve in curves.values())
    # The first few components err so often that they would flatten the rest.
    top = min(highest, 4 * max(float(np.median(curve)) for curve in curves.values()) + 0.05)
    frame = _Frame((min(components), max(components)), (0, 105 * top or 1))
    marks = []
    for place, (name, curve) in enumerate(curves.items()):
        colour = _LINE_COLOURS["PLS" if "PLS" in name else "PCA"]
        dashes = 'stroke-dasharray="5 4"' if "once" in name else ""
        style = f'stroke="{colour}" stroke-width="2" {dashes}'
        corners = zip(map(frame.x, components), map(frame.y, 100 * curve))
        points = " ".join(f"{x:.1f},{y:.1f}" for x, y in corners)
        key = 28 + 18 * place
        marks.append(f'<polyline fill="none" {style} points="{points}"/>')
        marks.append(f'<path d="M450 {key}h26" {style}/>')
        marks.append(f'<text x="484" y="{key + 4}">{text(name)}</text>')
    return frame.svg("".join(marks), "components", "held-out error, %")


def score_chart(scores: Array, people: Array, names: Array) -> str:
    """(n, 2) points, a colour a person; each person's name stands at their centre."""
    low, high = scores.min(axis=0), scores.max(axis=0)
    frame = _Frame(*zip(low - (high - low) / 20, high + (high - low) / 20))
    dots, labels = [], []
    for person, name in enumerate(names):
        own, colour = scores[people == person], f"hsl({person * 137.5 % 360:.0f} 65% 42%)"
        dots += [
            f'<circle cx="{frame.x(x):.1f}" cy="{frame.y(y):.1f}" r="3" fill="{colour}" '
            f'opacity=".7"><title>{text(name)}</title></circle>'
            for x, y in own
        ]
        x, y = own.mean(axis=0)
        centre = f'x="{frame.x(x):.1f}" y="{frame.y(y):.1f}"'
        labels.append(f'<text class="name" {centre}>{text(name)}</text>')
    marks = dots + labels if len(names) <= 50 else dots
    return frame.svg("".join(marks), "PLS component 1", "PLS component 2")


class _Frame:
    def __init__(self, across: Sequence[float], up: Sequence[float]) -> None:
        self._across, self._up = (
            (low, high) if high > low else (low - 1, low + 1) for low, high in (across, up)
        )

    def x(self, value: float) -> float:
        low, high = self._across
        return _LEFT + (value - low) / (high - low) * (_WIDTH - _LEFT - _MARGIN)

    def y(self, value: float) -> float:
        low, high = self._up
        return _HEIGHT - _BOTTOM - (value - low) / (high - low) * (_HEIGHT - _BOTTOM - _MARGIN)

    def svg(self, marks: str, across: str, up: str) -> str:
        floor = _HEIGHT - _BOTTOM
        grid = [
            f'<path class="grid" d="M{self.x(tick):.1f} {_MARGIN}V{floor}"/><text '
            f'x="{self.x(tick):.1f}" y="{floor + 16}" text-anchor="middle">{tick:g}</text>'
            for tick in _ticks(*self._across)
        ]
        grid += [
            f'<path class="grid" d="M{_LEFT} {self.y(tick):.1f}H{_WIDTH - _MARGIN}"/><text '
            f'x="{_LEFT - 6}" y="{self.y(tick) + 4:.1f}" text-anchor="end">{tick:g}</text>'
            for tick in _ticks(*self._up)
        ]
        return (
            f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{up} against '
            f'{across}">{"".join(grid)}{marks}<text x="{(_WIDTH + _LEFT) / 2}" '
            f'y="{_HEIGHT - 8}" text-anchor="middle">{across}</text><text text-anchor="middle" '
            f'transform="translate(14 {floor / 2}) rotate(-90)">{up}</text></svg>'
        )


def _ticks(low: float, high: float) -> Array:
    decade = 10.0 ** np.floor(np.log10((high - low) / 8))
    steps = [decade * factor for factor in (1, 2, 5, 10)]
    step = next(step for step in steps if (high - low) / step <= 8)
    return np.asarray(np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step + 0.0)
