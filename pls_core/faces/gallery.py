"""Enrolled people, and how near a face is to each.

Each view has the metric of a shrunk LDA: with v and λ the principal components of the variation
within people, and ρ a ridge, the part of a face along v is damped by √(ρ / (ρ + λ)).
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..discriminant.class_moments import class_means
from ..linalg import memory, tolerances
from ..linalg.arrays import Array, ratio, squares
from ..linalg.eigen import leading_eigenpairs
from .views import JITTER, SEARCH, VIEWS, View

MOST_COMPONENTS = 100
_RIDGE = 1.5  # in mean variances within people
_JITTER_WEIGHT = 2.2  # against the variation between one person's real images
_MOST_RESIDUALS = 600  # more say nothing new of how faces vary
_TOWARD_THE_MEAN = 0.3  # an enrolled image keeps its pose, and sheds some of its noise
# A view's say is its best cosine and its least distance to these powers, so that the one which
# suits a probe decides.
_SAY_OF_COSINE, _SAY_OF_DISTANCE = 5, -4


@dataclass(frozen=True, eq=False)
class Space:
    """One view of the people."""

    mean: Array  # (p,)
    directions: Array  # (K, p) v
    damping: Array  # (K,) the share of each that is removed
    faces: Array  # (n, p) about the mean, damped; person by person
    starts: Array  # (G,) where each person's begin

    @classmethod
    def of(cls, view: View, rows: Array, people: Array, most: int) -> "Space":
        """`people` numbers the rows from 0, with no gaps."""
        X, count = view.features(rows)[:, 0], int(people.max()) + 1
        means = _means(X, people, count)
        variation = _thinned(X - means[people]) * np.sqrt(
            1 / min(len(X), _MOST_RESIDUALS), dtype=X.dtype
        )
        if (warped := view.features(_means(rows, people, count), JITTER)).shape[1] > 1:
            changes = _thinned((warped[:, :4] - warped[:, 4:]).reshape(-1, X.shape[1]) / 2)
            variation = np.vstack(
                [variation, changes * float(_JITTER_WEIGHT / len(changes) ** 0.5)]
            )
        directions, damping = _damping(variation, most)
        faces, owners = means, np.arange(count)
        if view.keeps_images:
            faces = np.vstack([means, X + _TOWARD_THE_MEAN * (means[people] - X)])
            owners = np.concatenate([owners, people])
        order, mean = np.argsort(owners, kind="stable"), means.mean(axis=0)
        faces = _damped(faces[order] - mean, directions, damping)
        return cls(mean, directions, damping, faces, np.searchsorted(owners[order], range(count)))

    @cached_property
    def _squares(self) -> Array:
        return squares(self.faces)

    def nearness(self, features: Array) -> tuple[Array, Array]:
        """(m, G) the best cosine and the least squared distance, over warps and their faces."""
        m, warps, p = features.shape
        probes = _damped(features.reshape(-1, p) - self.mean, self.directions, self.damping)
        products, own = (
            (probes @ self.faces.T).reshape(m, warps, -1),
            squares(probes).reshape(m, warps, 1),
        )
        cosines = (products * ratio(1.0, np.sqrt(own)).astype(products.dtype)).max(axis=1)
        cosines = cosines * ratio(1.0, np.sqrt(self._squares))
        distances = (own - 2 * products).min(axis=1) + self._squares
        return np.maximum.reduceat(cosines, self.starts, 1), np.minimum.reduceat(
            distances, self.starts, 1
        )


@dataclass(frozen=True, eq=False)
class Gallery:
    descriptor: str
    spaces: tuple[Space, ...]
    present: Array  # (G,) False for someone left out of the fit

    @classmethod
    def of(cls, descriptor: str, rows: Array, people: Array, count: int, most: int) -> "Gallery":
        present = np.bincount(people, minlength=count) > 0
        numbers = (np.cumsum(present) - 1)[people]
        spaces = (Space.of(view, rows, numbers, most) for view in VIEWS[descriptor])
        return cls(descriptor, tuple(spaces), present)

    def nearness(self, rows: Array) -> tuple[Array, Array]:
        """(m, G) scores from -1 to 1, and the distance in whichever view is nearer."""
        views, shape = VIEWS[self.descriptor], (len(rows), len(self.present))
        scores, distances = np.full(shape, -1.0), np.full(shape, np.inf)
        cells = len(SEARCH) * (rows.shape[1] // 4 + len(self.spaces[0].faces))
        for part in memory.chunks(len(rows), cells, memory.BLOCK):
            block = np.asarray(rows[part], np.float32)
            found = [
                space.nearness(view.features(block, SEARCH))
                for view, space in zip(views, self.spaces)
            ]
            cosines, apart = map(np.array, zip(*found))
            trust, units = np.array([[view.trust, view.unit] for view in views]).T[..., None, None]
            apart = np.maximum(apart / units, tolerances.TIE)
            say = np.maximum(trust * cosines.max(axis=2, keepdims=True), 1e-3) ** _SAY_OF_COSINE
            say *= apart.min(axis=2, keepdims=True) ** _SAY_OF_DISTANCE
            fused = (say * cosines).sum(axis=0) / say.sum(axis=0)
            faceless = np.any([view.sees_no_face(block) for view in views], axis=0)[:, None]
            scores[part, self.present] = np.clip(fused, -1, 1)
            distances[part, self.present] = np.where(faceless, np.inf, apart.min(axis=0))
        scores[np.ptp(rows, axis=1) == 0] = -1  # a blank is no one, though it has a direction
        return scores, distances


def _means(table: Array, people: Array, count: int) -> Array:
    return np.asarray(class_means(table[None], people, None, count)[1][0], table.dtype)


def _thinned(rows: Array) -> Array:
    kept = np.linspace(0, len(rows) - 1, min(len(rows), _MOST_RESIDUALS))
    return rows.take(kept.round().astype(int), axis=0)


def _damping(variation: Array, most: int) -> tuple[Array, Array]:
    gram = (variation @ variation.T).astype(float)
    values, vectors = (part[0] for part in leading_eigenpairs(gram[None], min(most, len(gram))))
    real = values[:, 0] > np.finfo(np.float32).eps * 10 * values[0, 0] + tolerances.NOISE
    values, ridge = values[real], _RIDGE * np.trace(gram) / variation.shape[1]
    directions = (vectors[real] / np.sqrt(values)).astype(np.float32) @ variation
    return directions, (1 - np.sqrt(ridge / (ridge + values[:, 0]))).astype(np.float32)


def _damped(faces: Array, directions: Array, damping: Array) -> Array:
    faces -= (faces @ directions.T * damping) @ directions
    return faces
