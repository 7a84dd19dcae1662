"""Partial least squares discriminant analysis."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..estimator.dataset import Dataset
from ..estimator.parameters import require_choice
from ..linalg.arrays import Array
from ..preprocessing.steps import Step
from ..reduction.importance import selectivity_ratio
from ..reduction.partial import PartialLeastSquares
from ..validation.folds import Draws, Folds
from .coding import CODINGS, class_responses
from .gaussian import Gaussian
from .lda import LDA
from .reduced import Classification, ReducedClassifier


class PLSDA(ReducedClassifier, PartialLeastSquares[Classification]):
    """PLS on the class labels, then a discriminant on the scores. Probabilities are calibrated.

    classifier
        `LDA` or `QDA`. None means ``LDA(target="identity")``.
    coding
        "one-hot", or "baek" for the paper's coding, which depends on the class that sorts last.
    n_components, algorithm, scale, keep, steps, missing
        As for `PLS`.
    """

    def __init__(
        self,
        n_components: int | str = "auto",
        classifier: Gaussian[Any] | None = None,
        algorithm: str = "nipals",
        scale: bool = True,
        coding: str = "one-hot",
        *,
        keep: int | None = None,
        steps: Sequence[Step] | None = None,
        missing: str = "error",
    ) -> None:
        self.n_components = n_components
        self.classifier = classifier
        self.algorithm = algorithm
        self.scale = scale
        self.coding = coding
        self.keep = keep
        self.steps = steps
        self.missing = missing

    def _check_parameters(self) -> None:
        super()._check_parameters()
        require_choice("coding", self.coding, CODINGS)

    def _responses(self, data: Dataset) -> Array:
        return class_responses(data.codes, data.row_weights, self.coding)

    @property
    def _depends_on_classes_present(self) -> bool:
        return self.coding == "baek" or self.keep is not None

    def _needs_refit(self, data: Dataset, plan: Folds | Draws) -> Array:
        if not self._depends_on_classes_present or data.n_classes <= 2:
            return super()._needs_refit(data, plan)
        return np.array(
            [
                not np.bincount(data.codes, plan.weights(fit, data.weights)[0]).all()
                for fit in np.arange(len(plan))[:, None]
            ],
            dtype=bool,
        )

    def _shuffles_in_batches(self, data: Dataset) -> bool:
        return (
            super()._shuffles_in_batches(data)
            and isinstance(self._classifier, LDA)
            and (data.n_classes <= 2 or not self._depends_on_classes_present)
        )

    @property
    def selectivity_ratio_(self) -> Array:
        """(p,) with two classes, else a row for each column of the coding."""
        ratios = selectivity_ratio(self._projection)
        return ratios.reshape(-1) if len(ratios) == 1 else ratios
