"""Partial least squares regression."""

from collections.abc import Sequence

from ..linalg.arrays import Array
from ..preprocessing.steps import Step
from .base import Reduction
from .importance import selectivity_ratio
from .partial import PartialLeastSquares
from .regression import Regression


class PLS(Regression, PartialLeastSquares[Reduction]):
    """Regression on the directions of X that covary most with Y.

    n_components
        A number, or "auto" to choose by cross-validation inside `fit`.
    algorithm
        "nipals" or "simpls". They agree for one response.
    scale
        Whether to divide each column of X and of Y by its standard deviation.
    keep
        Use only this many variables, those of highest VIP. Redone in every fold.
    steps
        Preprocessing that travels with the model, such as ``[SNV()]``.
    missing
        "skip" allows NaN in X, and works over the observed cells.
    """

    def __init__(
        self,
        n_components: int | str = "auto",
        algorithm: str = "nipals",
        scale: bool = True,
        *,
        keep: int | None = None,
        steps: Sequence[Step] | None = None,
        missing: str = "error",
    ) -> None:
        self.n_components = n_components
        self.algorithm = algorithm
        self.scale = scale
        self.keep = keep
        self.steps = steps
        self.missing = missing

    @property
    def selectivity_ratio_(self) -> Array:
        """(p,), or (q, p) for a 2-D y: variance along the fitted response over the rest."""
        ratios = selectivity_ratio(self._projection)
        return ratios.reshape(-1) if self._known.flat else ratios
