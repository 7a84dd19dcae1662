"""Named columns of cells, before any has a role."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..linalg.arrays import Array
from .header import Row
from .notation import EMPTY, Notation, is_censored


@dataclass(frozen=True)
class Frame:
    """A cell of text is NaN in `numbers`, and has its spelling in `spelt`.

    `spelt` holds (n,) objects for only those columns that need it, with None where the number says
    all. It keeps numbers too where they may be names, as 007 is.
    """

    names: list[str]
    numbers: Array
    spelt: dict[int, Array] = field(default_factory=dict)
    notation: Notation = Notation()
    titles: list[Row] = field(default_factory=list)
    labels: list[Row] = field(default_factory=list)
    notes: tuple[str, ...] = ()
    described: int | None = None  # once turned, the leading columns that came from label rows

    def __len__(self) -> int:
        return len(self.numbers)

    def noting(self, *notes: str) -> "Frame":
        return replace(self, notes=(*self.notes, *notes))

    def rows(self, kept: Array | slice) -> "Frame":
        spelt = {place: cells[kept] for place, cells in self.spelt.items()}
        return replace(self, numbers=self.numbers[kept], spelt=spelt)

    def texts(self, column: int) -> list[str]:
        """Each cell of a column as text."""
        spelt: list[Any] = (
            self.spelt[column].tolist() if column in self.spelt else [None] * len(self)
        )
        if None not in spelt:
            return spelt
        numbers = self.numbers[:, column].tolist()
        return [as_text(n) if cell is None else cell for cell, n in zip(spelt, numbers)]

    def row(self, place: int) -> Row:
        cells = [as_text(number) for number in self.numbers[place].tolist()]
        for column, spelt in self.spelt.items():
            cells[column] = cells[column] if spelt[place] is None else spelt[place]
        return cells

    def words(self, column: int, most: int | None = None) -> dict[int, str]:
        """By row, the cells of a column that are neither numbers nor missing."""
        if column not in self.spelt:
            return {}
        rows = np.flatnonzero(np.isnan(self.numbers[:most, column]))
        cells = zip(rows.tolist(), self.spelt[column][rows])
        return {row: cell for row, cell in cells if cell and self.notation.number(cell) is None}

    def is_numeric(self, column: int) -> bool:
        """Whether a column is meant to hold numbers, though some cells may not."""
        if column not in self.spelt:
            return True
        most = 5000
        words = sum(not is_censored(cell) for cell in self.words(column, most).values())
        return bool(words <= np.count_nonzero(~np.isnan(self.numbers[:most, column])))

    def is_empty(self, column: int) -> bool:
        numbers = self.numbers[:, column]
        blank = np.isnan(numbers[0]) and np.isnan(numbers).all()
        return bool(blank and not (self.words(column, 1) or self.words(column)))

    def values(self, column: int) -> Array:
        """Floats if it has only numbers; otherwise objects, with None for an empty cell."""
        if not (self.words(column, 1) or self.words(column)):
            return self.numbers[:, column].copy()
        cells, missing = self.texts(column), self.notation.missing
        return objects([None if c.lower() in EMPTY or c in missing else c for c in cells])


def as_text(number: float) -> str:
    return "" if number != number else f"{number:.15g}"


def objects(cells: Sequence[object]) -> Array:
    return np.array(cells, dtype=object)


def parsed(cells: Sequence[str], notation: Notation) -> Array:
    return np.array(list(map(notation.number, cells)), dtype=float)  # None becomes NaN
