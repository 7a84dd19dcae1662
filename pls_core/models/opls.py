"""Orthogonal PLS: one predictive component, and others that are uncorrelated with y."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

from ..core.dataset import Dataset
from ..core.errors import DataConversionWarning, shared_with_sklearn, warn
from ..core.learner import Learner
from ..core.parameters import is_auto, is_count, require
from ..linalg.arrays import Array, ratio
from ..reduction import orthogonal
from ..reduction.projection import Projection
from . import attributes, boundaries, parts
from .attributes import Attribute, projection_of
from .gaussian import Priors
from .model import Model
from .pls import PLS
from .plsda import PLSDA
from .reducing import Reducing
from .roles import Classifier, Regressor


def _components(n_orthogonal: Any) -> parts.Count:
    if is_auto(n_orthogonal):
        return "auto"
    expected = '"auto" or a whole number, 0 or more'
    require(is_count(n_orthogonal, least=0), "n_orthogonal", n_orthogonal, expected)
    return int(n_orthogonal) + 1


def _rotated(model: Model) -> Projection:
    return orthogonal.rotated(projection_of(model))


def _scores(model: Model) -> Array:
    scores: Array = attributes.x_scores.__get__(model) @ orthogonal.turn(projection_of(model))
    return scores


def _y_shares(model: Model) -> Array:
    opls = _rotated(model)
    return ratio(opls.y_energy, opls.y.size[0, 0])


# Of each array, the first component is the predictive one.
_x_scores = Attribute(lambda model: _scores(model)[:, :1])
_x_loadings = Attribute(lambda model: _rotated(model).loadings[:1].T)
_x_weights = Attribute(lambda model: _rotated(model).weights[:1].T)
_y_loadings = Attribute(lambda model: _rotated(model).y_loadings[:1].T)
_orthogonal_scores = Attribute(lambda model: _scores(model)[:, 1:])
_orthogonal_loadings = Attribute(lambda model: _rotated(model).loadings[1:].T)
_orthogonal_weights = Attribute(lambda model: _rotated(model).weights[1:].T)
_n_orthogonal = Attribute(lambda model: max(len(projection_of(model)) - 1, 0))
_r2x = Attribute(lambda model: float(model.x_variance_ratio_.sum()))
_r2x_predictive = Attribute(lambda model: float(model.x_variance_ratio_[:1].sum()))
_r2x_orthogonal = Attribute(lambda model: float(model.x_variance_ratio_[1:].sum()))
_r2y = Attribute(lambda model: float(model.y_variance_ratio_.sum()))
_y_variance_ratio = Attribute(_y_shares)
_vip = Attribute(lambda model: orthogonal.predictive_vip(_rotated(model)))
_s_plot = Attribute(lambda model: orthogonal.s_plot(_rotated(model)))


@dataclass(eq=False, repr=False)
class OPLS(Regressor, Reducing):
    """PLS for one response, turned so that one component holds all that predicts it.

    The standardised X is t p' + T_o P_o' + E, where the orthogonal scores T_o are uncorrelated
    with y and with t. Predictions are those of ``PLS(n_orthogonal + 1)``. `transform` gives t,
    which rises with y, and then T_o.

    Arguments
    ---------
    n_orthogonal
        A number from 0, or "auto" to choose by cross-validation inside `fit`.
    scale, keep, steps, blocks
        As for `PLS`.

    Attributes
    ----------
    n_orthogonal_, n_components_
        The number fitted; and K, which counts the predictive component too.
    x_scores_, x_loadings_, x_weights_, y_loadings_
        (n, 1), (p, 1), (p, 1) and (1, 1) of the predictive component.
    orthogonal_scores_, orthogonal_loadings_, orthogonal_weights_
        The same, with a column for each orthogonal component.
    r2x_, r2x_predictive_, r2x_orthogonal_, r2y_
        The share of the standardised X that is explained, its two parts, and the share of y.
    x_rotations_, x_variance_ratio_, y_variance_ratio_
        (p, K), (K,) and (K,) for the columns of `transform`: the directions that take the
        standardised X to them, and the shares that each explains.
    vip_
        (p,) √p |p| / ‖p‖ for the predictive loading, over the variables in use.
    s_plot_
        (p, 2) the covariance and the correlation of each standardised variable with t.
    coef_, intercept_, x_mean_, x_scale_, support_, block_importance_,
    n_features_in_, feature_names_in_
        As for `PLS`.

    Example
    -------
    >>> from pls_core import OPLS
    >>> X, y = [[0, 1], [1, 0], [2, 4], [3, 2], [4, 5], [5, 3]], [1, 2, 8, 8, 13, 13]
    >>> model = OPLS(1).fit(X, y)
    >>> model.y_variance_ratio_.round(6), model.predict([[6, 1]]).round(6)
    (array([1., 0.]), array([13.]))
    """

    n_orthogonal: parts.Count = "auto"
    scale: parts.Scaled = True
    _: KW_ONLY
    keep: int | None = None
    steps: parts.Steps = None
    blocks: parts.Blocks = None

    def learner(self) -> Learner:
        count = _components(self.n_orthogonal)
        plain = PLS(count, scale=self.scale, keep=self.keep, steps=self.steps, blocks=self.blocks)
        return plain.learner()

    def dataset(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Dataset:
        data = super().dataset(X, y, sample_weight, groups)
        if data.task.outputs > 1:
            raise ValueError(
                f"y has {data.task.outputs} responses, and OPLS takes one; use PLS, or fit an "
                "OPLS to each"
            )
        if not getattr(data.task, "flat"):  # as scikit-learn asks of a model for one response
            fault = "A column-vector y was passed when a 1d array was expected"
            warn(shared_with_sklearn(DataConversionWarning, f"{fault}; pass y with shape (n,)"))
        return data

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = False
        return tags

    coef_ = attributes.coef
    intercept_ = attributes.intercept
    support_ = attributes.support
    _projection = Attribute(_rotated)
    x_scores_ = _x_scores
    x_loadings_ = _x_loadings
    x_weights_ = _x_weights
    y_loadings_ = _y_loadings
    orthogonal_scores_ = _orthogonal_scores
    orthogonal_loadings_ = _orthogonal_loadings
    orthogonal_weights_ = _orthogonal_weights
    n_orthogonal_ = _n_orthogonal
    r2x_ = _r2x
    r2x_predictive_ = _r2x_predictive
    r2x_orthogonal_ = _r2x_orthogonal
    r2y_ = _r2y
    y_variance_ratio_ = _y_variance_ratio
    vip_ = _vip
    s_plot_ = _s_plot
    block_importance_ = parts.block_importance


@dataclass(eq=False, repr=False)
class OPLSDA(Classifier, Reducing):
    """`OPLS` on two classes, coded 0 and 1, then a discriminant on the scores.

    Labels and probabilities are those of ``PLSDA(n_orthogonal + 1)``. The predictive score rises
    with the second of `classes_`.

    Arguments
    ---------
    n_orthogonal, scale, keep, steps, blocks
        As for `OPLS`.
    priors
        As for `LDA`. With "equal", a small class counts as much as a large one.

    Attributes
    ----------
    classes_, temperature_, coef_, intercept_
        As for `PLSDA`.
    n_orthogonal_, n_components_, x_scores_, x_loadings_, x_weights_, y_loadings_,
    orthogonal_scores_, orthogonal_loadings_, orthogonal_weights_, r2x_, r2x_predictive_,
    r2x_orthogonal_, r2y_, x_rotations_, x_variance_ratio_, y_variance_ratio_, vip_, s_plot_,
    x_mean_, x_scale_, support_, block_importance_, n_features_in_, feature_names_in_
        As for `OPLS`, with the coded labels as y.

    Example
    -------
    >>> from pls_core import OPLSDA
    >>> X, y = [[0, 1], [1, 0], [1, 2], [7, 8], [8, 6], [9, 8]], list("aaabbb")
    >>> model = OPLSDA(1).fit(X, y)
    >>> model.predict([[1, 1], [8, 7]]).tolist(), (model.x_scores_[:, 0] > 0).tolist()
    (['a', 'b'], [False, False, False, True, True, True])
    """

    n_orthogonal: parts.Count = "auto"
    scale: parts.Scaled = True
    _: KW_ONLY
    priors: Priors = None
    keep: int | None = None
    steps: parts.Steps = None
    blocks: parts.Blocks = None

    def learner(self) -> Learner:
        count = _components(self.n_orthogonal)
        plain = PLSDA(
            count,
            scale=self.scale,
            priors=self.priors,
            keep=self.keep,
            steps=self.steps,
            blocks=self.blocks,
        )
        return plain.learner()

    def dataset(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Dataset:
        data = super().dataset(X, y, sample_weight, groups)
        if data.task.outputs > 2:
            raise ValueError(  # scikit-learn looks for the first sentence
                f"Only binary classification is supported. y has {data.task.outputs} classes, "
                "and OPLSDA takes two; use PLSDA, or pass the rows of two classes"
            )
        return data

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    temperature_ = attributes.temperature
    coef_ = boundaries.class_coef
    intercept_ = boundaries.class_intercept
    support_ = attributes.support
    _projection = Attribute(_rotated)
    x_scores_ = _x_scores
    x_loadings_ = _x_loadings
    x_weights_ = _x_weights
    y_loadings_ = _y_loadings
    orthogonal_scores_ = _orthogonal_scores
    orthogonal_loadings_ = _orthogonal_loadings
    orthogonal_weights_ = _orthogonal_weights
    n_orthogonal_ = _n_orthogonal
    r2x_ = _r2x
    r2x_predictive_ = _r2x_predictive
    r2x_orthogonal_ = _r2x_orthogonal
    r2y_ = _r2y
    y_variance_ratio_ = _y_variance_ratio
    vip_ = _vip
    s_plot_ = _s_plot
    block_importance_ = parts.block_importance
