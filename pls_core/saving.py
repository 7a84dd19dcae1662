"""`save` and `load`. Their machinery is imported on first use, to keep `import pls_core` quick."""

import importlib
import os
from typing import Any


def save(model: Any, path: str | os.PathLike[str]) -> None:
    """Write a fitted model to exactly this path, as one .npz file with no pickle.

    A failed write leaves any earlier file whole.
    """
    from .estimator import storage

    storage.write(model, path)


def load(path: str | os.PathLike[str]) -> Any:
    """The model that `save` wrote. Nothing in the file is ever run."""
    from .estimator import storage

    importlib.import_module(".faces", __package__)  # its models register themselves
    return storage.read(path)
