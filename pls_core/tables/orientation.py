"""Whether the samples lie in rows or in columns, and turning the table if in columns."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from ..core.names import quoted
from ..linalg.arrays import Array
from . import headings
from .frame import Frame, objects, parsed
from .header import Row, extent, padded
from .identifiers import counts_rows
from .joining import best_key
from .notation import is_number
from .options import Options, matches

_CLASSES = re.compile(r"(group|class|label|condition|treatment|type|phenotype)(e?s)?", re.I)
_SAMPLE_NAME = re.compile(r"\d|^$|blank|qc|pool|control|ctrl|ref|st(andar)?d|sample", re.I)
_FEWEST_TO_COMPARE = 10
_SOME = 300  # rows or columns that are enough to judge by


def with_names_first(frame: Frame) -> Frame:
    """A last column of metabolites or genes goes to the front, where the rest looks for names."""
    last = len(frame.names) - 1
    if not headings.FEATURE.search(frame.names[last]) or frame.is_numeric(last):
        return frame
    if not all(map(frame.is_numeric, range(last))):
        return frame
    names, *labels = ([row[last], *row[:last]] for row in (frame.names, *frame.labels))
    spelt = {(column + 1) % len(names): cells for column, cells in frame.spelt.items()}
    numbers = np.roll(frame.numbers, 1, axis=1)
    return replace(frame, names=names, numbers=numbers, spelt=spelt, labels=labels)


def has_samples_in_columns(frame: Frame, options: Options, metadata: Frame | None) -> bool:
    """The first kind of evidence that is present decides."""
    if options.samples:
        return options.samples == "columns"
    key = _key_column(frame)
    corner, across = frame.names[key], frame.names[key + 1 :]
    down = frame.rows(slice(10 * _SOME)).texts(key)
    labels = _label_rows(frame)
    if any(name in labels for name in options.targets):
        return True
    if any(name in frame.names for name in (*options.targets, options.ids) if name):
        return False
    if options.keep and options.keep.issubset(frame.names):
        return False
    if any(name in down for name in options.targets):
        return True
    blocks = headings.axis_blocks(dict(enumerate(across)))
    axis_across = any(headings.is_sure_axis([across[c] for c in block]) for block in blocks)
    positions = [cell for cell in down if re.search(r"\d", cell)]
    axis_down = 2 * len(positions) > len(down) and headings.is_sure_axis(positions)
    if _heads_positions(corner, across) and (axis_down or all(map(is_number, down))):
        return True
    if metadata is not None:
        by_row, by_column = (best_key(names, metadata)[1] for names in (down, across))
        if max(by_row, by_column) > 2 * min(by_row, by_column) and not axis_across:
            return by_column > by_row
    names_rows = headings.SUBJECT.search(corner) or headings.IDENTIFIER.search(corner)
    if axis_across and (not axis_down or names_rows or _steps_by_one(positions)):
        return False
    if axis_down and not names_rows and (not axis_across or _steps_by_one(across)):
        # Under another name it may be a setting of each sample, such as a temperature or a time.
        neutral = corner.lower() == "x" or not (corner or _steps_by_one(positions))
        long = corner and len(positions) >= _SOME and not headings.BOOKKEEPING.search(corner)
        if neutral or long or not any(across):
            return True
    elif not axis_down or names_rows:
        if any(_CLASSES.fullmatch(name) for name in labels):
            return True
        if (found := _by_names(frame, key)) is not None:
            return found
    raise ValueError(
        f"the samples could be the rows ({quoted(down, 2)}) or the columns ({quoted(across, 2)}); "
        'pass samples="rows" or samples="columns"'
    )


def _heads_positions(corner: str, across: list[str]) -> bool:
    """Such as "Wavelength". It may instead speak of the numbers beside it, if they are an axis."""
    if not headings.POSITION.search(corner) or headings.SUBJECT.search(corner):
        return False
    return not headings.is_sure_axis(across) and not headings.is_sure_axis([corner, *across[:9]])


def _by_names(frame: Frame, key: int) -> bool | None:
    corner, across = frame.names[key], frame.names[key + 1 :]
    numeric = [c for c in range(key + 1, len(frame.names))[:_SOME] if frame.is_numeric(c)]
    sample_like = sum(bool(headings.SAMPLE_LIKE.match(frame.names[c])) for c in numeric)
    measured = frame.is_numeric(key) and (frame.numbers[:, key] % 1 > 0).any()
    if any(map(headings.QUANTITY.search, across)):
        return True
    if headings.FEATURE.search(corner) and not frame.is_numeric(key):
        return True
    if measured or not any(frame.names):
        return False
    # Variables differ in level far more than samples do.
    by_row, by_column = _spreads(frame.numbers[:_SOME, numeric])
    if 2 * sample_like > len(numeric):  # or sensors, which are called S1, S2, … too
        return True if by_row > 3 * by_column else None
    if by_row > 3 * by_column and min(len(frame), len(numeric)) > 3:
        return False if headings.SUBJECT.search(corner) and len(numeric) > len(frame) else None
    known = headings.SUBJECT.search(corner) or headings.IDENTIFIER.search(corner)
    has_labels = len(numeric) < min(len(across), _SOME)
    if known or not corner or has_labels or frame.is_numeric(key) or by_column > 3 * by_row:
        return False
    return None


def _spreads(numbers: Array) -> tuple[float, float]:
    """Of the levels of the rows, and of the columns."""
    known = np.isfinite(numbers) & (numbers != 0)
    if not known.any():
        return 0.0, 0.0
    sizes = np.log(np.abs(np.where(known, numbers, np.nan)))[known.any(1)][:, known.any(0)]
    return float(np.nanmedian(sizes, axis=1).std()), float(np.nanmedian(sizes, axis=0).std())


def _steps_by_one(names: list[str]) -> bool:
    whole = [int(name) for name in names if name.isdecimal()]
    return 2 * len(whole) > max(len(names), 2) and np.median(np.abs(np.diff(whole))) == 1


def _key_column(frame: Frame) -> int:
    """The first, unless it is an index that stands before the real names."""
    if len(frame.names) > 2 and not frame.names[0] and any(frame.names):
        if frame.is_empty(0) or counts_rows(frame.numbers[:, 0]):
            return int(
                frame.is_empty(0)
                or not frame.is_numeric(1)
                or bool(headings.POSITION.fullmatch(frame.names[1].partition(" ")[0]))
            )
    return 0


def _label_rows(frame: Frame) -> dict[str, Row]:
    """Rows around the header with a cell for each column. "key: value" cells name their row."""
    width = len(frame.names)
    above = [padded(row, width) for row in frame.titles if extent(row) == width > 2]
    names, rows = [], []
    for row in (*above, *frame.labels):
        name = next(filter(None, row), "") if row[0] or not any(frame.names) else "label"
        keys = {cell.partition(": ")[0] if ": " in cell else None for cell in row[1:] if cell}
        if len(keys) == 1 and (shared := keys.pop()):
            name, row = shared, [cell.partition(": ")[2] for cell in row]
        names.append(name)
        rows.append(row)
    return dict(zip(headings.distinct(names), rows))


def turned(frame: Frame, options: Options) -> Frame:
    """With a row for each sample: its name, its labels, and then its measurements."""
    key = _key_column(frame)
    names, labels = list(frame.names), _label_rows(frame)
    columns = _sample_columns(frame, key, options)
    if not columns:
        raise ValueError('no column holds a sample\'s measurements; try samples="rows"')
    passed = sorted(set(range(key + 1, len(names))) - set(columns))
    if Counter(names)[names[key]] == len(columns) > 1 and frame.titles:
        above = padded(frame.titles[-1], len(names))  # pairs of columns are named above
        names = [above[c] or above[c - 1] or name for c, name in enumerate(names)]
    leading = {name: [row[c] for c in columns] for name, row in labels.items()}
    if any(names[c] for c in columns):
        leading = {"sample": [headings.QUANTITY.sub("", names[c]) for c in columns], **leading}
    numbers = np.empty((len(columns), len(leading) + len(frame)))
    spelt = {place: objects(cells) for place, cells in enumerate(leading.values())}
    for place, cells in enumerate(leading.values()):
        numbers[:, place] = parsed(cells, frame.notation)
    for start in range(0, len(frame), _SOME):  # a band at a time, so that it is not copied twice
        band = frame.numbers[start : start + _SOME, columns].T
        numbers[:, len(leading) + start :][:, : band.shape[1]] = band
    for sample, column in enumerate(columns):
        for row, word in frame.words(column).items():
            spelt.setdefault(len(leading) + row, objects([None] * len(columns)))[sample] = word
    notes = ["The samples are in columns."]
    if len(ends := leading.get("sample", [])) > 1:
        notes.append(f'Taken as samples: {quoted(ends[:-1], 8)}, and last "{ends[-1]}".')
    if passed:
        unused = headings.distinct(frame.names)
        notes.append(f"These columns are not samples: {quoted([unused[c] for c in passed], 20)}.")
    result = Frame([*leading, *frame.texts(key)], numbers, spelt, frame.notation)
    return replace(result, notes=(*frame.notes, *notes), described=len(leading))


def _sample_columns(frame: Frame, key: int, options: Options) -> list[int]:
    names = frame.names
    columns = [c for c in range(key + 1, len(names)) if not matches(names[c], options.exclude)]
    kinds = Counter(found[0] for c in columns if (found := headings.QUANTITY.search(names[c])))
    if len(kinds) > 1:
        raise ValueError(
            f"each sample has several quantities, {quoted([kind.strip() for kind in kinds])}; "
            f'leave one, such as with exclude="*{list(kinds)[-1].strip()}*"'
        )
    if kinds:
        return [c for c in columns if headings.QUANTITY.search(names[c])]
    positions, kept = frame.numbers[:, key], []
    for column in columns:
        name, numbers = names[column], frame.numbers[:, column]
        if numbers[0] == positions[0] and np.array_equal(numbers, positions):
            continue  # each spectrum has its own copy of the axis
        if name and name == names[key]:
            raise ValueError(f'its "{name}" columns differ; export all the spectra on one axis')
        # Annotations stand before the samples, or have names without a sample's number.
        annotates = headings.ANNOTATION.search(name) and not re.search(r"\d", name)
        if annotates or headings.SUMMARY.fullmatch(name) or frame.is_empty(column):
            continue
        if frame.is_numeric(column):
            kept.append(column)
    return _without_unlike(frame, kept)


def _without_unlike(frame: Frame, columns: list[int]) -> list[int]:
    """Less any at either end that is neither named as the samples are, nor has values like them."""
    numbered = [c for c in columns if _SAMPLE_NAME.search(frame.names[c])]
    if len(numbered) < max(3, len(columns) / 2) or len(frame) < _FEWEST_TO_COMPARE:
        return columns
    rows = frame.numbers[:: -(-len(frame) // _SOME)]
    rows = np.nan_to_num(rows, posinf=0, neginf=0)
    samples = rows[:, numbered[:_SOME]].T
    profile = np.median(samples, axis=0)
    agree = np.median([_agreement(sample, profile) for sample in samples]) > 0.7

    def is_unlike(values: Array) -> bool:
        counted = not (values % 1).any() and (samples % 1).any(axis=1).all()
        beyond = not samples.min() <= np.median(values) <= samples.max()
        return bool(counted or beyond or (agree and _agreement(values, profile) < 0.3))

    return [c for c in columns if numbered[0] <= c <= numbered[-1] or not is_unlike(rows[:, c])]


def _agreement(first: Array, second: Array) -> float:
    """The correlation of their ranks."""
    ranks = (np.searchsorted(np.sort(values), values) for values in (first, second))
    a, b = (rank - rank.mean() for rank in ranks)
    return float(a @ b / (np.sqrt((a @ a) * (b @ b)) or 1))
