"""Between objects and the tree in a file, by the table in `format`. Nothing else is ever built."""

import importlib
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..core import arguments
from ..core.dataset import Stream
from ..core.targets import priors_by_name
from ..inspection.diagnostics import Diagnostics
from ..models.model import Model, Snapshot
from ..models.tally import Tally
from .format import PUBLIC, RECORDS

_PUBLIC = {kind.__name__: kind for kind in PUBLIC}
_TAGS = {kind: tag for tag, (kind, _) in RECORDS.items()}


def is_whole(value: object) -> bool:
    if isinstance(value, Diagnostics):
        return is_whole(value.model)
    return isinstance(value, Model) and type(value) in PUBLIC


def encode_whole(model: Any) -> dict[str, Any]:
    if isinstance(model, Diagnostics):
        return {**encode_whole(model.model), "diagnostics": _encode(model)}
    snapshot = model.snapshot
    return {
        "settings": _encode(snapshot.settings),
        "schema": _encode(snapshot.schema),
        "fitted": _encode(snapshot.solved),
        "tally": snapshot.tally,
        "output": getattr(model, "output_format", None),
    }


def decode_whole(tree: dict[str, Any]) -> Any:
    model = _model(tree)
    return _record(tree["diagnostics"], model=model) if "diagnostics" in tree else model


def _model(tree: dict[str, Any]) -> Model:
    settings, schema, fitted = (_decode(tree[key]) for key in ("settings", "schema", "fitted"))
    if fitted is None and not isinstance(schema, Stream):
        raise ValueError("it holds no fit")
    if fitted is not None and schema.task.outputs:
        # Each record's shapes are checked as it is read. One prediction checks how they join.
        with np.errstate(all="ignore"):
            values = fitted.values(np.ones((1, schema.columns.count)))
        if values.shape != (1, schema.task.outputs):
            raise ValueError("its parts disagree on the number of classes or responses")
    model: Model = arguments.unfitted(settings)
    if hasattr(model, "set_output"):
        model.set_output(transform=tree["output"])
    tally = Tally(*tree["tally"]) if tree.get("tally") else None
    return model.restore(Snapshot(settings, settings.learner(), schema, fitted, tally))


def _fields(tag: str) -> Iterator[tuple[str, str, list[str]]]:
    """The key, attribute and shape of each."""
    for field in filter(None, RECORDS[tag][1].split(", ")):
        name, *shape = field.split()
        yield name.partition("=")[0], name.rpartition("=")[2], shape


def _encode(value: Any) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, (bool, int, float, str)):
        return value
    if isinstance(value, (list, tuple)):
        return {"list" if isinstance(value, list) else "tuple": list(map(_encode, value))}
    if isinstance(value, (range, slice)):  # the columns of a block
        return {type(value).__name__: list(map(_encode, (value.start, value.stop, value.step)))}
    if isinstance(value, dict):
        return {"keys": list(map(_encode, value)), "values": list(map(_encode, value.values()))}
    if type(value) in PUBLIC:
        given = arguments.get_params(value, deep=False)
        return {
            "class": type(value).__name__,
            "arguments": {k: _encode_field(k, v) for k, v in given.items()},
        }
    if tag := _TAGS.get(type(value)):
        record = {"tag": tag}
        for key, attribute, shape in _fields(tag):
            if "." in key:
                continue
            field = getattr(value, attribute)
            if shape and field is not None:
                field = field.squeeze(tuple(axis for axis, size in enumerate(shape) if size == "1"))
            record[key] = _encode_field(key, field)
        return record
    if type(value) is getattr(sys.modules.get("pandas"), "Interval", None):  # a label from pd.cut
        return {"interval": list(map(_encode, (value.left, value.right, value.closed)))}
    if hasattr(value, "__array__"):
        array = np.asarray(value)
        return (
            {"objects": list(map(_encode, array.tolist()))} if array.dtype.kind in "OT" else array
        )
    raise TypeError(
        f"cannot save a model that holds a {type(value).__name__}; use text or numbers as labels, "
        "and pls_core's own steps"
    )


def _encode_field(key: str, value: Any) -> Any:
    # As an array, a Series would lose the names that say whose priors they are.
    return _encode(priors_by_name(value) if key == "priors" else value)


def _decode(node: Any) -> Any:
    def each(key: str) -> list[Any]:
        return list(map(_decode, node[key]))

    if not isinstance(node, dict):
        return node
    if "tag" in node:
        return _record(node)
    if "class" in node:
        return _PUBLIC[node["class"]](**{k: _decode(v) for k, v in node["arguments"].items()})
    if "objects" in node:
        return np.array(each("objects"), dtype=object)
    if "interval" in node:
        return importlib.import_module("pandas").Interval(*each("interval"))
    if "range" in node or "slice" in node:
        return range(*each("range")) if "range" in node else slice(*each("slice"))
    if "keys" in node:
        return dict(zip(each("keys"), each("values")))
    return each("list") if "list" in node else tuple(each("tuple"))


def _record(node: dict[str, Any], **fields: Any) -> Any:
    sizes: dict[str, int] = {}
    for key, attribute, shape in _fields(node["tag"]):
        ones = tuple(axis for axis, size in enumerate(shape) if size == "1")
        outer, _, inner = key.partition(".")
        value = getattr(fields[outer], inner).squeeze(ones) if inner else _decode(node[key])
        if shape and not (value is None and shape[-1] == "?"):
            if not _fits(value.shape, [size for size in shape if size[0].isalpha()], sizes):
                raise ValueError(f"{key} of a {node['tag']} has the wrong shape, {value.shape}")
            value = np.expand_dims(value, ones)
        if not inner:
            fields[attribute] = value
    return RECORDS[node["tag"]][0](**fields)


def _fits(shape: tuple[int, ...], letters: list[str], sizes: dict[str, int]) -> bool:
    """The first use of a letter sets its size."""
    found = [size - letter.endswith("+1") for letter, size in zip(letters, shape, strict=True)]
    return found == [sizes.setdefault(letter[0], size) for letter, size in zip(letters, found)]
