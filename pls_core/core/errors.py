"""The library's own exceptions and warnings."""

import inspect
import sys
import warnings
from typing import TypeVar

from ..linalg import threads

Kind = TypeVar("Kind", bound=Exception)


class NotFittedError(ValueError, AttributeError):
    """Raised when a model is used before ``fit``."""


class FewerComponentsWarning(UserWarning):
    """Warns that the data hold fewer components than were asked for."""


class DataConversionWarning(UserWarning):
    """Input was given in another shape than expected, and was converted."""


def make_sklearn_compatible(kind: type[Kind], message: str) -> Kind:
    """Return an exception that is also an instance of scikit-learn's class of the same name.

    If scikit-learn has not been imported, it is a plain instance of `kind`.
    """
    sklearn_kind = getattr(sys.modules.get("sklearn.exceptions"), kind.__name__, None)
    if sklearn_kind is None:
        return kind(message)
    both = type(
        kind.__name__,
        (kind, sklearn_kind),
        {
            "__module__": kind.__module__,
            "__reduce__": lambda self: (make_sklearn_compatible, (kind, message)),
        },
    )
    instance: Kind = both(message)
    return instance


def warn(warning: Warning) -> None:
    """Issue a warning that points at the first calling line outside this library."""
    if threads.defer_to_caller(lambda: warn(warning)):  # only that thread has the user's line
        return
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals["__name__"].startswith(("pls_core.", "contextlib")):
        level, frame = level + 1, frame.f_back
    warnings.warn(warning, stacklevel=level)
