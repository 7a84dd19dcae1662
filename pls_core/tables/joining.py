"""Pairing each sample with its row of the metadata."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..core.names import quoted
from . import headings
from .body import without_margins
from .frame import Frame
from .identifiers import is_index, name_column

_EXTENSION = re.compile(r"\.(mzx?ml|raw|cdf|wiff|cel|csv|txt|dpt|j?dx|sp[ac]|asc|d)$")


def best_key(names: Sequence[str], metadata: Frame, heading: str = "") -> tuple[int, int]:
    """The column of the metadata that has the most of these names, and how many it has."""
    wanted, own = set(map(_loosely, names)) - {""}, name_column(metadata, ())
    merits = {}
    for column, name in enumerate(metadata.names):
        expected = bool(heading) and name.lower() == heading.lower()
        # Whole numbers in any other column would match numbered samples by chance.
        if expected or column == own or not (metadata.is_numeric(column) and (column or own)):
            found = len(wanted & set(map(_loosely, metadata.texts(column))))
            if expected or not (is_index(metadata, column) and own is not None):
                merits[column] = (bool(found and expected), found, column == own)
    best = max(merits, key=merits.__getitem__, default=0)
    return best, merits[best][1] if merits else 0


def joined(
    metadata: Frame, names: Sequence[str] | None, heading: str, count: int, targets: tuple[str, ...]
) -> Frame:
    """The metadata with a row for each sample, which is empty for one that it lacks."""
    own = name_column(metadata, targets)
    if names is None:
        return _by_position(without_margins(metadata), own, count)
    key, found = best_key(names, metadata, heading)
    keys = metadata.texts(key)
    if not found or metadata.names[key] in targets:
        raise ValueError(
            f"none of the samples ({quoted(names, 3)}) is in the metadata, which has "
            f"{quoted(metadata.texts(own or 0), 3)}; give it a column of their names, or say "
            "which column of the table has them with ids=NAME"
        )
    exact, loose = defaultdict(list), defaultdict(list)
    for row, name in enumerate(keys):
        if name:
            exact[name].append(row)
            loose[_loosely(name)].append(row)
    claimed, rows, used = set(names), [], set()
    for name in names:
        # A row that has one sample's very name is not also another's.
        near = exact.get(name) or [r for r in loose[_loosely(name)] if keys[r] not in claimed]
        if len(near) > 1 and len({tuple(metadata.row(row)) for row in near}) > 1:
            if list(names) == keys:
                return metadata.noting("The metadata list the same samples in the same order.")
            raise ValueError(
                f'the metadata have {len(near)} different rows for "{name}"; keep one, or give '
                "each replicate its own name"
            )
        rows.append(near[0] if near else -1)
        used.update(near)
    notes = [f'The metadata were joined by their column "{metadata.names[key]}".']
    if lacking := [name for name, row in zip(names, rows) if row < 0]:
        notes.append(f"These samples have no metadata: {quoted(lacking, 50)}.")
    if spare := [name for row, name in enumerate(keys) if name and row not in used]:
        notes.append(f"These rows of the metadata match no sample: {quoted(spare)}.")
    numbers = np.vstack([metadata.numbers, np.full(len(metadata.names), np.nan)])
    spelt = {column: np.append(cells, "") for column, cells in metadata.spelt.items()}
    return replace(metadata, numbers=numbers, spelt=spelt).rows(np.array(rows)).noting(*notes)


def _by_position(metadata: Frame, own: int | None, count: int) -> Frame:
    if own is not None and metadata.texts(own) != [str(row + 1) for row in range(count)]:
        raise ValueError(
            f'the metadata name their samples in "{metadata.names[own]}" but the table does not; '
            "add the names to it, or say which column has them with ids=NAME"
        )
    if len(metadata) != count:
        raise ValueError(
            f"the table has {count} samples and the metadata {len(metadata)}, and neither names "
            "them; give both a column of sample names"
        )
    return metadata.noting("The samples have no names, so the metadata were joined by position.")


def _loosely(name: str) -> str:
    """Without what programs do to a name: case, extensions, R's X and dots, and leading zeros."""
    name = _EXTENSION.sub("", headings.QUANTITY.sub("", name).lower())
    if number := re.fullmatch(r"x?0*(\d+)(\.0)?", name):
        return number[1]
    return re.sub(r"[\s._-]", ".", name)
