"""The regression of the class indicators on orthogonal scores: what a classifier's Q² judges."""

import numpy as np

from ..core.dataset import Dataset
from ..discriminant.class_moments import ClassMoments
from ..linalg.arrays import Array, ratio


def indicator_scales(data: Dataset) -> Array:
    """(G,) weights that give each class the same say, and guessing the shares a mean miss of 1."""
    counts = np.bincount(data.y, data.weights, data.task.outputs)
    variances = counts * (counts.sum() - counts) / counts.sum() ** 2
    return ratio(np.ones(len(counts)), variances * np.count_nonzero(variances))


def indicator_products(moments: ClassMoments) -> tuple[Array, Array]:
    """Sums of products of indicators and scores (B, G, K), and of the scores' squares (B, 1, K)."""
    offsets = moments.means - moments.centre
    products = offsets * moments.counts[..., None]
    between = (products * offsets).sum(axis=1, keepdims=True)
    return products, moments.within.sum(axis=1, keepdims=True) + between


def indicator_misses(
    moments: ClassMoments, scores: Array, codes: Array, scales: Array, counts: Array
) -> Array:
    """(E, B, h) squared errors with each of `counts`, for scores (B, h, K) and codes (B, h)."""
    slopes, scores = ratio(*indicator_products(moments)), (scores - moments.centre).mT
    left = (codes[:, None] == np.arange(len(scales))[:, None]) - moments.shares[..., None]
    misses, used = np.empty((len(counts), *codes.shape)), 0
    for entry in np.argsort(counts):
        added, used = slice(used, counts[entry]), counts[entry]
        left -= slopes[..., added] @ scores[:, added]
        misses[entry] = scales @ left**2
    return misses
