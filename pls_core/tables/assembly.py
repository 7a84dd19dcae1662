"""From a frame with a row for each sample, and its metadata, to a `Table`."""

import re
from collections import Counter

import numpy as np

from ..core.axis import axis_of_names
from ..core.names import quoted
from ..linalg.arrays import Array
from . import headings, roles
from .frame import Frame, objects
from .identifiers import is_index, name_column
from .joining import joined
from .options import Options
from .table import Table


def assemble(frame: Frame, metadata: Frame | None, options: Options) -> Table:
    """y has a column for each target."""
    names = _column_names(frame)
    key = _key(frame, names, options)
    counted = map(str, range(1, len(frame) + 1))
    samples = tuple(counted if key is None else frame.texts(key))
    if "" in samples:
        samples = tuple(name or f"row {row + 1}" for row, name in enumerate(samples))
    taken = {c for c, name in enumerate(names) if c == key or name in options.targets}
    columns, notes = roles.predictors(frame, names, taken, options)
    if not columns:
        raise ValueError(
            f"it has no columns of measurements among {quoted(names)}; export it with a row for "
            "each sample, or name them with variables=GLOB"
        )
    left = sorted(set(range(len(names))) - set(columns))
    homes = {names[c]: (frame, c) for c in left if frame.names[c] or not frame.is_empty(c)}
    notes = [*frame.notes, *_summary(frame, names, key, columns, options), *notes]
    if metadata is not None:
        heading = "" if key is None else names[key]
        given = None if key is None else samples
        if (
            key is None
            and is_index(frame, 0)
            and name_column(metadata, options.targets) is not None
        ):
            given = tuple(frame.texts(0))
        metadata = joined(metadata, given, heading, len(frame), options.targets)
        notes += metadata.notes
        _add_columns(homes, metadata, options)
    for column in sorted(set(columns) & set(frame.spelt)):
        roles.require_numbers(frame, column, names[column], samples)
    absent = roles.missing_numbers(options)
    info = {name: home.values(column) for name, (home, column) in homes.items()}
    for values in info.values():
        if values.dtype == float:
            values[np.isin(values, absent)] = np.nan
    if key is not None:
        info[names[key]] = objects(samples)
    for target in options.targets:
        if target not in homes:
            raise ValueError(
                f'it has no column "{target}"; {roles.near_names(target, [*homes, *names])}'
                + ("" if metadata else ". If it is in another file, pass metadata=FILE")
            )
        notes += _checked_target(target, *homes[target], info[target], samples, options)
    # Where X is nearly all of the frame, a view spares a copy of it.
    whole = columns[-1] - columns[0] + 1 == len(columns) > 0.9 * len(names)
    X = frame.numbers[:, columns[0] : columns[-1] + 1] if whole else frame.numbers.take(columns, 1)
    for number in filter(None, absent):  # not zero, which is a real measurement
        X[X == number] = np.nan
    if gaps := np.count_nonzero(np.isnan(X)):
        notes.append(f"Missing cells in X: {gaps}.")
    variables = tuple(names[c] for c in columns)
    axis = axis_of_names(variables)
    y = np.column_stack([info[name] for name in options.targets]) if options.targets else None
    positions = None if axis is None else axis.positions
    named = key is not None
    return Table(X, y, options.targets, samples, named, variables, positions, info, tuple(notes))


def _column_names(frame: Frame) -> list[str]:
    """A position has a decimal point in any notation, so that files can be matched by name."""
    names = [" ".join(name.split()) for name in frame.names]
    return headings.distinct([re.sub(r"^(-?\d+),(\d+(?: .*)?)$", r"\1.\2", n) for n in names])


def _key(frame: Frame, names: list[str], options: Options) -> int | None:
    if options.ids is None:
        return name_column(frame, (*options.targets, *options.keep.intersection(frame.names)))
    if options.ids not in names:
        raise ValueError(
            f'ids="{options.ids}" is no column; {roles.near_names(options.ids, names)}'
        )
    return names.index(options.ids)


def _add_columns(homes: dict[str, tuple[Frame, int]], metadata: Frame, options: Options) -> None:
    for column, name in enumerate(_column_names(metadata)):
        if name in homes and name in options.targets:
            home, place = homes[name]
            if home.is_empty(place):
                del homes[name]
            elif home.texts(place) != metadata.texts(column):
                raise ValueError(f'"{name}" differs between the table and the metadata; rename one')
        if metadata.names[column] or not metadata.is_empty(column):
            homes.setdefault(name, (metadata, column))


def _checked_target(
    name: str, home: Frame, column: int, values: Array, samples: tuple[str, ...], options: Options
) -> list[str]:
    if home.names.count(name) > 1:
        raise ValueError(f'{home.names.count(name)} columns are called "{name}"; rename the others')
    if home.is_numeric(column):
        roles.require_numbers(home, column, name, samples)
        if "none" not in options.missing_values:
            roles.require_no_codes(values, name, samples)
    else:
        roles.require_one_spelling(values, name)
    empty = np.isnan(values) if values.dtype == float else np.equal(values, objects([None]))
    lacking = [samples[row] for row in np.flatnonzero(empty)]
    return [f'"{name}" is missing for {quoted(lacking, 20)}.'] if lacking else []


def _summary(
    frame: Frame, names: list[str], key: int | None, columns: list[int], options: Options
) -> list[str]:
    span = f'"{names[columns[0]]}" to "{names[columns[-1]]}"'
    notes = [f"X has {len(frame)} samples and {len(columns)} variables, {span}."]
    if not any(frame.names):
        notes.append("The file has no header.")
    if key is not None and frame.described is None:
        notes.append(f'The sample names are in "{names[key]}".')
    if titles := sum(map(any, frame.titles)):
        notes.append(f"Rows passed over above the table: {titles}.")
    for row in frame.labels:
        cells = [cell for cell in row if cell]
        notes.append(f"A row of text under the header was passed over: {quoted(cells, 3)}.")
    used = {key, *columns}
    others = [n for c, n in enumerate(names) if c not in used and n not in options.targets]
    if others:
        notes.append(f"Not used as predictors: {quoted(others, 15)}.")
    if repeated := [name for name, count in Counter(frame.names).items() if name and count > 1]:
        notes.append(f"These names repeat, and were numbered: {quoted(repeated)}.")
    return notes
