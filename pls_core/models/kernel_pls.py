"""Kernel partial least squares regression."""

from dataclasses import KW_ONLY, dataclass, replace
from numbers import Real
from typing import Literal

import numpy as np

from ..core.learner import Learner
from ..core.parameters import as_scale, is_auto, require, require_choice
from ..learners.kernelised import Kernelised
from ..learners.least_squares import LeastSquares
from ..learners.preprocessed import Preprocessed
from ..learners.reduced import Reduced
from ..learners.tuned import Tuned
from ..preprocessing.steps import as_steps
from ..reduction.kernel_pls import KernelPls
from . import parts
from .pls import PLS
from .roles import Regressor


@dataclass(eq=False, repr=False)
class KernelPLS(Regressor):
    """PLS for a curved response: the products z'z of standardised rows become exp(-γ ‖z - z'‖²).

    It keeps its training rows. Unlike `AutoPLS`, it needs memory for n² numbers, and far from those
    rows it predicts a constant.

    Arguments
    ---------
    kernel
        "rbf", or "linear", which is `PLS`.
    gamma
        γ, as in scikit-learn. "auto" chooses among four widths by cross-validation inside `fit`.
    n_components, scale, steps
        As for `PLS`.

    Attributes
    ----------
    n_components_, n_features_in_, feature_names_in_
        As for `PLS`.

    Example
    -------
    >>> import numpy as np
    >>> from pls_core import KernelPLS
    >>> X = np.linspace(-2, 2, 30)[:, None]
    >>> KernelPLS().fit(X, X[:, 0] ** 2).predict([[-1.5], [1.0]]).round(2)
    array([2.25, 1.  ])
    """

    n_components: parts.Count = "auto"
    kernel: Literal["rbf", "linear"] = "rbf"
    gamma: float | Literal["auto"] = "auto"
    scale: parts.Scaled = True
    _: KW_ONLY
    steps: parts.Steps = None

    def learner(self) -> Learner:
        require_choice("kernel", self.kernel, ("rbf", "linear"))
        gamma = None if is_auto(self.gamma) else self.gamma
        usable = gamma is None or isinstance(gamma, Real) and 0 < float(gamma) < np.inf
        require(usable, "gamma", gamma, '"auto" or a positive number')
        linear = PLS(self.n_components, scale=self.scale, steps=self.steps).learner()
        if self.kernel == "linear":
            return linear
        scale = as_scale(self.scale)
        reduced = Reduced(KernelPls(replace(scale, x=0)), LeastSquares())
        inner = replace(reduced, n_components=linear.asked) if linear.asked else Tuned(reduced)
        kernelised = Kernelised(inner, scale.x, gamma and float(gamma), Tuned(reduced))
        return Preprocessed(kernelised, as_steps(self.steps))

    @property
    def n_components_(self) -> int:
        return self.snapshot.fitted.n_components or 0

    def summary(self) -> str:
        """One line."""
        sizes = f"{self.n_features_in_} variables, {self.n_components_} components"
        return f"{self.snapshot.settings!r}: {sizes}"
