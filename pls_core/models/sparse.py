"""Sparse partial least squares."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Literal

import numpy as np

from ..core.learner import Learner
from ..core.parameters import as_scale, is_auto, is_count, require
from ..learners.candidates import Candidate, Candidates
from ..learners.discriminate import Discriminate
from ..learners.head import Head
from ..learners.least_squares import LeastSquares
from ..learners.sparsity import KEEPS, Short, Winner
from ..linalg.arrays import Array
from ..reduction.sparse import SparsePls
from . import attributes, boundaries, parts
from .attributes import Attribute, projection_of
from .gaussian import Priors, on_scores
from .model import Model, Snapshot
from .reducing import Reducing
from .roles import Classifier, Regressor

Keep = int | Sequence[int] | Literal["auto"]


def _counts(name: str, given: Any, count: Any) -> tuple[int, ...]:
    listed = np.ndim(given) == 1 and len(given) > 0
    counts = tuple(given) if listed else (given,)
    expected = "a whole number, 1 or more, or a list with one for each component"
    require(all(map(is_count, counts)), name, given, expected)
    require(not listed or not is_count(count) or len(counts) >= count, name, given, expected)
    return tuple(map(int, counts))


def _learner(model: Any, head: Head, keep_y: Any = None) -> Learner:
    count = model.n_components
    if is_auto(count):  # a list says how many components there are
        count = min((len(one) for one in (model.keep, keep_y) if np.ndim(one) == 1), default=count)
    responses = None if keep_y is None else _counts("keep_y", keep_y, count)

    def keeping(keep: Any) -> Learner:
        reducer = SparsePls(as_scale(model.scale), _counts("keep", keep, count), responses)
        return parts.predictor(reducer, head, count, model.steps, "error", model.blocks, Short)

    if not is_auto(model.keep):
        return keeping(model.keep)
    fixed = () if is_auto(count) else (count,)
    return Winner(Candidates(tuple(Candidate(keeping(keep), fixed) for keep in KEEPS)))


def _restore(self: Any, snapshot: Snapshot) -> Any:
    """Resampling a fitted model holds the count that it chose, as it holds its components."""
    Model.restore(self, snapshot)
    settings: Any = snapshot.settings
    if is_auto(settings.keep):
        chosen = replace(settings, keep=int(self.keep_.max(initial=1)))
        Model.restore(self, replace(snapshot, learner=chosen.learner()))
    return self


@Attribute
def _weights(model: Model) -> Array:
    """(p, K) the sparse unit vectors w."""
    return projection_of(model).weights.T


@Attribute
def _support(model: Model) -> Array:
    """(p,) True for the variables that some component keeps."""
    return np.asarray(projection_of(model).weights.any(axis=0))


@Attribute
def _kept(model: Model) -> Array:
    """(K,) how many variables each component keeps."""
    return np.asarray(np.count_nonzero(projection_of(model).weights, axis=1))


@dataclass(eq=False, repr=False)
class SparsePLS(Regressor, Reducing):
    """PLS whose components each use a few variables. It equals mixOmics's `spls` for regression.

    With C = X'Y after deflation, w ∝ soft(C v) and v ∝ soft(C'w) are iterated until they settle;
    soft takes from every entry the size of the largest that is not kept.

    Arguments
    ---------
    n_components
        A number; or "auto", which is the length of a list given for `keep`, or else is chosen by
        cross-validation inside `fit`.
    keep
        How many variables each component keeps: a number, or a list. "auto" chooses among 1, 2, 5,
        10, 20, 50, 100 and 250.
    keep_y
        How many responses guide each component; None for all. All of them are predicted.
    scale, steps, blocks
        As for `PLS`.

    Attributes
    ----------
    x_weights_
        (p, K) the sparse vectors w.
    keep_, support_
        (K,) how many variables each component keeps, and (p,) whether any keeps each variable.
    n_components_, coef_, intercept_, x_mean_, x_scale_, x_rotations_, x_scores_, x_loadings_,
    y_loadings_, x_variance_ratio_, y_variance_ratio_, vip_, block_importance_, n_features_in_,
    feature_names_in_
        As for `PLS`. The mean square of VIP is 1 over all the variables.

    Example
    -------
    >>> import numpy as np
    >>> from pls_core import SparsePLS
    >>> X = np.random.default_rng(0).normal(size=(60, 100))
    >>> np.flatnonzero(SparsePLS(1, keep=2).fit(X, X[:, 7] - X[:, 30]).support_).tolist()
    [7, 30]
    """

    n_components: parts.Count = "auto"
    keep: Keep = "auto"
    keep_y: int | Sequence[int] | None = None
    scale: parts.Scaled = True
    _: KW_ONLY
    steps: parts.Steps = None
    blocks: parts.Blocks = None

    def learner(self) -> Learner:
        return _learner(self, LeastSquares(), self.keep_y)

    restore = _restore
    x_weights_, support_, keep_ = _weights, _support, _kept
    coef_ = attributes.coef
    intercept_ = attributes.intercept
    x_scores_ = attributes.x_scores
    y_loadings_ = attributes.y_loadings
    y_variance_ratio_ = attributes.y_variance_ratio
    vip_ = attributes.vip
    block_importance_ = parts.block_importance


@dataclass(eq=False, repr=False)
class SparsePLSDA(Classifier, Reducing):
    """`SparsePLS` on the class labels, as in mixOmics's `splsda`; then LDA on the scores.

    For a row with scores t, P(class g) ∝ prior_g · density_g(t) ^ (1 / temperature).

    Arguments
    ---------
    n_components, keep, scale, steps, blocks
        As for `SparsePLS`.
    priors
        As for `PLSDA`.

    Attributes
    ----------
    x_weights_, keep_, support_
        As for `SparsePLS`.
    classes_, temperature_, coef_, intercept_, n_components_, x_mean_, x_scale_, x_rotations_,
    x_scores_, x_loadings_, y_loadings_, x_variance_ratio_, y_variance_ratio_, vip_,
    block_importance_, n_features_in_, feature_names_in_
        As for `PLSDA`.

    Example
    -------
    >>> import numpy as np
    >>> from pls_core import SparsePLSDA
    >>> X = np.random.default_rng(0).normal(size=(60, 100))
    >>> np.flatnonzero(SparsePLSDA(1, keep=1).fit(X, X[:, 7] > 0).support_).tolist()
    [7]
    """

    n_components: parts.Count = "auto"
    keep: Keep = "auto"
    scale: parts.Scaled = True
    _: KW_ONLY
    priors: Priors = None
    steps: parts.Steps = None
    blocks: parts.Blocks = None

    def learner(self) -> Learner:
        return _learner(self, Discriminate(on_scores(None, self.priors)))

    restore = _restore
    x_weights_, support_, keep_ = _weights, _support, _kept
    temperature_ = attributes.temperature
    coef_ = boundaries.class_coef
    intercept_ = boundaries.class_intercept
    x_scores_ = attributes.x_scores
    y_loadings_ = attributes.y_loadings
    y_variance_ratio_ = attributes.y_variance_ratio
    vip_ = attributes.vip
    block_importance_ = parts.block_importance
