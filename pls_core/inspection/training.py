"""Models keep no copy of their rows, so resampling one takes them again and checks them."""

from typing import Any

import numpy as np

from ..estimator.dataset import Dataset
from ..reduction.base import Reducing
from ..reduction.projection import Projection

_SAME_ROWS = 1e-5


def projection_of(model: Any) -> Projection:
    if not isinstance(model, Reducing):
        raise TypeError(f"{model!r} has no components; pass a fitted PLS, PCA, PCR, PLSDA or PCADA")
    return model._projection


def training_data(model: Reducing[Any], X: Any, y: Any, sample_weight: Any, groups: Any) -> Dataset:
    projection = projection_of(model)
    data = model._dataset(model._aligned(X), y, sample_weight, groups)
    scores = np.asarray(model._for_rows(data.X, projection.scores))
    same = np.isclose(data.row_weights.sum(), projection.x.count.item()) and np.allclose(
        data.row_weights @ scores**2, projection.energy, rtol=_SAME_ROWS, atol=0
    )
    if same and data.Y.size:
        slopes = projection.y_slopes[:1] * projection.energy[:1, None]
        same = data.Y.shape[1] == slopes.shape[1] and np.allclose(
            (data.row_weights * scores.T[:1]) @ (data.Y - projection.y_mean),
            slopes,
            rtol=0,
            atol=_SAME_ROWS * np.abs(slopes).max(initial=0),
        )
    if not same:
        raise ValueError(
            "these are not the rows that the model was fitted on; pass the same X, "
            "y and sample_weight as to fit"
        )
    return data
