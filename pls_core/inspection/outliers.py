"""The distances of some rows from a model, and which rows lie too far."""

from dataclasses import KW_ONLY, dataclass, field

import numpy as np

from ..core.columns import Columns
from ..core.names import Names
from ..learners.distances import decompose, score_variances
from ..learners.preprocessed import Prepared
from ..linalg.arrays import Array, Source
from ..reduction.projection import Projection, Reduction


@dataclass(frozen=True, eq=False)
class Outliers:
    """How far m rows lie from a model's centre within its space, and how far outside it.

    Fields
    ------
    t2
        (m,) Hotelling's T² = Σ t_k² / var(t_k), over a row's scores t.
    q
        (m,) Q = ‖z - Pt‖², for the standardised row z and the loadings P.
    t2_limit, q_limit
        A row above either is `flagged`.
    y_residuals, y_limit
        For the training rows of a regression: (m, q) held-out residuals in robust standard
        deviations, and the size beyond which a row is `flagged` too. Otherwise None.
    extreme
        (m,) True beyond the limits for a whole set of m rows. If `flagged` too, it is `outlying`.
    extrapolated
        (m,) True for a new row that the model itself knows to be beyond it. It is `flagged`.
    columns, sample_names
        The `Columns` of the contributions, which are those after any steps; and the labels of
        the rows of a frame, or None.

    Example
    -------
    >>> import numpy as np
    >>> from pls_core import PCA, diagnose
    >>> X = np.random.default_rng(0).normal(size=(40, 4)) * [9, 9, 1, 1]
    >>> outliers = diagnose(PCA(2).fit(X), X).outliers([[0, 0, 0, 20]])
    >>> outliers.flagged.tolist(), int(outliers.q_contributions.argmax())
    ([True], 3)
    """

    t2: Array
    q: Array
    t2_limit: float
    q_limit: float
    _fitted: Prepared[Reduction] | None = field(default=None, repr=False)
    _rows: Source | None = field(default=None, repr=False)
    y_residuals: Array | None = None
    y_limit: float | None = None
    _: KW_ONLY
    extreme: Array = field(repr=False)
    extrapolated: Array = field(repr=False)
    columns: Columns = field(repr=False)
    sample_names: Names = field(default=None, repr=False)

    @property
    def y_flagged(self) -> Array:
        """(m,) True where a response is far from its held-out prediction."""
        if self.y_residuals is None or self.y_limit is None:
            return np.zeros(len(self.t2), bool)
        return np.asarray((np.abs(self.y_residuals) > self.y_limit).any(axis=1))

    @property
    def flagged(self) -> Array:
        """(m,) True where any limit is passed."""
        far = (self.t2 > self.t2_limit) | (self.q > self.q_limit)
        return np.asarray(far | self.y_flagged | self.extrapolated)

    @property
    def outlying(self) -> Array:
        """(m,) the flagged rows that are too far out for a clean set of m rows to hold."""
        return np.asarray(self.flagged & self.extreme)

    @property
    def variable_names(self) -> Names:
        return self.columns.names

    @property
    def t2_contributions(self) -> Array:
        """(m, p) each variable's part of T². A complete row's parts sum to it."""
        model, Z, scores, _ = self._decomposed()
        return np.asarray(Z * (scores / score_variances(model) @ model.rotations))

    @property
    def q_contributions(self) -> Array:
        """(m, p) each variable's part of Q."""
        return np.asarray(self._decomposed()[3] ** 2)

    def _decomposed(self) -> tuple[Projection, Array, Array, Array]:
        if self._fitted is None or self._rows is None:
            raise ValueError(
                "contributions need the rows, which a file does not hold; "
                "pass them to outliers(X), and read the contributions of its result"
            )
        return self._fitted.inner.projection, *decompose(self._fitted, np.asarray(self._rows))
