"""The role of models with components: they transform rows to scores."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..core.output import framed
from ..core.text import table
from ..linalg.arrays import Array, ratio
from . import transforming
from .attributes import Attribute, projection_of, reduction_of
from .model import Model
from .roles import checked_count


class Reducing(Model):
    _projection = Attribute(projection_of)  # the components, as the model shows them

    fit_transform = transforming.fit_transform
    set_output = transforming.set_output
    output_format = transforming.output_format
    x_loadings_ = Attribute(lambda model: projection_of(model).loadings.T)

    def transform(self, X: Any, n_components: int | None = None) -> Array:
        """The scores of these rows on the first `n_components` (default: all)."""
        fitted = reduction_of(self)
        k, projection = checked_count(fitted, n_components), self._projection
        scores = self.snapshot.for_rows(X, lambda rows: projection.scores(fitted.prepare(rows), k))
        return framed(scores, X, self.output_format, lambda: self.get_feature_names_out().tolist())

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> Array:
        """The names of the columns that `transform` gives."""
        return transforming.numbered_names(self, self.n_components_, input_features)

    @property
    def n_components_(self) -> int:
        return len(projection_of(self))

    @property
    def x_rotations_(self) -> Array:
        """(p, K) unit directions: the scores are the standardised X times these."""
        return self._projection.rotations.T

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
        return ratio(self._projection.x_energy, projection_of(self).x.size[0, 0])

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
