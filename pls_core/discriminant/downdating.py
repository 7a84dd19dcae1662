"""Class moments of a fold as the total less its own rows, so that leave-one-out stays linear."""

from dataclasses import replace

import numpy as np

from ..core.dataset import Dataset
from ..core.plans import Folds
from ..linalg import tolerances
from ..linalg.arrays import Array, diagonal, ratio
from ..reduction.projection import Projection
from .class_moments import ClassMoments, Form, class_moments


def of_scores(total: ClassMoments, models: list[Projection], most: int) -> ClassMoments:
    """From the moments of X, those of the same rows' scores in each of B projections."""
    directions = np.zeros((len(models), most, len(total.shift)))
    centres = np.empty((len(models), 1, len(total.shift)))
    for own, centre, model in zip(directions, centres, models):
        own[: len(model)] = model.rotations * model.x.multiplier[0]
        centre[...] = (model.x.shift - total.shift) + model.x.mean
    scatter = directions[:, None] @ np.asarray(total.scatter) @ directions[:, None].mT
    means = (total.means - centres) @ directions.mT
    return ClassMoments(total.counts, np.zeros(most), means, scatter)


def without(
    total: ClassMoments, rows: Array, fits: Array, data: Dataset, folds: Folds
) -> tuple[ClassMoments, Array]:
    """The moments of these fits, given their held-out rows (B, h, d) less the shift.

    Only the fits that kept their digits are returned, with a mask (B,) that says which.
    """
    held, real = folds.held_rows(fits)
    codes, weights = data.y[held], data.row_weights[held] * real
    scatter = np.asarray(total.scatter)
    form: Form = "pooled" if scatter.shape[1] == 1 else "by class"
    rows = rows[:, : held.shape[1]]
    own = class_moments(rows, total.shift, codes, weights, data.task.outputs, form)
    counts, gaps = total.counts - own.counts, own.means - total.means
    between = gaps * np.sqrt(ratio(own.counts * total.counts, counts))[..., None]
    between = between[:, None] if form == "pooled" else between[:, :, None]
    left = scatter - own.scatter - between.mT @ between
    sound = np.asarray((counts >= tolerances.CANCELLED * total.counts).all(axis=1))
    sound &= (diagonal(left) >= tolerances.CANCELLED * diagonal(scatter)).all(axis=(1, 2))
    means = total.means - gaps * ratio(own.counts, counts)[..., None]
    return replace(total, counts=counts[sound], means=means[sound], scatter=left[sound]), sound
