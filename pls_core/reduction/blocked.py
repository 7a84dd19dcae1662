"""A reducer for tables made of blocks, such as several kinds of omics."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..core.columns import Columns
from ..core.dataset import Dataset
from ..core.names import comparable, quoted
from ..linalg.arrays import Array, ratio
from ..linalg.moments import Moments
from .missing import observed_scaling
from .projection import Projection, Reduction
from .reducer import Around


@dataclass(frozen=True, eq=False)
class Blocked(Around):
    """`inner`, which must not scale X, once every block has the same total variance."""

    blocks: Mapping[Any, Any]

    def fit(self, data: Dataset, most: int) -> Reduction:
        X, used = np.asarray(data.X), data.row_weights > 0
        own = observed_scaling(X[used], data.row_weights[used], self.scale.x)
        labels = block_labels(self.blocks, data.columns)
        totals = np.bincount(labels, (own.squares * own.multiplier**2)[0, 0])
        factors = own.multiplier * np.sqrt(ratio(totals.mean(), totals))[labels]
        found = self.inner.fit(replace(data, X=(X - own.shift[0]) * factors[0]), most)
        # The same model, on the user's own columns.
        x, back = found.projection.x, ratio(1.0, factors)
        x = replace(
            x,
            shift=own.shift,
            mean=(x.shift + x.mean) * back,
            squares=x.squares * back**2,
            multiplier=x.multiplier * factors,
        )
        return replace(found, projection=replace(found.projection, x=x))

    def from_moments(self, moments: Moments, p: int, most: int) -> Projection:
        raise ValueError("blocks cannot be balanced in a stream; use fit")


def block_labels(blocks: Mapping[Any, Any], columns: Columns) -> Array:
    """(p,) the number of each column's block. Those that the steps dropped are simply not there."""
    counts, labels = np.zeros(columns.count, int), np.zeros(columns.count, int)
    for number, (name, given) in enumerate(blocks.items()):
        inside = _members(name, given, columns)
        counts += inside
        labels[inside] = number
    if (counts != 1).any():
        wrong = np.flatnonzero(counts == counts[np.argmax(counts != 1)])
        shown = [columns.names[j] if columns.names else int(j) for j in wrong]
        fault = "no block" if not counts[wrong[0]] else "more than one block"
        raise ValueError(f"the columns {quoted(shown)} are in {fault}; put each in exactly one")
    return labels


def _members(name: Any, given: Any, columns: Columns) -> Array:
    values = np.asarray([] if isinstance(given, slice) else given)
    if values.ndim != 1 or not (len(values) or isinstance(given, slice)):
        raise ValueError(f"block {name!r} is {given!r}; it must list its columns' names or numbers")
    if len(values) and values.dtype.kind in "iu" and columns.names and not isinstance(given, range):
        wanted, present = comparable(list(map(str, values)), columns.names)
        if (labelled := np.isin(present, wanted)).any():  # as in pandas, labels come first
            return labelled
    if len(values) and values.dtype.kind not in "iub":
        if columns.names is None:
            raise ValueError(f"block {name!r} lists names, but X has none; pass a DataFrame")
        wanted, present = comparable(list(map(str, values)), columns.names)
        return np.isin(present, wanted)
    if (origins := columns.origins) is None:
        raise ValueError(
            "the steps make new columns, which are in no block; leave out one or other"
        )
    if isinstance(given, slice):
        if any(end is not None and end < 0 for end in (given.start, given.stop)):
            raise ValueError(f"block {name!r} counts from the end; count from column 0")
        values = np.arange(origins.max() + 1)[given]
    return np.isin(origins, np.flatnonzero(values) if values.dtype.kind == "b" else values)
