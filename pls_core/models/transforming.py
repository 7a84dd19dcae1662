"""The methods that scikit-learn expects beside `transform`. A model that has one lists these."""

from collections.abc import Sequence
from typing import Any, Literal, TypeVar

import numpy as np

from ..core.output import require_input_features
from ..core.parameters import require_choice
from ..linalg.arrays import Array
from .attributes import Attribute
from .model import Model

M = TypeVar("M", bound=Model)

_OUTPUT = "_sklearn_output_config"  # the name that sklearn.clone carries over


def fit_transform(self: Any, X: Any, y: Any = None, **fit_params: Any) -> Array:
    """`fit`, then `transform` the same rows."""
    scores: Array = self.fit(X, y, **fit_params).transform(X)
    return scores


def set_output(self: M, *, transform: Literal["default", "pandas", "polars"] | None = None) -> M:
    """Make `transform` give frames, or arrays ("default")."""
    if transform is not None:
        require_choice("transform", transform, ("default", "pandas", "polars"))
        vars(self)[_OUTPUT] = {"transform": transform}
    return self


@Attribute
def output_format(model: Model) -> str | None:
    """What `set_output` was last given."""
    kind: str | None = vars(model).get(_OUTPUT, {}).get("transform")
    return kind


def numbered_names(model: Model, count: int, input_features: Sequence[str] | None) -> Array:
    require_input_features(input_features, model.snapshot.schema.columns)
    return np.array([f"{type(model).__name__.lower()}{k}" for k in range(count)], dtype=object)
