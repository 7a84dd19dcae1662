"""Objects described by their constructor's arguments, as scikit-learn expects.

`__init__` only stores its arguments; they are checked when they are used.
"""

import copy
import dataclasses
import functools
import inspect
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")


@functools.cache
def defaults(kind: type) -> dict[str, Any]:
    """Of the arguments that can be given by name, from which an object is rebuilt."""
    return {
        name: one.default
        for name, one in inspect.signature(kind).parameters.items()
        if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)
    }


def get_params(self: Any, deep: bool = True) -> dict[str, Any]:
    """The constructor's arguments; with `deep`, also theirs, as ``classifier__shrinkage``."""
    params = {name: getattr(self, name) for name in defaults(self.__class__)}
    for name, value in list(params.items()) if deep else ():
        if _has_params(value):
            params.update({f"{name}__{key}": inner for key, inner in value.get_params().items()})
    return params


def set_params(self: T, **params: Any) -> T:
    """Change arguments by the names that `get_params` gives. They count from the next `fit`."""
    known = get_params(self, deep=False)
    for key in sorted(params, key=lambda key: "__" in key):
        name, _, inner = key.partition("__")
        if name not in known:
            raise ValueError(
                f"{type(self).__name__} has no parameter {name!r}; choose from {', '.join(known)}"
            )
        if not inner:
            object.__setattr__(self, name, params[key])  # a step may be a frozen dataclass
        elif _has_params(getattr(self, name)):
            getattr(self, name).set_params(**{inner: params[key]})
        else:
            raise ValueError(
                f"cannot set {key}: {name} is {getattr(self, name)!r}; set {name} to a model first"
            )
    return self


def unfitted(self: T) -> T:
    """A copy of the arguments alone, which shares nothing that can change."""
    params = get_params(self, deep=False)
    for name, value in params.items():
        if value is not None and not isinstance(value, (int, float, str)):
            params[name] = unfitted(value) if _has_params(value) else copy.deepcopy(value)
    return type(self)(**params)


def differing(first: Any, second: Any) -> list[str]:
    """The names of the arguments in which two objects of one class differ."""
    # A user's own step may keep an argument under another name.
    names = [name for name in defaults(first.__class__) if hasattr(first, name)]
    return [name for name in names if not _same(getattr(first, name), getattr(second, name))]


def describe(self: Any) -> str:
    changed = (
        f"{name}={getattr(self, name)!r}"
        for name, default in defaults(self.__class__).items()
        if repr(getattr(self, name)) != repr(default)
    )
    return f"{type(self).__name__}({', '.join(changed)})"


def _same(first: Any, second: Any) -> bool:
    if first is second:
        return True
    if _has_params(first):
        return type(first) is type(second) and not differing(first, second)
    if hasattr(first, "keys") and hasattr(second, "keys"):
        first, second = dict(first), dict(second)
        return first.keys() == second.keys() and all(_same(first[k], second[k]) for k in first)
    if isinstance(first, (list, tuple)) and isinstance(second, (list, tuple)):
        return len(first) == len(second) and all(map(_same, first, second))
    if first is None or isinstance(first, (int, float, str)) or hasattr(first, "__array__"):
        return bool(np.array_equal(first, second))
    if type(first) is not type(second):
        return False
    # A user's own step need not equal its copy, so only what it declares is compared.
    fields = dataclasses.fields(first) if dataclasses.is_dataclass(first) else ()
    return all(_same(getattr(first, f.name), getattr(second, f.name)) for f in fields if f.init)


def _has_params(value: object) -> bool:
    return hasattr(value, "get_params") and not isinstance(value, type)
