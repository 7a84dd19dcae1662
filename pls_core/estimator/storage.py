"""Saving and loading: one .npz of plain arrays and a JSON description, with no pickle."""

import dataclasses
import json
import os
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from ..linalg.arrays import Array
from ..linalg.memory import require_memory
from .files import replacing
from .parameters import Parameterised
from .registry import SAVABLE

FORMAT_VERSION = 1
_HEADER = "pls_core"


def write(model: Any, path: str | os.PathLike[str]) -> None:
    if not (_is_savable(model) and hasattr(model, "_saved")):
        raise TypeError(
            f"cannot save a {type(model).__name__}; pass a fitted pls_core model, "
            "as in save(model, path)"
        )
    model._known  # raises if it is not fitted
    arrays: dict[int, tuple[str, Array]] = {}
    header = json.dumps({"version": FORMAT_VERSION, "model": _describe(model, arrays)})
    members: dict[str, Any] = {_HEADER: np.frombuffer(header.encode(), np.uint8)}
    members.update(arrays.values())
    with replacing(Path(path)) as file:
        np.savez(file, **members)


def read(path: str | os.PathLike[str]) -> Any:
    with open(path, "rb") as file:
        try:
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
                return _read_archive(archive, path)
        except _Refused as refusal:
            raise ValueError(str(refusal)) from None
        except (
            zipfile.BadZipFile,
            EOFError,
            KeyError,
            IndexError,
            TypeError,
            ValueError,
            AttributeError,
            OSError,
            RuntimeError,
        ) as error:
            raise ValueError(
                f"{path} is cut short, damaged or not a pls_core model ({error}); "
                "copy it again, or save the model again"
            ) from error


class _Refused(Exception):
    """Carries a message that needs no further explanation."""


def _read_archive(archive: Any, path: object) -> Any:
    if _HEADER not in archive.files:
        raise _Refused(f"{path} is not a pls_core model; load only files written by pls_core.save")
    require_memory(
        sum(member.file_size for member in archive.zip.infolist()) / 8,
        f"loading {path}",
        "load it on a larger machine",
    )
    header = json.loads(archive[_HEADER].tobytes())
    if header["version"] > FORMAT_VERSION:
        raise _Refused(
            f"{path} has format version {header['version']}, newer than this "
            f"pls_core reads ({FORMAT_VERSION}); upgrade pls_core"
        )
    model = _build(header["model"], {name: archive[name] for name in archive.files})
    model._known  # raises unless it is a fitted model
    return model


def _is_savable(value: object) -> bool:
    return SAVABLE.get(type(value).__name__) is type(value)


def _describe(value: Any, arrays: dict[int, tuple[str, Array]]) -> Any:
    def each(items: Any) -> list[Any]:
        return [_describe(item, arrays) for item in items]

    def named(names: Any) -> dict[str, Any]:
        return {name: _describe(getattr(value, name), arrays) for name in names}

    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, (bool, int, float, str)):
        return value
    if isinstance(value, (list, tuple)):
        return {"list" if isinstance(value, list) else "tuple": each(value)}
    if isinstance(value, dict):
        return {"keys": each(value), "values": each(value.values())}
    kind = type(value).__name__
    if _is_savable(value):
        if isinstance(value, Parameterised):
            fitted = getattr(value, "_saved", ())
            output = vars(value).keys() & {"_sklearn_output_config"}
            return {
                "class": kind,
                "arguments": named(value._defaults()),
                "fitted": named([*fitted, *output]),
            }
        return {"class": kind, "arguments": named(f.name for f in dataclasses.fields(value))}
    if hasattr(value, "__array__"):
        array = np.asarray(value)
        if array.dtype.kind in "OT":
            return {"objects": each(array.tolist())}
        return {"array": arrays.setdefault(id(array), (f"array{len(arrays)}", array))[0]}
    raise TypeError(
        f"cannot save a model that holds a {kind}; use text or numbers as labels, "
        "and pls_core's own steps"
    )


def _build(node: Any, arrays: dict[str, Array]) -> Any:
    def each(key: str) -> list[Any]:
        return [_build(item, arrays) for item in node[key]]

    if not isinstance(node, dict):
        return node
    if "array" in node:
        return arrays[node["array"]]
    if "objects" in node:
        return np.array(each("objects"), dtype=object)
    if "keys" in node:
        return dict(zip(each("keys"), each("values")))
    if "class" not in node:
        return each("list") if "list" in node else tuple(each("tuple"))
    built = SAVABLE[node["class"]](
        **{name: _build(item, arrays) for name, item in node["arguments"].items()}
    )
    for name, item in node.get("fitted", {}).items():
        if name not in (*built._saved, "_sklearn_output_config"):
            raise KeyError(name)
        setattr(built, name, _build(item, arrays))
    return built
