"""Parsing the rows under the header, and leaving out those that are no part of the table."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

import numpy as np

from ..core.names import quoted
from ..linalg.arrays import Array
from . import headings, limits
from .frame import Frame, objects
from .header import Layout, Row, ends, extent, filled, padded
from .notation import Notation, is_number, is_word, notation_of
from .options import Options

Part = tuple[Array, dict[int, Array]]  # the `numbers` and `spelt` of some rows of a frame

_EVIDENCE = 8000  # cells that are searched for the decimal mark


@dataclass(frozen=True)
class Body:
    layout: Layout
    notation: Notation
    textual: list[int]  # the columns whose spelling is always kept

    @classmethod
    def of(cls, layout: Layout, rows: list[Row], options: Options, commas_likely: bool) -> "Body":
        """From the first rows of measurements."""
        width = len(layout.header)
        cells = [cell for row in rows[: _EVIDENCE // min(width, 80)] for cell in ends(row)]
        notation = notation_of(cells, options.decimal, options.missing_values, commas_likely)
        columns = zip(layout.header, *(padded(row, width) for row in rows[:3]))
        textual = [
            place
            for place, (name, *first) in enumerate(columns)
            if not place
            or name == options.ids
            or (place < 20 and (headings.SUBJECT.search(name) or headings.IDENTIFIER.search(name)))
            or all(cell[:1].isalpha() or (place < 80 and is_word(cell)) for cell in first)
        ]
        return cls(layout, notation, textual or [0])

    @cached_property
    def runs(self) -> list[tuple[bool, range]]:
        """The stretches of neighbouring columns, and whether each is of text."""
        columns = groupby(range(len(self.layout.header)), set(self.textual).__contains__)
        stretches = ((is_text, list(run)) for is_text, run in columns)
        return [(is_text, range(run[0], run[-1] + 1)) for is_text, run in stretches]

    def parse(self, rows: Iterable[Row]) -> Part:
        """Cell by cell. `delimited` has a faster way for ordinary lines."""
        header, number = self.layout.header, self.notation.number
        rows = [row for row in rows if any(row) and row[: extent(row)] != header[1:]]
        limits.require_within(len(rows) * len(header), limits.CELLS, "cells")
        numbers = np.empty((len(rows), len(header)))
        spelt = {column: np.full(len(rows), "", dtype=object) for column in self.textual}
        for place, row in enumerate(rows):
            self._require_fit(row)
            row = padded(row, len(header))
            values = list(map(number, row))
            numbers[place] = values
            words = [c for c, value in enumerate(values) if value is None] if None in values else []
            for column in (*self.textual, *words):
                if column not in spelt:
                    spelt[column] = objects([None] * len(rows))
                spelt[column][place] = row[column]
        return numbers, spelt

    def frame(self, parts: list[Part]) -> Frame:
        """It empties `parts`, so that their memory is free for what follows."""
        numbers = np.concatenate([part[0] for part in parts])
        spelt = {
            column: np.concatenate([cells.get(column, np.full(len(n), None)) for n, cells in parts])
            for column in {column for _, cells in parts for column in cells}
        }
        parts.clear()
        layout = self.layout
        frame = Frame(layout.header, numbers, spelt, self.notation, layout.titles, layout.labels)
        if not len(frame):
            raise ValueError("it has a header but no rows; export the whole table")
        return _without_repeated_headers(frame)

    def _require_fit(self, row: Row) -> None:
        width = len(self.layout.header)
        if any(map(is_number, row[width:])):
            raise ValueError(
                f'the row that starts with "{row[0][:40]}" has {extent(row)} cells, but the table '
                f"has {width} columns; put quotes around a cell that holds the delimiter, or "
                "remove what lies beside the table"
            )
        if width < 2 * len(row) < 2 * width and sum(map(is_number, ends(row))) > 2:
            if all(map(is_number, self.layout.header[len(row) - 1 :])):
                raise ValueError(
                    f'the row that starts with "{row[0][:40]}" has only {len(row)} of {width} '
                    "cells, as if it were cut short; complete it or remove it"
                )


def without_margins(frame: Frame) -> Frame:
    """Without totals and footers at the end, and remarks between the rows."""
    stop = len(frame)
    while stop > 1 and len(frame.names) > 1 and _is_footer(frame, stop - 1):
        stop -= 1
    kept = np.arange(len(frame)) < stop
    if len(frame.names) > 2:
        no_number_at_ends = np.isnan(frame.numbers[:stop, [0, 1, -1]]).all(axis=1)
        for place in np.flatnonzero(no_number_at_ends).tolist():
            if np.isnan(frame.numbers[place]).all():
                kept[place] = filled(frame.row(place)) > 1
    if kept.all() or not kept.any():
        return frame
    passed = [next(filter(None, frame.row(p)), "")[:40] for p in np.flatnonzero(~kept).tolist()]
    note = f"Passed over as totals, remarks or rows with no measurement: {quoted(passed)}."
    return frame.rows(slice(stop) if kept[:stop].all() else kept).noting(note)


def _is_footer(frame: Frame, place: int) -> bool:
    row, numbers = frame.row(place), frame.numbers
    if headings.SUMMARY.fullmatch(next(filter(None, row), "")):
        return True
    count, usual = (np.count_nonzero(~np.isnan(numbers[at])) for at in (place, 0))
    if not row[0] and place > 2 and count:
        known = ~np.isnan(numbers[place])
        return bool(np.allclose(numbers[:place].sum(axis=0)[known], numbers[place, known], 1e-4))
    if not count:
        return filled(row) <= 1 or (int(usual) > 1 and any(map(is_word, row[1:])))
    return bool(is_word(row[0]) and extent(row) <= 2 and usual > 3)


def _without_repeated_headers(frame: Frame) -> Frame:
    """Files that were pasted together repeat their header and its labels."""
    kept = np.ones(len(frame), dtype=bool)
    for header in filter(any, (frame.names, *frame.labels)):
        numbers = np.array(list(map(frame.notation.number, header)), dtype=float)
        for place in np.flatnonzero(frame.spelt[0] == header[0]).tolist():
            if np.array_equal(frame.numbers[place], numbers, equal_nan=True):
                cells = zip(frame.row(place), header, numbers)
                kept[place] = any(cell != name for cell, name, n in cells if n != n and name)
    if kept.all():
        return frame
    frame = frame.rows(kept).noting("Repeats of the header were passed over.")
    spelt = {c: cells for c, cells in frame.spelt.items() if not c or any(cells)}
    return replace(frame, spelt=spelt)
