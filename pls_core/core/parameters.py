"""Checking the arguments of models and steps."""

from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np

from ..linalg.standardise import Scale


def is_count(value: Any, least: int = 1) -> bool:
    whole = type(value) is int or isinstance(value, Integral) and not isinstance(value, bool)
    return whole and int(value) >= least


def is_auto(value: Any) -> bool:
    return isinstance(value, str) and value == "auto"


def is_share(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and 0 <= float(value) <= 1


def require(holds: bool, name: str, value: Any, expected: str) -> None:
    if not holds:
        raise ValueError(f"{name} is {value!r}; it must be {expected}")


def require_choice(name: str, value: Any, choices: Collection[str]) -> None:
    if not (isinstance(value, str) and value in choices):
        require(False, name, value, " or ".join(map(repr, choices)))


def as_scale(scale: Any) -> Scale:
    if isinstance(scale, str) and scale == "pareto":
        return Scale(x=0.5, y=1)
    require(isinstance(scale, (bool, np.bool_)), "scale", scale, 'True, False or "pareto"')
    return Scale(int(scale), int(scale))


def require_count(name: str, value: Any, least: int = 1) -> None:
    require(is_count(value, least), name, value, f"a whole number, {least} or more")


def require_level(name: str, value: Any) -> None:
    require(is_share(value) and 0 < value < 1, name, value, "between 0 and 1")


def as_flag(name: str, value: Any) -> bool:
    require(isinstance(value, (bool, np.bool_)), name, value, "True or False")
    return bool(value)
