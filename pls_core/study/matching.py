"""Finding a model's variables among the columns of a new table."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.errors import warn
from ..core.names import comparable
from ..linalg.arrays import Array
from ..models.model import takes_gaps
from .frame import Frame
from .wording import named

_SAME_POSITION = 0.05  # of a step: exports round their positions differently


@dataclass(frozen=True, eq=False)
class Match:
    X: Any  # under the model's own names, and in its order
    left_over: tuple[str, ...] = ()


def matched(model: Any, X: Frame, own_axis: Array | None, axis: Array | None) -> Match:
    """By name, or else by position on the axis. Nothing is interpolated."""
    columns = model.snapshot.schema.columns
    if columns.names is None:
        return _in_order(columns.count, X)
    if own_axis is None and columns.axis is not None:
        own_axis = columns.axis.positions
    given, wanted = comparable(X.columns, columns.names)
    if given == wanted:
        return Match(Frame(X.cells, columns.names))
    known = {name: place for place, name in enumerate(given)}
    places = np.array([known.get(name, -1) for name in wanted])
    if (places < 0).any() and own_axis is not None and axis is not None:
        places = _on_axis(own_axis, axis)
    names = np.array(columns.names, object)
    if len(lacking := names[(places < 0) & model.snapshot.needs.needed]):
        remedy = "add them under those names"
        if own_axis is not None and axis is not None:
            remedy = (
                f"it has {span(axis)}, and the model {span(own_axis)}. Export the spectra on the "
                "model's grid, or fit again on this one"
            )
        raise ValueError(
            f"the table lacks {len(lacking):,} of the model's {len(names):,} variables "
            f"({named(lacking, 8)}); {remedy}"
        )
    used = places[places >= 0]
    left_over = tuple(np.delete(np.array(X.columns, object), used))
    if left_over:
        warn(UserWarning(f"the model does not use these columns: {named(left_over, 50)}"))
    return Match(Frame(X.cells[:, used], tuple(names[places >= 0])), left_over)


def span(axis: Array) -> str:
    return f"{len(axis):,} positions from {axis[0]:g} to {axis[-1]:g}"


def unusable_rows(model: Any, X: Frame) -> Array:
    """(n,) True for a row that is empty, or has an infinite cell or gaps the model cannot fill."""
    gaps = np.isnan(X.cells)
    copes = takes_gaps(getattr(model, "best_model_", model))
    incomplete = gaps.all(axis=1) if copes else gaps.any(axis=1)
    return np.asarray(incomplete | np.isinf(X.cells).any(axis=1))


def _on_axis(wanted: Array, given: Array) -> Array:
    order = np.argsort(given)
    nearest = order[np.interp(wanted, given[order], np.arange(len(given))).round().astype(int)]
    near = np.abs(given[nearest] - wanted) <= _SAME_POSITION * np.abs(np.diff(wanted)).min()
    return np.where(near, nearest, -1)


def _in_order(count: int, X: Frame) -> Match:
    if len(X.columns) != count:
        raise ValueError(
            f"the model has {count:,} variables with no names, and the table {len(X.columns):,}; "
            "choose the model's with --variables or --exclude"
        )
    warn(UserWarning("the model's variables have no names, so the columns are taken in order"))
    return Match(X)
