"""Columns that name, count or date the samples, and so must never predict anything."""

import re

import numpy as np

from ..linalg.arrays import Array
from . import headings
from .frame import Frame

_DATE = re.compile(r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}|\d{1,2}:\d\d")
_UNNAMED = re.compile(r"|Unnamed: \d+|\.\.\.1|X")  # as pandas and R call a blank corner
# These name a label whatever its values. "Cell number", "NO" or "Clotting time" may be measured.
_LABEL = re.compile(
    r"(.*(?:(?<![a-z])|(?-i:(?<=[a-z])(?=[A-Z]))))?(ids?|names?|(bar)?code|key|sample(id|name)?|"
    r"specimen|patient|subject|animal|file|batch|rep|replicate|run|order|plate|well|fold|split)"
    r"[ _.-]*(no|nr|num|number|index|#)?\W*|#|unnamed.*",
    re.I,
)
_GENE = re.compile(r"I[Dd]\d")
_DATED = re.compile(r"measured|collected|sampled|acquired|analy[sz]ed|received|day|time", re.I)
_SERIAL_DAYS = (32874, 54789)  # 1990 to 2050, as spreadsheets count
_LONGEST_STUDY = 3653  # days
_BY_CHANCE = 8  # fewer whole numbers than this may rise by chance


def counts_rows(numbers: Array) -> bool:
    return bool(numbers[0] in (0, 1) and (np.diff(numbers) == 1).all())


def is_index(frame: Frame, column: int) -> bool:
    return bool(_UNNAMED.fullmatch(frame.names[column])) and counts_rows(frame.numbers[:, column])


def name_column(frame: Frame, targets: tuple[str, ...]) -> int | None:
    """The column that names the samples, if any does."""
    if frame.described is not None:
        return 0 if frame.names[0] == "sample" else None
    width = len(frame.names)
    columns = [
        column
        for column in sorted({*range(min(width, 20)), *frame.spelt})
        if frame.names[column] not in targets
        and not frame.is_empty(column)
        and not is_index(frame, column)
        and not (frame.numbers[:1000, column] % 1 > 0).all()
    ]
    first = frame.rows(slice(1000))
    variety = {c: len(set(first.texts(c))) / len(first) for c in columns[:100]}
    for column in variety:
        if headings.SAMPLE.fullmatch(frame.names[column]) and variety[column] * len(first) > 1:
            return column
    for column in variety:
        name, text = frame.names[column], not frame.is_numeric(column)
        called = headings.SUBJECT.search(name) or headings.IDENTIFIER.search(name)
        if called and (text or _is_label(name, frame.numbers[:, column], column == 0)):
            if column == 0 or variety[column] > 0.5:
                return column
        if column == 0 and _UNNAMED.fullmatch(name) and any(frame.names):
            if text or (variety[0] == 1 and _is_whole(frame.numbers[:, 0])):
                return 0
    for column in variety:
        if not frame.is_numeric(column) and not _DATE.match(first.texts(column)[0]):
            if variety[column] == 1 or (column == 0 and variety[0] > 0.25 and len(first) > 8):
                return column
    return None


def is_bookkeeping(frame: Frame, column: int) -> bool:
    """Whether a column of numbers is an identifier, a counter or a date."""
    name, numbers = frame.names[column], frame.numbers[:, column]
    if headings.DATE.search(name) or headings.SUMMARY.fullmatch(name) and "total" in name.lower():
        return True
    if frame.described is not None:
        return False
    if _is_serial_date(name, numbers):
        return True
    if numbers[0] % 1 > 0 or not _is_whole(numbers):
        return False
    words = (headings.SUBJECT, headings.IDENTIFIER, headings.BOOKKEEPING)
    if name == "#" or any(known.search(name) for known in words):
        if _is_label(name, numbers, column == 0):
            return True
    steps = np.diff(numbers)
    if len(numbers) > 3 and (steps == 1).all():
        return True
    if len(numbers) >= _BY_CHANCE:
        if (np.diff(np.sort(numbers)) == 1).all():
            return True
        if column == 0 and (steps > 0).all() and _is_serial(numbers):
            return True
    year, month, day = numbers // 10**4, numbers // 100 % 100, numbers % 100
    return bool(((year > 1900) & (year < 2100) & (month <= 12) & (day <= 31)).all())


def _is_label(name: str, numbers: Array, first: bool) -> bool:
    """Whether the values bear out a name that suggests an identifier."""
    if not _is_whole(numbers) or _GENE.fullmatch(name):
        return False
    known = numbers[np.isfinite(numbers)]
    values, counts = np.unique(known, return_counts=True)
    if _LABEL.fullmatch(name) or (np.diff(known) >= 0).all():
        return True
    if counts.max() == 1:
        return first or _is_serial(values)
    years = values[0] > 1900 and values[-1] < 2100
    return bool(counts.min() == counts.max() or counts_rows(values) or years)


def _is_serial(rising: Array) -> bool:
    """Whether different numbers were given out in turn: they are close, or start alike."""
    return bool(np.median(np.diff(rising)) <= 2 or 4 * np.ptp(rising) < rising[0])


def _is_serial_date(name: str, numbers: Array) -> bool:
    """Amounts of that size would neither come in order nor repeat."""
    if not _SERIAL_DAYS[0] <= numbers[0] <= _SERIAL_DAYS[1]:
        return False
    known = numbers[np.isfinite(numbers)]
    if np.ptp(known) > _LONGEST_STUDY:
        return False
    patterned = (np.diff(known) >= 0).all() or 2 * len(np.unique(known)) <= len(known)
    return bool(_DATED.search(name) or (patterned and len(known) >= _BY_CHANCE))


def _is_whole(numbers: Array) -> bool:
    known = numbers[np.isfinite(numbers)]
    return bool(known.size and not (known % 1).any())
