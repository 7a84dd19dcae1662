"""Fitted attributes that several models share. Each model's class lists those that it has."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np

from ..learners.corrected import correction_of
from ..learners.heads import ScoreRegression
from ..learners.preprocessed import FittedPipeline
from ..linalg.arrays import Array, safe_divide, sum_of_squares
from ..reduction import pls_reducer
from ..reduction.blocked import block_labels
from ..reduction.projection import Projection, Reduction
from .model import Model

T = TypeVar("T")

PREDICTORS_WITH_COMPONENTS = (
    "PLS, OPLS, SparsePLS, linear KernelPLS, PCR, PLSDA, OPLSDA, SparsePLSDA or PCADA"
)
MODELS_WITH_COMPONENTS = f"PCA, {PREDICTORS_WITH_COMPONENTS}"


class Attribute(property, Generic[T]):
    """A read-only property whose type is still known once it is given to a class."""

    def __init__(self, getter: Callable[[Any], T]) -> None:
        super().__init__(getter)
        self.__doc__ = getter.__doc__

    if TYPE_CHECKING:

        def __get__(self, model: Any, owner: Any = None) -> T: ...  # type: ignore[override]


def is_composite(model: Any) -> bool:
    """Return whether the model is made of other models, and so has a `linear_model_`."""
    return hasattr(type(model), "linear_model_")


def require_linear_kernel(model: Any) -> None:
    """Raise TypeError if the model has a nonlinear kernel."""
    if isinstance(model, Model) and getattr(model, "kernel", "linear") != "linear":
        raise TypeError(
            f"{model!r} has a curved kernel, and so no loadings or coefficients; inspect a PLS or "
            "an AutoPLS of the same rows, and judge this model with cross_validate"
        )


def unwrap_linear_model(model: Any) -> Any:
    """Return the `linear_model_` of a composite model, or else the model itself."""
    require_linear_kernel(model)
    return model.linear_model_ if is_composite(model) else model


def reduction_of(model: Any, accepted: str = MODELS_WITH_COMPONENTS) -> FittedPipeline[Reduction]:
    """Return a model's fitted steps and components.

    If it has no components, raise a TypeError that lists the models `accepted` by the caller.
    """
    require_linear_kernel(model)
    fitted = model.snapshot.fitted if isinstance(model, Model) else None
    if not (isinstance(fitted, FittedPipeline) and isinstance(fitted.inner, Reduction)):
        raise TypeError(f"{model!r} has no components; pass a fitted {accepted}")
    return fitted


def projection_of(model: Any) -> Projection:
    """Return a fitted model's projection: its standardisation, rotations and loadings."""
    return reduction_of(model).inner.projection


@Attribute
def classes(model: Any) -> Array:
    """The class labels, sorted, of shape (G,)."""
    return np.asarray(model.snapshot.schema.task.classes)


@Attribute
def x_scores(model: Model) -> Array:
    """The scores of the training rows.

    The shape is (n, K). A fit to a stream, a memory map or a Dask array keeps none.
    """
    if (scores := reduction_of(model).inner.scores) is None:
        raise AttributeError(
            "a model fitted to a stream, a memory map or a Dask array keeps "
            "no training scores; call transform(X)"
        )
    return scores


@Attribute
def y_loadings(model: Model) -> Array:
    """The slopes of the standardised Y on the scores, of shape (q, K)."""
    return projection_of(model).y_loadings.T


@Attribute
def y_variance_ratio(model: Model) -> Array:
    """The share of the variance of the standardised Y that each component explains.

    The shape is (K,).
    """
    return safe_divide(projection_of(model).y_explained_ss, projection_of(model).y.trace[0, 0])


@Attribute
def coef(model: Model) -> Array:
    """The regression coefficients, in the units of X after any `steps`, of shape (q, p)."""
    slope = correction_of(reduction_of(model))[1]
    return np.asarray(slope[:, None] * projection_of(model).coefficients())


@Attribute
def intercept(model: Model) -> Array:
    """The intercepts: predictions are ``X @ coef_.T + intercept_``.

    The shape is (q,).
    """
    projection, (offset, slope) = projection_of(model), correction_of(reduction_of(model))
    plain = projection.y_mean - projection.coefficients() @ projection.x_mean
    return np.asarray(offset + slope * plain)


@Attribute
def x_weights(model: Model) -> Array:
    """The unit weight vectors w.

    The shape is (p, K). For SIMPLS they equal the rotations.
    """
    projection = projection_of(model)
    unfitted_copy: Any = model.snapshot.parameters
    is_simpls = unfitted_copy.algorithm == "simpls"
    return (projection.rotations if is_simpls else projection.weights).T


@Attribute
def vip(model: Model) -> Array:
    """The variable importance in projection (VIP).

    The shape is (p,). Its mean square over the variables in use is 1.
    """
    projection, columns = projection_of(model), model.snapshot.schema.columns
    used = projection.x.multiplier[0, 0] > 0
    n_used = columns.count_in_use(used)
    return pls_reducer.vip(projection.weights * used, projection.y_explained_ss, n_used)


@Attribute
def support(model: Model) -> Array:
    """True for the variables in use: those that vary and, with `keep`, were selected.

    The shape is (p,).
    """
    return np.asarray(projection_of(model).x.multiplier[0, 0] > 0)


@Attribute
def selectivity_ratio(model: Model) -> Array:
    """Each variable's variance along the fitted response, over its remaining variance.

    The shape is (q, p) or (p,).
    """
    ratios = pls_reducer.selectivity_ratio(projection_of(model))
    task = model.snapshot.schema.task
    return ratios.reshape(-1) if getattr(task, "is_1d", len(ratios) == 1) else ratios


@Attribute
def temperature(model: Any) -> float:
    """The temperature that divides the log densities; above 1, they were overconfident."""
    return float(model.snapshot.fitted.inner.temperatures[-1])


@Attribute
def y_scores(model: Model) -> Array:
    """The Y scores of the training rows.

    The shape is (n, K). They are ``u = Y q / q'q``, with Y standardised and deflated by the earlier
    components.
    """
    fitted = reduction_of(model).inner
    if not isinstance(fitted, ScoreRegression) or fitted.scores is None or fitted.y is None:
        raise AttributeError(
            "a model from a stream, a large table or an old file keeps no scores of y"
        )
    Q = fitted.projection.y_loadings
    undeflated = fitted.projection.y.apply(fitted.y) @ Q.T
    from_earlier_components = fitted.scores @ np.triu(Q @ Q.T, 1)
    return safe_divide(undeflated - from_earlier_components, sum_of_squares(Q))


@Attribute
def block_importance(model: Model) -> dict[Any, float]:
    """Each block's share of the squared VIP or, for principal components, of explained variance.

    It is a dict with the keys of `blocks`.
    """
    unfitted_copy: Any = model.snapshot.parameters
    blocks, fitted = unfitted_copy.blocks, reduction_of(model)
    if blocks is None:
        raise AttributeError("this model has no blocks; pass blocks= and fit again")
    projection = fitted.inner.projection
    explained = (
        projection.y_explained_ss if hasattr(type(model), "vip_") else projection.x_explained_ss
    )
    shares = pls_reducer.vip(projection.weights, explained) ** 2
    totals = np.bincount(block_labels(blocks, fitted.columns), shares, len(blocks))
    return dict(zip(blocks, totals.tolist()))
