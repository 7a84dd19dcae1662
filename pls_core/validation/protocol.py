"""What validation needs from a model."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias, TypeVar

from ..estimator.dataset import Dataset
from ..estimator.tables import Names
from ..linalg.arrays import Array, Source
from .folds import Folds

T = TypeVar("T")
Tick: TypeAlias = Callable[[int], None]  # told how many more fits are done


def ignore(done: int) -> None:
    """A Tick for when nobody is watching."""


@dataclass(frozen=True)
class HeldOut:
    """Predictions for each of C component counts, in the M slots of some folds."""

    values: Array  # (C, M, q) responses, or (C, M, G) log posteriors
    reached: Array | None = None  # (fits,) the components that each fit found or chose
    asked: int | None = None  # the number asked for, if entry k - 1 is for k components
    codes: Array | None = None  # (C, M) classes, from a model whose values do not decide them


class Validatable(Protocol):
    def _dataset(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None
    ) -> Dataset: ...

    def _guarded(self, X: Source, names: Names, work: Callable[..., T], *arguments: Any) -> T: ...

    def _held_out(self, data: Dataset, folds: Folds, tick: Tick) -> HeldOut: ...
