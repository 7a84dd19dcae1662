"""The coefficients of a linear classifier on scores, in the units of X."""

import numpy as np

from ..discriminant.lda import LinearRule
from ..learners.discriminate import ScoreClassifier
from ..linalg.arrays import Array
from ..reduction.projection import Reduction
from .attributes import Attribute, reduction_of
from .model import Model


def class_rule(fitted: Reduction) -> tuple[Array, Array]:
    """Slopes (G, K) on the scores and constants (G,) of the log posteriors before calibration."""
    assert isinstance(fitted, ScoreClassifier)
    rule = fitted.discriminant.rule
    if not isinstance(rule, LinearRule):
        raise AttributeError(
            "a QDA classifier has curved boundaries, so there are no coefficients; use "
            "classifier=LDA(), or read vip_ or x_loadings_"
        )
    constants = rule.constants[0] + fitted.discriminant.log_priors[0]
    return rule.slopes[0, :, : fitted.n_components], constants


def class_coefficients(fitted: Reduction) -> Array:
    slopes, projection = _contrasted(class_rule(fitted)[0]), fitted.projection
    return np.asarray(slopes @ projection.rotations * projection.x.multiplier[0])


def _contrasted(by_class: Array) -> Array:
    return np.diff(by_class, axis=0) if len(by_class) == 2 else by_class


@Attribute
def class_coef(model: Model) -> Array:
    """(G, p) slopes of the log posteriors before calibration, in the units of X after any steps.

    Two classes have one row: the log odds of the second.
    """
    return class_coefficients(reduction_of(model).inner)


@Attribute
def class_intercept(model: Model) -> Array:
    """(G,) `predict` takes the largest of ``X @ coef_.T + intercept_``.

    Two classes have one value, and the second is predicted where the sum is positive.
    """
    fitted = reduction_of(model).inner
    at_the_mean = _contrasted(class_rule(fitted)[1])
    return np.asarray(at_the_mean - class_coefficients(fitted) @ fitted.projection.x_mean)
