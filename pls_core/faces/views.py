"""The recogniser's two views of a face. One forgives pose and a loose crop, the other harsh light.

An image is measured once, into one row. Its pose part is a fine grid of edge orientations, from
which any small shift, turn or zoom is pooled by one matrix product, with no pixels redrawn.
"""

from collections.abc import Iterable
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from ..linalg.arrays import Array, squares
from .descriptors import N_ORIENTATIONS, ImageLike, describe, described, edge_planes, mirrored
from .resample import gaussian_weights

SIZE = (64, 64)
FINE_GRID, POSE_GRID, LIGHT_GRID = (20, 16), (9, 7), (14, 12)
_FINE_CELLS = N_ORIENTATIONS * FINE_GRID[0] * FINE_GRID[1]
_CELL_SIGMA = 0.5  # in cells of the coarser grid
# The pose view keeps some shading, which is the face's broad shape; the light view keeps none.
_POSE_SHADING, _LIGHT_SHADING = 0.25, 1.0
_POSE_BLACK, _LIGHT_BLACK = 0.05, 0.01
_ASYMMETRY = 0.4  # the weight of what differs from the mirror image
_EDGE_TAPER = 0.5  # how much less the outermost cells count: a loose crop changes them most
# The share of the pose view that no direction accounts for. Grainy faces reach 0.95; noise, 0.97.
_AIMLESS = 0.96


class Warp(NamedTuple):
    down: float = 0.0  # as shares of the image
    across: float = 0.0
    degrees: float = 0.0
    zoom: float = 1.0


def _each_way(shift: float, degrees: float, zoom: float) -> list[Warp]:
    ways = [(s * shift, s * degrees, zoom**s) for s in (1, -1)]
    return [w for d, a, z in ways for w in (Warp(d), Warp(0, d), Warp(degrees=a), Warp(zoom=z))]


# A probe is tried at each of these: as it is, moved one way at a time, and every way at once.
_CORNERS = product((-0.065, 0.065), (-0.065, 0.065), (-6, 6), (0.91, 1.1))
SEARCH = (Warp(), *_each_way(0.08, 8, 1.12), *(Warp(*corner) for corner in _CORNERS))
# What these change in an enrolled image counts as variation within a person.
JITTER = tuple(_each_way(0.05, 6, 1.08))


class View:
    """The whole row, as it is. Distances are in `unit`s."""

    unit = 1.0
    trust = 1.0  # its best cosine is weighed against other views' by this factor
    keeps_images = True  # otherwise a person is only the mean of theirs

    def features(self, rows: Array, warps: tuple[Warp, ...] = (Warp(),)) -> Array:
        """(m, warps, p); a view that cannot be warped gives one."""
        return rows[:, None]

    def sees_no_face(self, rows: Array) -> Array:
        return np.asarray(np.ptp(rows, axis=1) == 0)


class Pose(View):
    def features(self, rows: Array, warps: tuple[Warp, ...] = (Warp(),)) -> Array:
        turns, windows, taper = _poolings(warps)
        fine = rows[:, :_FINE_CELLS].reshape(len(rows) * N_ORIENTATIONS, -1)
        pooled = (fine @ windows).reshape(len(rows), N_ORIENTATIONS, len(warps), -1)
        cells = np.sqrt(turns @ pooled.swapaxes(1, 2)) * taper
        cells = cells.reshape(-1, N_ORIENTATIONS, *POSE_GRID)
        blended = cells + (1 - _ASYMMETRY) / (1 + _ASYMMETRY) * mirrored(cells)
        return _unit_length(blended.reshape(len(rows), len(warps), -1))

    def sees_no_face(self, rows: Array) -> Array:
        """Noise has edges every way alike, which is about as near to a face as another face is."""
        cells = self.features(rows).reshape(len(rows), N_ORIENTATIONS, np.prod(POSE_GRID))
        aimless = squares(cells.sum(axis=1)) / N_ORIENTATIONS > _AIMLESS
        return np.asarray(aimless | super().sees_no_face(rows))


class Light(View):
    unit, trust, keeps_images = 4.5, 1.25, False

    def features(self, rows: Array, warps: tuple[Warp, ...] = (Warp(),)) -> Array:
        return rows[:, None, _FINE_CELLS:]


VIEWS: dict[str, tuple[View, ...]] = {"gradients": (Pose(), Light()), "pixels": (View(),)}


def survey(images: Iterable[ImageLike], descriptor: str) -> Array:
    """A row for each image, from which the views of this descriptor take their features."""
    if descriptor == "pixels":
        return describe(images, descriptor).astype(np.float32)
    return described(images, SIZE, _measure)


def _measure(images: Array) -> Array:
    def pooled(shading: float, black: float, grid: tuple[int, int], sigma: float) -> Array:
        down, across = (gaussian_weights(*sides, sigma) for sides in zip(grid, SIZE))
        planes = edge_planes(images.astype(np.float32), shading, black)
        cells = down.astype(np.float32) @ planes @ across.T.astype(np.float32)
        return np.asarray(cells.reshape(len(images), -1))

    fine = pooled(_POSE_SHADING, _POSE_BLACK, FINE_GRID, 0.5)
    light = _unit_length(np.sqrt(pooled(_LIGHT_SHADING, _LIGHT_BLACK, LIGHT_GRID, 0.55)))
    blank = np.ptp(images, axis=(1, 2)) <= 1e-9 * images.max(axis=(1, 2))
    return np.asarray(np.hstack([fine, light]) * ~blank[:, None])


@cache
def _poolings(warps: tuple[Warp, ...]) -> tuple[Array, ...]:
    """Mixes of orientations (warps, 16, 16), windows (fine cells, warps · cells), and the taper."""
    fine_down, fine_across = (_centres(cells) for cells in FINE_GRID)
    y, x = (axis.reshape(-1, 1) for axis in np.meshgrid(*map(_centres, POSE_GRID), indexing="ij"))
    turns, windows, same = [], [], np.eye(N_ORIENTATIONS)
    for down, across, degrees, zoom in warps:
        cos, sin = zoom * np.cos(np.radians(degrees)), zoom * np.sin(np.radians(degrees))
        rows = (np.clip(cos * y + sin * x + down, -0.5, 0.5) - fine_down) * POSE_GRID[0]
        columns = (np.clip(cos * x - sin * y + across, -0.5, 0.5) - fine_across) * POSE_GRID[1]
        squared = (rows[:, :, None] ** 2 + columns[:, None] ** 2).reshape(len(y), -1)
        window = np.exp(-squared / (2 * _CELL_SIGMA**2))
        window /= window.sum(axis=1, keepdims=True)
        windows.append(window * (window > 1e-6))  # subnormal products are slow
        share = abs(degrees) * N_ORIENTATIONS / 360
        turns.append((1 - share) * same + share * np.roll(same, -int(np.sign(degrees)), axis=0))
    taper = np.outer(*(1 - _EDGE_TAPER * np.linspace(-1, 1, cells) ** 4 for cells in POSE_GRID))
    parts = np.array(turns), np.vstack(windows).T, taper.ravel()
    return tuple(np.ascontiguousarray(part, np.float32) for part in parts)


def _centres(cells: int) -> Array:
    return np.asarray((np.arange(cells) + 0.5) / cells - 0.5)


def _unit_length(features: Array) -> Array:
    lengths = np.sqrt(squares(features))[..., None]
    return np.asarray(features / np.where(lengths > 0, lengths, 1))
