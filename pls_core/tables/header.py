"""Finding, in the first rows of a file, the header and the start of the measurements."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from ..linalg.arrays import Array
from . import headings
from .notation import EMPTY, is_number, is_word

Row = list[str]

_ENDS = 40  # this many cells at each end of a wide row show what kind of row it is
_REMARK = re.compile(r"[#!].*|.*[:=]")


@dataclass(frozen=True)
class Layout:
    """`header` has a cell for each column, all blank if the file has none."""

    titles: list[Row]
    header: Row
    labels: list[Row]  # rows of text under the header: classes, units or types
    start: int  # the first row of measurements


def ends(row: Row) -> Row:
    return row if len(row) <= 2 * _ENDS else row[:_ENDS] + row[-_ENDS:]


def extent(row: Row) -> int:
    """Its length without the blanks at the end."""
    length = len(row)
    while length and not row[length - 1]:
        length -= 1
    return length


def filled(row: Row) -> int:
    return len(row) - row.count("")


def find_layout(rows: list[Row], targets: tuple[str, ...], labelled: bool) -> Layout:
    """`labelled` is false for metadata, where a row of text is a sample like any other."""
    if not any(map(any, rows)):
        raise ValueError("it is empty; export the table again")
    run = _longest_run(rows)
    spans = [extent(rows[place]) for place in run] or [extent(row) for row in rows]
    width = max(Counter(spans).items(), key=lambda pair: pair[0] * pair[1])[0]
    naming = [] if labelled else [i for i, row in enumerate(rows) if set(targets) & set(row)]
    at: int | None
    if naming and extent(rows[naming[0]]) >= width - 1:
        at = naming[0]
    elif run:
        at = _header_above(rows, run, width)
    else:
        at = next(
            place
            for place, row in enumerate(rows)
            if extent(row) >= max(width - 1, 2) or extent(row) == width
        )
    if at is None:
        return Layout(rows[: run[0]], [""] * max(spans), [], run[0])
    body = [rows[place] for place in run if place > at] or rows[at + 1 :]
    header, start = _aligned(rows[at], body, width), at + 1
    if run and at and at == run[0] and filled(rows[at - 1]) > 1:
        # An axis on a row of its own leaves the other columns to be named above it.
        header = [name or above for name, above in zip(header, padded(rows[at - 1], len(header)))]
    numeric = _numeric_columns(body)
    while numeric and start < len(rows) - 1 and _is_label_row(rows[start], numeric, labelled):
        start += 1
    labels = [padded(row, len(header)) for row in rows[at + 1 : start] if any(row)]
    return Layout(rows[:at], header, labels, start)


def padded(row: Row, width: int) -> Row:
    return row[:width] + [""] * (width - len(row))


def _longest_run(rows: list[Row]) -> list[int]:
    """The places of the rows in the largest stretch of numbers. Gaps in it do not end it."""
    counts = np.array([sum(map(is_number, ends(row))) for row in rows])
    if not counts.any():
        return []
    usual = np.median(np.repeat(counts, counts))
    measured = 2 * counts > usual
    speaking = [i for i, row in enumerate(rows) if measured[i] or any(map(is_word, ends(row)[1:]))]
    runs = [list(run) for kind, run in groupby(speaking, measured.__getitem__) if kind]
    best = max(runs, key=lambda run: counts[run].sum())
    # A lone number among rows of text is a date or a count in a title.
    return best if usual > 1 or len(best) > 1 or len(speaking) <= 4 else []


def _numeric_columns(body: list[Row]) -> list[int]:
    body = body[:20]
    width = max(map(len, body), default=0)
    places = sorted({*range(min(width, _ENDS)), *range(max(width - _ENDS, 0), width)})
    columns = {c: [row[c] for row in body if c < len(row)] for c in places}
    return [
        c for c, cells in columns.items() if sum(map(is_number, cells)) > sum(map(is_word, cells))
    ]


def _header_above(rows: list[Row], run: list[int], width: int) -> int | None:
    first, body = rows[run[0]], [rows[place] for place in run[1:]]
    numeric = _numeric_columns(body or [first])
    worded = [
        place
        for place, row in enumerate(rows[: run[0]])
        if extent(row) >= width - 1
        and (2 * filled(row) > width or (not row[0] and filled(row) == width - 1))
        and (_names_numbers(row, numeric) or _is_axis_row(row, body))
    ]
    down = headings.is_sure_axis([row[0] for row in body])
    if body and _is_axis_row(first, body) and not (worded and down):
        return run[0]
    if body and not worded and _heads_numbers(first, body, numeric):
        return run[0]
    if not worded:
        return None
    # Names differ from column to column, as classes and units do not.
    variety = {place: len(set(padded(rows[place], width))) for place in worded}
    at = max(reversed(worded), key=variety.__getitem__)
    while width > 2 and variety.get(at - 1) == variety[at]:
        if _REMARK.fullmatch(rows[at - 1][0]):
            break
        at -= 1
    return at


def _names_numbers(row: Row, numeric: list[int]) -> bool:
    """Whether it has words above the numbers, but for the corner."""
    above = [row[c] for c in numeric if 0 < c < len(row)] or row
    return any(map(is_word, above)) and sum(map(is_word, above)) >= sum(map(is_number, above))


def _is_axis_row(row: Row, body: list[Row]) -> bool:
    """Whether its numbers only rise or only fall, and are unlike those of the rows below."""
    if not body:
        return False
    places = [c for c, cell in enumerate(row[: 4 * _ENDS]) if c and is_number(cell)]
    values, below = (_values(cells, places) for cells in (row, body[0]))
    steps = np.diff(values)
    if len(steps) < 2 or max(np.mean(steps > 0), np.mean(steps < 0)) < 0.95:
        return False
    if len(steps) < 8 and np.ptp(steps) > 1e-6 * abs(steps[0]):
        return False
    others = np.array([_values(cells, places) for cells in body[:20]])
    others = others[np.isfinite(others)]
    if not others.size:
        return True
    outside = (values < others.min() - np.ptp(others)) | (values > others.max() + np.ptp(others))
    even = np.mean(np.isclose(steps, np.median(steps), rtol=0.2)) > 0.9
    ragged = max(np.mean(np.diff(below) > 0), np.mean(np.diff(below) < 0)) < 0.95
    return bool(
        outside.mean() > 0.5 and (even or len(body) > 1) or (even and ragged and len(steps) >= 8)
    )


def _values(row: Row, places: list[int]) -> Array:
    cells = [row[c].replace(",", ".") if c < len(row) else "" for c in places]
    return np.array(
        [float(c) if re.fullmatch(r"-?\d+\.?\d*([eE].?\d+)?", c) else np.nan for c in cells]
    )


def _heads_numbers(row: Row, body: list[Row], numeric: list[int]) -> bool:
    """Whether a first row that is mostly numbers is nevertheless a header."""
    corner = row[0]
    if any(is_word(row[c]) for c in numeric if c < len(row)):
        return True
    if not corner:
        return all(cells[0] for cells in body)
    known = (headings.SUBJECT, headings.IDENTIFIER, headings.FEATURE)
    if not re.search(r"\d", corner) and any(words.search(corner) for words in known):
        return True
    whole = [all(cell.isdigit() for cell in ends(cells)[1:] if cell) for cells in (row, *body[:5])]
    return len(row) > 3 and whole[0] and not any(whole[1:])


def _aligned(header: Row, body: list[Row], width: int) -> Row:
    """R leaves the corner out, so its header is one cell short."""
    if extent(header) == width - 1 and body and header[0]:
        body = [padded(row, width) for row in body if any(row)]
        first = [row[0] for row in body]
        row_names = all(cell.isdigit() or is_word(cell) for cell in first)
        second_is_text = any(is_word(row[1]) for row in body)
        names_them = headings.SUBJECT.search(header[0]) or headings.IDENTIFIER.search(header[0])
        in_place = names_them and not second_is_text and not all(r[1].isdigit() for r in body)
        if row_names and len(set(first)) == len(first) and not in_place:
            header = ["", *header]
    return padded(header, max(width, extent(header)))


def _is_label_row(row: Row, numeric: list[int], labelled: bool) -> bool:
    cells = [row[c] for c in numeric if c < len(row) and row[c].lower() not in EMPTY]
    if not any(row):
        return True
    if any(map(is_number, cells)) or not any(map(is_word, cells)):
        return False
    return labelled or not row[0] or row[0].lower().startswith(("unit", "#", "["))
