"""The arguments of the library's own steps: how they are stored, compared and shown."""

from typing import Any, TypeVar

import numpy as np

from ..core import arguments
from ..core.axis import Axis, axis_at
from ..core.columns import Columns

Kind = TypeVar("Kind", bound=type)
# Any sequence of numbers or None, as the user gives it. It is stored as a tuple.
Positions = Any


def by_arguments(kind: Kind) -> Kind:
    """Make a class's objects equal when their arguments are, and show those that are not bulky."""
    methods = {"__eq__": _equal, "__hash__": lambda self: hash(kind), "__repr__": _describe}
    for name, method in methods.items():
        if name not in vars(kind):
            setattr(kind, name, method)
    return kind


def store_positions(step: object, name: str = "axis") -> None:
    """Check this argument, and keep it as a tuple, which its owner cannot change later."""
    if (given := getattr(step, name)) is not None:
        axis = given if isinstance(given, Axis) else Axis(given)
        setattr(step, name, tuple(axis.positions.tolist()))


def axis_of(columns: Columns, given: Positions) -> Axis | None:
    """The axis that a step was given, or else that of the columns."""
    if given is None:
        return columns.axis
    return Columns(columns.count, None, axis_at(given)).axis


def positions_of(axis: Axis | None, count: int) -> Any:
    """(p,) Without an axis, the columns lie at 0, 1, 2, …"""
    return np.arange(float(count)) if axis is None else axis.positions


def _equal(self: object, other: object) -> bool:
    return type(self) is type(other) and not arguments.differing(self, other)


def _describe(self: object) -> str:
    shown = (
        f"{name}={'...' if np.ndim(value) else repr(value)}"
        for name, value in arguments.get_params(self, deep=False).items()
        if value is not None
    )
    return f"{type(self).__name__}({', '.join(shown)})"
