"""A version-1 tree as a version-2 tree.

Version 1 wrote each internal class as {"class": name, "arguments": fields}, with arrays in the
shapes of a batch of one fit. This module knows no class, so nothing that changes can break it.
"""

from typing import Any

Node = dict[str, Any]

# Class -> tag, and its fields: "new=old" where renamed, then how many leading axes to drop.
_RECORDS = {
    "Moments": ("moments", "rows, count, shift, mean, scatter"),
    "ClassMoments": (
        "class moments",
        "counts 1, shift, means 1, scatter 1, residuals=rows 2, codes, noise",
    ),
    "Scaling": ("scaling", "count 3, shift 2, mean 2, squares 2, multiplier 2, trace=size 3"),
    "Projection": (
        "projection",
        "x, y, rotations, loadings, y_loadings, energy, weights=iterated, x_energy=removed, skips",
    ),
    "Discriminant": ("discriminant", "shift, means 1, log_priors 1, rule"),
    "LinearRule": ("linear rule", "slopes 1, constants 1, shrinkage 2, tempering"),
    "QuadraticRule": (
        "quadratic rule",
        "means 1, precisions, log_determinants 1, pooling 1, shrinkage 1",
    ),
    "DensePrecision": ("dense precision", "matrix 1"),
    "SpanPrecision": ("low-rank precision", "rows 1, inverse_units 1, inside 1, outside 1"),
}


def upgrade(model: Node) -> Node:
    state = model["fitted"]
    known, result, stream = state["_schema"]["arguments"], state["_result"], state.get("_stream")
    columns = {"tag": "columns of version 1", "count": known["n_features"], "names": known["names"]}
    schema = {
        "tag": "schema",
        "columns": columns,
        "task": _task(model["class"], known, result, stream),
    }
    if stream is not None:
        schema.update(tag="stream", moments=_plain(stream))
    return {
        "settings": _plain(model) if stream is None else _as_it_shrank(_plain(model)),
        "schema": schema,
        "fitted": _fitted(model["class"], result, columns),
        "output": next(iter(state.get("_sklearn_output_config", {}).get("values", [])), None),
    }


def _task(kind: str, known: Node, result: Node | None, stream: Node) -> Node:
    if known["classes"] is not None:
        return {"tag": "classification", "classes": known["classes"]}
    if kind == "PCA":
        return {"tag": "no task"}
    if result is None:
        count = len(stream["values"][0]["arguments"]["mean"]) - known["n_features"]
    else:
        count = result["arguments"]["projection"]["arguments"]["y_loadings"].shape[1]
    return {"tag": "regression", "count": count, "names": known["responses"], "flat": known["flat"]}


def _fitted(kind: str, result: Node | None, columns: Node) -> Any:
    if result is not None and result["class"] == "Enrolment":
        fields = dict(result["arguments"])
        return {"tag": "cosines", **fields.pop("gallery")["arguments"], **fields}
    if result is None or result["class"] not in ("Reduction", "Classification"):
        return _plain(result)
    fields = result["arguments"]
    reduction = fields.get("reduction", result)["arguments"]
    then = {
        "tag": "scores" if kind == "PCA" else "score regression",
        "y": None,
        "projection": _plain(reduction["projection"]),
        "scores": reduction["scores"],
    }
    if result["class"] == "Classification":
        classifier = _as_it_shrank(_plain(fields["classifier"]))
        shape = "linear" if classifier["class"] == "LDA" else "quadratic"
        then.update(
            tag="score classifier",
            classifier={"tag": f"{shape} classifier", **classifier["arguments"]},
            moments=_plain(fields["moments"]),
            temperatures=fields["temperatures"],
            anchor=0 * fields["moments"]["arguments"]["counts"][0],  # it tempered the priors too
        )
    steps = _plain(reduction["projection"]["arguments"]["steps"])
    transforms = {sequence: list(map(_transform, items)) for sequence, items in steps.items()}
    return {"tag": "after steps", "transforms": transforms, "columns": columns, "then": then}


def _as_it_shrank(model: Node) -> Node:
    """For a classifier that will be solved again: "auto" was what is now "oas"."""
    if model["class"] in ("LDA", "QDA") and model["arguments"]["shrinkage"] == "auto":
        model["arguments"]["shrinkage"] = "oas"
    return model


def _transform(step: Node) -> Node:
    if step["class"] != "SavitzkyGolay":
        return step
    return {"tag": "local polynomial", **step["arguments"], "axis": None, "skips": False}


def _plain(node: Any) -> Any:
    """A node that keeps its structure."""
    if not isinstance(node, dict):
        return node
    if "class" not in node:  # a list, a tuple or a mapping
        return {key: list(map(_plain, items)) for key, items in node.items()}
    fields = {name: _plain(value) for name, value in node["arguments"].items()}
    if node["class"] not in _RECORDS:  # the arguments of a model or a step
        return {"class": node["class"], "arguments": fields}
    tag, layout = _RECORDS[node["class"]]
    record: Node = {"tag": tag}
    for name, *axes in map(str.split, layout.split(", ")):
        value = fields.get(name.rpartition("=")[2])
        if axes and value is not None:
            value = value.reshape(value.shape[int(axes[0]) :])
        record[name.partition("=")[0]] = value
    return record
