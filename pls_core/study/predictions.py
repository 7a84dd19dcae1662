"""A saved model's answers for new rows, as columns."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..core.errors import warn
from ..inspection.diagnostics import Diagnostics
from ..linalg.arrays import Array
from .frame import Frame
from .matching import unusable_rows
from .wording import named

Column = tuple[str, Array]


def model_of(saved: Any) -> Any:
    return saved.model if isinstance(saved, Diagnostics) else saved


def predictions(saved: Any, X: Frame, names: Array) -> dict[str, list[Any]]:
    """A row that cannot be predicted keeps its place, with None in each answer."""
    usable = ~unusable_rows(model_of(saved), X)
    if not usable.all():
        infinite = "infinite or " * bool(np.isinf(X.cells).any())
        problem = (
            f"{infinite}missing cells that the model cannot fill, in {named(names[~usable], 50)}"
        )
        if not usable.any():
            raise ValueError(f"every row has {problem}; complete them")
        warn(UserWarning(f"there is no prediction for rows with {problem}"))
    columns: dict[str, list[Any]] = {"sample": names.tolist()}
    for title, values in _answers(saved, X.rows(usable)):
        cells = np.full(len(names), None, object)
        cells[usable] = values.tolist()
        while title in columns:  # a target may be called "sample" or "outlier"
            title += "_"
        columns[title] = cells.tolist()
    if (gaps := np.isnan(X.cells).sum(axis=1)).any():
        columns["missing_cells"] = gaps.tolist()
    return columns


def _answers(saved: Any, X: Frame) -> Iterator[Column]:
    model, judged = model_of(saved), isinstance(saved, Diagnostics)
    task, trusted = model.snapshot.schema.task, None
    targets = getattr(saved, "targets", None) or getattr(task, "names", None)
    if not hasattr(model, "predict"):
        yield from ((f"PC{k}", one) for k, one in enumerate(np.asarray(model.transform(X)).T, 1))
    elif hasattr(model, "classes_"):
        yield targets[0] if targets else "class", np.asarray(model.predict(X))
        if hasattr(model, "predict_proba"):
            for label, column in zip(model.classes_, model.predict_proba(X).T):
                yield f"probability_{label}", column.round(6)
    else:
        targets = targets or (["prediction"] if task.outputs == 1 else task.labels)
        if judged:
            interval = saved.prediction_interval(X)
            parts = {"": interval.predicted, "_lower": interval.lower, "_upper": interval.upper}
            table, (lowest, highest) = interval.predicted.reshape(len(X), -1), saved.y_range
            trusted = ((lowest <= table) & (table <= highest)).all(axis=1)
        else:
            parts = {"": np.asarray(model.predict(X))}
        for place, target in enumerate(targets):
            for suffix, values in parts.items():
                yield target + suffix, values.reshape(len(X), -1)[:, place]
    if judged:
        found = saved.outliers(X)
        yield "outlier", found.outlying
        if trusted is not None:
            yield "outside_range", ~trusted | found.extrapolated
        with np.errstate(all="ignore"):
            ratios = np.round([found.t2 / found.t2_limit, found.q / found.q_limit], 3)
        yield from zip(("t2_ratio", "q_ratio"), ratios)
