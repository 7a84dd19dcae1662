"""Objects described by their constructor's arguments, as scikit-learn expects."""

import copy
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any, TypeVar

import numpy as np

from .registry import register

Self = TypeVar("Self", bound="Parameterised")


class Parameterised:
    """`__init__` only stores its arguments; they are checked when they are used."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if cls.__module__.startswith("pls_core."):
            register(cls)

    @classmethod
    def _defaults(cls) -> dict[str, Any]:
        import inspect

        return {
            name: parameter.default for name, parameter in inspect.signature(cls).parameters.items()
        }

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments; with `deep`, also theirs, as ``classifier__shrinkage``."""
        params = {name: getattr(self, name) for name in self._defaults()}
        for name, value in list(params.items()):
            if deep and isinstance(value, Parameterised):
                params.update(
                    {f"{name}__{key}": inner for key, inner in value.get_params().items()}
                )
        return params

    def set_params(self: Self, **params: Any) -> Self:
        """Change arguments by the names that `get_params` gives."""
        known = self._defaults()
        for key in sorted(params, key=lambda key: "__" in key):
            name, _, inner = key.partition("__")
            if name not in known:
                raise ValueError(
                    f"{type(self).__name__} has no parameter {name!r}; "
                    f"choose from {', '.join(known)}"
                )
            if not inner:
                setattr(self, name, params[key])
            elif isinstance(getattr(self, name), Parameterised):
                getattr(self, name).set_params(**{inner: params[key]})
            else:
                raise ValueError(
                    f"cannot set {key}: {name} is {getattr(self, name)!r}; "
                    f"set {name} to a model first"
                )
        return self

    def _fresh(self: Self, **changes: Any) -> Self:
        """An unfitted copy."""
        return type(self)(**copy.deepcopy({**self.get_params(deep=False), **changes}))

    def __repr__(self) -> str:
        changed = (
            f"{name}={getattr(self, name)!r}"
            for name, default in self._defaults().items()
            if repr(getattr(self, name)) != repr(default)
        )
        return f"{type(self).__name__}({', '.join(changed)})"


def is_count(value: Any, least: int = 1) -> bool:
    return (
        type(value) is int or isinstance(value, Integral) and not isinstance(value, bool)
    ) and int(value) >= least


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


def require_flag(name: str, value: Any) -> None:
    require(isinstance(value, (bool, np.bool_)), name, value, "True or False")


def require_count(name: str, value: Any, least: int = 1) -> None:
    require(is_count(value, least), name, value, f"a whole number, {least} or more")


def require_level(name: str, value: Any) -> None:
    require(is_share(value) and 0 < value < 1, name, value, "between 0 and 1")
