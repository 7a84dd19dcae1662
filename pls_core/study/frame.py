"""Numbers under column names, for models to read as they would a data frame."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..linalg.arrays import Array


@dataclass(frozen=True, eq=False)
class _Cells:
    cells: Array

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.cells.shape)

    def __len__(self) -> int:
        return len(self.cells)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.cells, dtype) if copy else np.asarray(self.cells, dtype)


@dataclass(frozen=True, eq=False)
class Series(_Cells):
    name: str


@dataclass(frozen=True, eq=False)
class Frame(_Cells):
    columns: tuple[str, ...]

    def rows(self, kept: Array) -> "Frame":
        return self if kept.all() else Frame(self.cells[kept], self.columns)
