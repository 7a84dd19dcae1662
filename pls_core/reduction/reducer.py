"""What a reducer is. Its data set holds, as y, the (n, q) responses that guide the components."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..core.dataset import Dataset
from ..core.plans import Plan
from ..linalg.arrays import Array
from ..linalg.moments import Moments
from ..linalg.standardise import Scale
from .engine.batches import Batch, ProjectedBatch
from .projection import Projection, Reduction


@dataclass(frozen=True)
class Reducer:
    """A new one writes `fit`. Overriding `batches` only makes it faster."""

    supervised: ClassVar[bool] = True  # its components depend on y
    counts_responses: ClassVar[bool] = False  # even a constant response changes them
    missing: ClassVar[str] = "error"
    scale: Scale

    def fit(self, data: Dataset, most: int) -> Reduction:
        """With the training scores if they came for nothing."""
        raise NotImplementedError

    def batches(self, data: Dataset, plan: Plan, most: int) -> Iterator[Batch]:
        """Each fit of the plan exactly once."""
        return self.alone(data, plan, np.arange(len(plan)), most)

    def alone(self, data: Dataset, plan: Plan, fits: Array, most: int) -> Iterator[Batch]:
        for fit in fits:
            projection = self.fit(plan.training(data, fit), most).projection
            yield ProjectedBatch(np.array([fit]), [projection], data.X, most)

    def from_moments(self, moments: Moments, p: int, most: int) -> Projection:
        """Optional, for streams. The first p columns of the moments are X."""
        raise NotImplementedError


@dataclass(frozen=True)
class Around(Reducer):
    """A reducer built round another, whose traits it passes on."""

    inner: Reducer

    @property
    def supervised(self) -> bool:  # type: ignore[override]
        return self.inner.supervised

    @property
    def counts_responses(self) -> bool:  # type: ignore[override]
        return self.inner.counts_responses

    @property
    def missing(self) -> str:  # type: ignore[override]
        return self.inner.missing
