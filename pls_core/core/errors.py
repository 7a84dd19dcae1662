"""The library's own exceptions and warnings."""

import inspect
import sys
import warnings
from typing import TypeVar

Kind = TypeVar("Kind", bound=Exception)


class NotFittedError(ValueError, AttributeError):
    """A model was used before `fit`."""


class FewerComponentsWarning(UserWarning):
    """The data hold fewer components than were asked for."""


class DataConversionWarning(UserWarning):
    """Input was given in another shape than expected, and was converted."""


def shared_with_sklearn(kind: type[Kind], message: str) -> Kind:
    """An instance that is also scikit-learn's class of the same name, if that is loaded."""
    theirs = getattr(sys.modules.get("sklearn.exceptions"), kind.__name__, None)
    if theirs is None:
        return kind(message)
    both = type(
        kind.__name__,
        (kind, theirs),
        {
            "__module__": kind.__module__,
            "__reduce__": lambda self: (shared_with_sklearn, (kind, message)),
        },
    )
    instance: Kind = both(message)
    return instance


def warn(warning: Warning) -> None:
    """Warn at the user's own line."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals["__name__"].startswith(("pls_core.", "contextlib")):
        level, frame = level + 1, frame.f_back
    warnings.warn(warning, stacklevel=level)
