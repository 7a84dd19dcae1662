"""A step fitted on its own, as scikit-learn uses a transformer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..core.columns import Columns
from ..core.inputs import as_table, naming_bad_cells
from ..core.output import framed, require_input_features
from ..core.tasks import Classification, Regression, Task
from ..linalg.arrays import Array, Source


@dataclass(frozen=True, eq=False)
class FittedStep:
    name: str
    columns: Columns  # that go in
    count: int  # of the columns that come out
    apply: Callable[[Source], Source]
    gives: Callable[[Columns], Columns]

    def transform(self, X: Any, output: str | None) -> Array:
        table, names = self.columns.aligned(*as_table(X), self.name), self.columns.names
        result: Array = naming_bad_cells(table, names, self.apply, table, nan_allowed=True)
        return framed(result, X, output, self.names_out)

    def names_out(self, names_in: Sequence[str] | None = None) -> list[str]:
        names = self.columns.names or tuple(f"x{j}" for j in range(self.columns.count))
        require_input_features(names_in, self.columns)
        if names_in is not None:
            names = tuple(map(str, names_in))
        after = self.gives(replace(self.columns, names=names))
        if after.names and after.count == self.count:
            return list(after.names)
        return [f"{self.name.lower()}{j}" for j in range(self.count)]


def task_of(y: Any) -> type[Task]:
    """With no model to say what y is, floats and tables are responses and the rest are labels."""
    if y is None:
        return Task
    values = np.asarray(y)
    return Regression if values.dtype.kind == "f" or values.ndim > 1 else Classification
