"""Principal component analysis."""

from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ..core.learner import Learner
from ..core.parameters import as_flag, as_scale, is_count, is_share, require
from ..learners.head import Scores
from ..learners.trimmed import Trimmed, TrimmedReduction
from ..linalg.arrays import Array
from ..reduction.pca import Pca
from . import parts, rebuilding, streaming
from .attributes import projection_of, reduction_of
from .reducing import Reducing

if TYPE_CHECKING:
    from typing_extensions import Self


@dataclass(eq=False, repr=False)
class PCA(Reducing):
    """The directions of X that vary most.

    With the centred X = UDV', the directions are the first K columns of V, the scores are XV,
    and their variances are D² / (n - 1).

    Arguments
    ---------
    n_components
        A number; a share of the variance, between 0 and 1; or None for all that X holds.
    scale
        True divides each column by its standard deviation, and "pareto" by the square root of it.
    steps, missing, blocks
        As for `PLS`.
    robust
        True leaves out the rows that lie far from the rest, up to about a quarter of them, so
        that they cannot hide by drawing the components toward themselves.

    Attributes
    ----------
    components_, mean_
        (K, p) the unit directions, and (p,) the centre.
    explained_variance_, explained_variance_ratio_
        (K,) the variance of each score, and its share of the total.
    inliers_
        (n,) with `robust`, True for the training rows that the fit kept.
    n_components_, x_mean_, x_scale_, x_rotations_, x_loadings_, x_variance_ratio_,
    n_features_in_, feature_names_in_,
    block_importance_
        As for `PLS`.

    Example
    -------
    >>> from pls_core import PCA
    >>> model = PCA(1).fit([[0, 0], [3, 4], [6, 8]])
    >>> model.components_.round(6), model.transform([[9, 12]]).round(6)
    (array([[0.6, 0.8]]), array([[10.]]))
    """

    n_components: int | float | None = None
    scale: parts.Scaled = False
    _: KW_ONLY
    steps: parts.Steps = None
    missing: parts.Missing = "error"
    robust: bool = False
    blocks: parts.Blocks = None

    def learner(self) -> Learner:
        wanted = self.n_components
        require(
            wanted is None or is_count(wanted) or (is_share(wanted) and wanted > 0),
            "n_components",
            wanted,
            "None, a whole number, or a share between 0 and 1",
        )
        count, share = (int(wanted or 0), None) if is_count(wanted) else (None, wanted)
        scale = as_scale(self.scale)
        learner = parts.reduced(
            Pca(scale), Scores(share), count, self.steps, self.missing, self.blocks
        )
        return Trimmed(learner, scale) if as_flag("robust", self.robust) else learner

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, groups: Any = None) -> "Self":
        """Fit to X (n, p). `y` and `groups` change nothing."""
        return super().fit(X, None, sample_weight)

    partial_fit = streaming.partial_fit
    inverse_transform = rebuilding.inverse_transform

    @property
    def components_(self) -> Array:
        """(K, p) unit directions."""
        projection = projection_of(self)
        return projection.rotations if projection.iterated is None else projection.iterated

    @property
    def explained_variance_(self) -> Array:
        return np.asarray(projection_of(self).x_energy / (projection_of(self).x.count.item() - 1))

    @property
    def explained_variance_ratio_(self) -> Array:
        return self.x_variance_ratio_

    @property
    def inliers_(self) -> Array:
        if not isinstance(reduction := reduction_of(self).inner, TrimmedReduction):
            raise AttributeError("this PCA was fitted to every row; pass robust=True")
        return reduction.kept

    @property
    def mean_(self) -> Array:
        return self.x_mean_

    block_importance_ = parts.block_importance
