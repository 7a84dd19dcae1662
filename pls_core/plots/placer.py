"""Keeps the names of points apart. It imports matplotlib, so import it only to draw."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.text import Annotation, Text

from ..linalg.arrays import Array

_CLEARANCE = 1.0  # in points, around each label
_REACHES = (3, 9, 16, 25, 36, 50, 70)  # in points, from a point to its label's edge
_DIRECTIONS = np.array([(1, 1), (-1, 1), (1, -1), (-1, -1), (1, 0), (-1, 0), (0, 1), (0, -1)])
_COVERING_COST = 12  # a label goes this many points further to leave one marker uncovered
_LEADER = {"arrowstyle": "-", "linewidth": 0.5, "color": "0.4", "shrinkA": 0, "shrinkB": 2}


class Placer(Artist):
    """Gives each label the nearest free place inside the axes, or hides it if there is none.

    It does so at every drawing, because only then are the size, limits and legend settled.
    """

    zorder = 5.5  # after the legend, before the labels

    def __init__(self, ax: Axes) -> None:
        super().__init__()
        self.ax = ax
        self.labels: list[Annotation] = []
        self.set_in_layout(False)
        ax.add_artist(self)

    @classmethod
    def of(cls, ax: Axes) -> "Placer":
        """The one that all the plots on these axes share."""
        return next((artist for artist in ax.artists if isinstance(artist, cls)), None) or cls(ax)

    def add(self, text: str, x: float, y: float) -> None:
        """Labels added first have the first choice."""
        label = self.ax.annotate(
            text, (x, y), (0, 0), textcoords="offset points", arrowprops=_LEADER
        )
        label.set(size="x-small", ha="center", va="center", zorder=6, in_layout=False)
        label.set_bbox({"pad": 0, "facecolor": "white", "alpha": 0.6, "linewidth": 0})
        self.labels.append(label)

    def draw(self, renderer: Any) -> None:
        ax, point = self.ax, renderer.points_to_pixels(1.0)
        frame, key = ax.bbox.get_points(), ax.get_legend()
        taken = np.empty((0, 2, 2))
        if key is not None:
            taken = key.get_frame().get_window_extent(renderer).get_points()[None]
        offsets = [np.asarray(drawn.get_offsets()) for drawn in ax.collections]
        markers = ax.transData.transform(np.vstack([np.empty((0, 2)), *offsets]))
        reaches = np.repeat(_REACHES, len(_DIRECTIONS))
        directions = np.tile(_DIRECTIONS, (len(_REACHES), 1))
        for label in self.labels:
            label.set_visible(True)
            half = np.divide(Text.get_window_extent(label, renderer).size, 2) + _CLEARANCE * point
            shifts = directions * half + point * reaches[:, None] * _unit(directions)
            centres = ax.transData.transform(label.xy) + shifts
            boxes = np.stack([centres - half, centres + half], axis=1)
            inside = ((boxes[:, 0] >= frame[0]) & (boxes[:, 1] <= frame[1])).all(axis=1)
            free = inside & (_meetings(boxes, taken[:, 0], taken[:, 1]) == 0)
            covered = _meetings(boxes, markers - 2 * point, markers + 2 * point)
            best = np.where(free, reaches + _COVERING_COST * covered, np.inf).argmin()
            label.set_visible(bool(free[best]))
            if free[best]:
                label.set_position(tuple(shifts[best] / point))
                taken = np.vstack([taken, boxes[None, best]])


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def _meetings(boxes: Array, lower: Array, upper: Array) -> Array:
    """(m,) how many of the rectangles with these corners each of the boxes (m, 2, 2) meets."""
    meets = (boxes[:, None, 0] < upper) & (boxes[:, None, 1] > lower)
    return np.asarray(meets.all(axis=2).sum(axis=1))
