"""Discriminant analysis on principal components."""

from collections.abc import Sequence
from typing import Any

from ..preprocessing.steps import Step
from .gaussian import Gaussian
from .reduced import ReducedClassifier


class PCADA(ReducedClassifier):
    """PCA, then a discriminant on the scores. The arguments are those of `PLSDA`."""

    def __init__(
        self,
        n_components: int | str = "auto",
        classifier: Gaussian[Any] | None = None,
        scale: bool = True,
        *,
        steps: Sequence[Step] | None = None,
        missing: str = "error",
    ) -> None:
        self.n_components = n_components
        self.classifier = classifier
        self.scale = scale
        self.steps = steps
        self.missing = missing
