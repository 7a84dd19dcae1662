"""What the plots of one component against another share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..core.parameters import require
from ..linalg.arrays import Array
from ..models.attributes import projection_of
from .canvas import component_indices


def is_orthogonal(model: Any) -> bool:
    """Whether its first component is predictive and the rest are orthogonal, as in OPLS."""
    return hasattr(type(model), "orthogonal_scores_")


def chosen_components(model: Any, components: Sequence[int] | None) -> list[int]:
    """The places of one or two components; by default, of the first two."""
    if components is None:
        components = (1, 2)[: len(projection_of(model))]
    require(np.shape(components) in ((1,), (2,)), "components", components, "as in (1, 2) or (1,)")
    return component_indices(model, components)


def all_loadings(model: Any) -> Array:
    """(p, K) in the order of the columns that `transform` gives."""
    if is_orthogonal(model):
        return np.column_stack([model.x_loadings_, model.orthogonal_loadings_])
    return np.asarray(model.x_loadings_)


def component_name(model: Any, index: int) -> str:
    if is_orthogonal(model):
        return f"orthogonal component {index}" if index else "predictive component"
    return f"component {index + 1}"


def component_title(model: Any, index: int) -> str:
    return f"{component_name(model, index)} ({model.x_variance_ratio_[index]:.1%} of X)"
