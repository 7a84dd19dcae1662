"""`save` and `load`: one .npz of plain arrays and a JSON description, with no pickle."""

import os
from pathlib import Path
from typing import Any

from . import archive, codecs, v1

FORMAT_VERSION = 2


def save(model: object, path: str | os.PathLike[str]) -> None:
    """Write a fitted model, or its `Diagnostics`, to exactly this path: an .npz with no pickle.

    A failed write leaves any earlier file whole.
    """
    if not codecs.is_whole(model):
        raise TypeError(
            f"cannot save a {type(model).__name__}; pass a fitted pls_core model, "
            "as in save(model, path)"
        )
    archive.write(Path(path), FORMAT_VERSION, codecs.encode_whole(model))


def load(path: str | os.PathLike[str]) -> Any:
    """What `save` wrote, in this or any earlier release. Nothing in the file is run."""
    with archive.reading(path, FORMAT_VERSION) as (version, tree):
        return codecs.decode_whole(v1.upgrade(tree) if version == 1 else tree)
