"""The role of models with components: they transform rows to scores."""

import importlib
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from ..core.names import comparable
from ..core.parameters import require_choice
from ..core.text import table
from ..linalg import blocks
from ..linalg.arrays import Array, ratio
from .attributes import projection_of, reduction_of
from .model import Model
from .roles import checked_count

if TYPE_CHECKING:
    from typing_extensions import Self


class Reducing(Model):
    _sklearn_output_config: dict[str, str] = {}  # the name that sklearn.clone carries over

    def transform(self, X: Any, n_components: int | None = None) -> Array:
        """The scores of these rows on the first `n_components` (default: all)."""
        fitted = reduction_of(self)
        k, projection = checked_count(fitted, n_components), fitted.inner.projection
        scores = self.snapshot.for_rows(X, lambda rows: projection.scores(fitted.prepare(rows), k))
        kind = self.output_format
        if kind is None and "sklearn" in sys.modules:
            kind = sys.modules["sklearn"].get_config()["transform_output"]
        if kind in (None, "default") or blocks.is_dask(scores):
            return scores
        frame: Callable[..., Array] = importlib.import_module(str(kind)).DataFrame
        names = self.get_feature_names_out()[: scores.shape[1]].tolist()
        if kind == "polars":
            return frame(scores, schema=names, orient="row")
        return frame(scores, columns=names, index=X.index if hasattr(X, "iloc") else None)

    def fit_transform(self, X: Any, y: Any = None, **fit_params: Any) -> Array:
        """`fit`, then `transform` the same rows."""
        return self.fit(X, y, **fit_params).transform(X)

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> Array:
        """The names of the columns that `transform` gives."""
        columns = self.snapshot.schema.columns
        if input_features is not None:
            given, fitted = comparable(list(map(str, input_features)), columns.names or ())
            if fitted and given != fitted:
                raise ValueError("input_features is not equal to feature_names_in_; leave it out")
            if len(input_features) != columns.count:
                raise ValueError(
                    "input_features should have length equal to the number of "
                    f"features ({columns.count}), got {len(input_features)}"
                )
        prefix = type(self).__name__.lower()
        return np.array([f"{prefix}{k}" for k in range(self.n_components_)], dtype=object)

    def set_output(
        self, *, transform: Literal["default", "pandas", "polars"] | None = None
    ) -> "Self":
        """Make `transform` give frames, or arrays ("default")."""
        if transform is not None:
            require_choice("transform", transform, ("default", "pandas", "polars"))
            self._sklearn_output_config = {"transform": transform}
        return self

    @property
    def output_format(self) -> str | None:
        """What `set_output` was last given."""
        return self._sklearn_output_config.get("transform")

    @property
    def n_components_(self) -> int:
        return len(projection_of(self))

    @property
    def x_rotations_(self) -> Array:
        """(p, K) unit directions: the scores are the standardised X times these."""
        return projection_of(self).rotations.T

    @property
    def x_loadings_(self) -> Array:
        return projection_of(self).loadings.T

    @property
    def x_mean_(self) -> Array:
        return projection_of(self).x_mean

    @property
    def x_scale_(self) -> Array:
        """What each column is divided by; infinite for a constant or dropped one."""
        return ratio(1.0, projection_of(self).x.multiplier[0, 0], np.inf)

    @property
    def x_variance_ratio_(self) -> Array:
        """(K,) the share of the standardised X that each component explains."""
        return ratio(projection_of(self).x_energy, projection_of(self).x.size[0, 0])

    def summary(self) -> str:
        """A table of the variance that each component explains, in percent."""
        projection = projection_of(self)
        columns: dict[str, list[Any]] = {"component": list(range(1, len(projection) + 1))}
        for name in "XY":
            if (shares := getattr(self, f"{name.lower()}_variance_ratio_", None)) is not None:
                columns[f"{name} %"] = [f"{share:.2f}" for share in 100 * shares]
                columns[f"{name} % so far"] = [f"{share:.2f}" for share in 100 * shares.cumsum()]
        return (
            f"{self.snapshot.settings!r}: {projection.x.count.item():.10g} rows, "
            f"{self.n_features_in_} variables, {len(projection)} components\n{table(columns)}"
        )
