"""What scikit-learn expects of a transformer's output: frames on request, and names."""

import importlib
import sys
from collections.abc import Callable, Sequence
from typing import Any

from ..linalg import blocks
from ..linalg.arrays import Array
from .columns import Columns
from .names import comparable


def framed(values: Array, X: Any, kind: str | None, names: Callable[[], Sequence[str]]) -> Array:
    """What the rows of X became, in this kind of frame. None leaves that to scikit-learn."""
    if kind is None and "sklearn" in sys.modules:
        kind = sys.modules["sklearn"].get_config()["transform_output"]
    if kind in (None, "default") or blocks.is_dask(values):
        return values
    frame: Callable[..., Array] = importlib.import_module(str(kind)).DataFrame
    columns = list(names()[: values.shape[1]])
    if kind == "polars":
        return frame(values, schema=columns, orient="row")
    return frame(values, columns=columns, index=X.index if hasattr(X, "iloc") else None)


def require_input_features(input_features: Sequence[str] | None, columns: Columns) -> None:
    if input_features is None:
        return
    given, fitted = comparable(list(map(str, input_features)), columns.names or ())
    if fitted and given != fitted:
        raise ValueError("input_features is not equal to feature_names_in_; leave it out")
    if len(input_features) != columns.count:
        raise ValueError(
            "input_features should have length equal to the number of "
            f"features ({columns.count}), got {len(input_features)}"
        )
