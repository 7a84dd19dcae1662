"""Principal component analysis."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..estimator.dataset import Dataset, Schema
from ..estimator.parameters import is_count, is_share, require
from ..estimator.tables import as_table, refuse_bad_cells
from ..linalg import blocks, tolerances
from ..linalg.arrays import Array, Source, ratio
from ..preprocessing.steps import Step
from .base import Reduction
from .projection import Projection
from .stream import StreamingReduction


class PCA(StreamingReduction[Reduction]):
    """The directions of X that vary most.

    n_components
        A number; a share of the variance, between 0 and 1; or None for all that X holds.
    scale
        Whether to divide each column by its standard deviation.
    steps, missing
        As for `PLS`.
    """

    _needs_y = False

    def __init__(
        self,
        n_components: int | float | None = None,
        scale: bool = False,
        *,
        steps: Sequence[Step] | None = None,
        missing: str = "error",
    ) -> None:
        self.n_components = n_components
        self.scale = scale
        self.steps = steps
        self.missing = missing

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> "PCA":
        """Fit to X (n, p). `y` is ignored."""
        return self._fit_checked(X, None, sample_weight)

    def _check_parameters(self) -> None:
        super()._check_parameters()
        wanted = self.n_components
        require(
            wanted is None or is_count(wanted) or (is_share(wanted) and wanted > 0),
            "n_components",
            wanted,
            "None, a whole number, or a share between 0 and 1",
        )

    @property
    def _reduction(self) -> Reduction:
        return self._state

    def _asked(self, schema: Schema) -> int:
        return int(self.n_components) if is_count(self.n_components) else schema.n_features

    def _fit(self, data: Dataset) -> Reduction:
        projection = self._reduce(data, self._asked(data.schema)).projection
        self._warn_if_short(projection)
        return self._enough_of(projection)

    def _solve(self, schema: Schema) -> Reduction:
        return self._enough_of(self._streamed(schema, self._asked(schema)))

    def _enough_of(self, projection: Projection) -> Reduction:
        if self.n_components is None or is_count(self.n_components) or self.n_components == 1:
            return Reduction(projection)
        wanted = self.n_components * projection.x.size.item() * (1 - tolerances.TIE)
        return Reduction(projection.leading(int((projection.x_energy.cumsum() < wanted).sum()) + 1))

    def inverse_transform(self, X: Any) -> Source:
        """The rows, in the user's units (after any `steps`), that have these scores."""
        scores, names = as_table(X)
        projection, k = self._projection, self._checked_count(scores.shape[1])
        loadings = projection.loadings[:k] * ratio(1.0, projection.x.multiplier[0])
        mean = self.x_mean_

        def restore(rows: Array) -> Array:
            refuse_bad_cells(rows, "X", names, "pass scores from transform")
            return np.asarray(rows @ loadings + mean)

        return blocks.map_rows(scores, restore)

    @property
    def components_(self) -> Array:
        """(K, p) unit directions."""
        return (
            self._projection.weights
            if self._projection.iterated is not None
            else (self._projection.rotations)
        )

    @property
    def mean_(self) -> Array:
        return self.x_mean_

    @property
    def explained_variance_(self) -> Array:
        return np.asarray(self._projection.x_energy / (self._projection.x.count.item() - 1))

    @property
    def explained_variance_ratio_(self) -> Array:
        return self.x_variance_ratio_
