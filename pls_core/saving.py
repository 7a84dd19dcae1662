"""`save` and `load`."""

import os
from typing import Any

# Importing a model registers it, and a file may hold any of them.
from . import faces  # noqa: F401
from .discriminant import pcada, qda  # noqa: F401
from .estimator import storage
from .reduction import pca, pcr, pls  # noqa: F401


def save(model: Any, path: str | os.PathLike[str]) -> None:
    """Write a fitted model to exactly this path, as one .npz file with no pickle.

    A failed write leaves any earlier file whole.
    """
    storage.write(model, path)


def load(path: str | os.PathLike[str]) -> Any:
    """The model that `save` wrote. Nothing in the file is ever run."""
    return storage.read(path)
