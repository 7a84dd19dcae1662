"""What is to be predicted. A task owns the encoding of y, its strata and its errors."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from ..linalg.arrays import Array, ratio
from .losses import residuals
from .names import Names, column_order
from .targets import as_labels, as_responses, encode


@dataclass(frozen=True, eq=False)
class Task:
    """With nothing to predict: y is (n, 0)."""

    kind: ClassVar[str | None] = None  # scikit-learn's word for it

    @classmethod
    def of(
        cls, y: Any, n: int, weights: Array | None, unmeasured: bool = False
    ) -> tuple["Task", Array]:
        """The task that the user's y sets, and y encoded."""
        return Task(), np.empty((n, 0))

    @property
    def outputs(self) -> int:
        """How many numbers a model gives for each row."""
        return 0

    def present(self, y: Array, weights: Array) -> int:
        """How many of the outputs these rows can teach."""
        return self.outputs

    def strata(self, y: Array) -> Array | None:
        """(n,) what each fold should hold in equal shares."""
        return None

    def decoded(self, y: Array) -> Array:
        """(…, n) or (…, n, q) as the user gave it."""
        return y

    def predicted(self, values: Array) -> Array:
        """The encoded y that these outputs (…, m, outputs) stand for."""
        return values

    def errors(self, predicted: Array, y: Array) -> Array:
        """(B,) of B sets of m encoded predictions: the RMSE, or the share that is wrong."""
        counts = np.count_nonzero(~np.isnan(y), axis=1)
        means = ratio((residuals(predicted, y) ** 2).sum(axis=1), counts)
        return np.asarray(np.sqrt(means.sum(axis=1) / np.count_nonzero(counts, axis=1)))

    def continued(self, earlier: Any, y: Array) -> tuple["Task", Array]:
        """The task of a stream that had the `earlier` one, and this chunk's y encoded for it."""
        return earlier, y


@dataclass(frozen=True, eq=False)
class Regression(Task):
    """y is (n, q). For the models that allow it, NaN means not measured."""

    kind = "regressor"
    count: int
    names: Names = None
    flat: bool = False  # the user's y was 1-D

    @classmethod
    def of(
        cls, y: Any, n: int, weights: Array | None, unmeasured: bool = False
    ) -> tuple[Task, Array]:
        Y, names, flat = as_responses(y, n, unmeasured)
        return cls(Y.shape[1], names, flat), Y

    @property
    def outputs(self) -> int:
        return self.count

    @property
    def labels(self) -> tuple[str, ...]:
        return self.names or tuple(f"y{j}" for j in range(self.count))

    def decoded(self, y: Array) -> Array:
        return y[..., 0] if self.flat else y

    def continued(self, earlier: "Regression", y: Array) -> tuple[Task, Array]:
        if self.count != earlier.count:
            raise ValueError(
                f"y has {self.count} responses but the model has {earlier.count}; "
                "pass the same responses"
            )
        if self.names and earlier.names and self.names != earlier.names:
            y = y[:, column_order(self.names, earlier.names, "column names of y")]
        return earlier, y


@dataclass(frozen=True, eq=False)
class Classification(Task):
    """y is (n,), each row's place among the sorted classes."""

    kind = "classifier"
    classes: Array

    @classmethod
    def of(
        cls, y: Any, n: int, weights: Array | None, unmeasured: bool = False
    ) -> tuple[Task, Array]:
        classes, codes = encode(as_labels(y, n), weights)
        return cls(classes), codes

    @property
    def outputs(self) -> int:
        return len(self.classes)

    def present(self, y: Array, weights: Array) -> int:
        return int(np.count_nonzero(np.bincount(y, weights)))

    def strata(self, y: Array) -> Array:
        return y

    def decoded(self, y: Array) -> Array:
        return np.asarray(self.classes[y])

    def predicted(self, values: Array) -> Array:
        return np.asarray(values.argmax(axis=-1))

    def errors(self, predicted: Array, y: Array) -> Array:
        return np.asarray((predicted != y).mean(axis=1))

    def continued(self, earlier: "Classification", y: Array) -> tuple[Task, Array]:
        sets = [earlier.classes, self.classes]
        if len({isinstance(labels[0], str) for labels in sets if len(labels)}) > 1:
            raise ValueError("y mixes text and numbers across chunks; make the labels all one kind")
        classes = np.unique(np.concatenate(sets))
        return Classification(classes), np.searchsorted(classes, self.classes)[y]
