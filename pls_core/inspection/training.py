"""Models keep no copy of their rows, so resampling one takes them again and checks them."""

import copy
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ..core.dataset import Dataset
from ..core.losses import Entry
from ..core.names import require_same_row_order
from ..core.plans import Plan
from ..core.progress import Progress
from ..core.tasks import Regression
from ..learners.preprocessed import Prepared
from ..learners.trimmed import Trimmed, TrimmedReduction
from ..models.attributes import linear_or_itself, reduction_of
from ..models.model import Model
from ..reduction.projection import Reduction

_SAME_ROWS = 1e-5
_OTHER_ROWS = (
    "these are not the rows that the model was fitted on; pass the same X, "
    "y and sample_weight as to fit"
)


def linear_model_of(model: Any) -> Model:
    """It refuses a model that is not fitted or has no components."""
    linear: Model = linear_or_itself(model)
    reduction_of(linear)
    return linear


def training_data(model: Model, X: Any, y: Any, sample_weight: Any, groups: Any) -> Dataset:
    linear_model_of(model)
    snapshot, task = model.snapshot, model.snapshot.schema.task
    require_same_row_order(X, y=y, sample_weight=sample_weight, groups=groups)
    data = model.dataset(snapshot.aligned(X), y, sample_weight, groups)
    if isinstance(task, Regression) and (task.outputs > 1 or data.task.outputs > 1):
        if data.task.outputs != task.outputs:
            raise ValueError(_OTHER_ROWS)
        data = replace(data, task=task, y=data.task.continued(task, data.y)[1])  # aligned by name
    data = replace(data, columns=snapshot.schema.columns)
    _require_own_rows(*linear_part(model, data))
    return data


def linear_part(model: Model, data: Dataset) -> tuple[Model, Dataset]:
    """The plain model whose components this one has, and the data as that saw them."""
    linear = linear_model_of(model)
    if (response := getattr(model, "linear_response_", None)) is not None:
        y = data.y[:, [response]]
        weights, task = data.row_weights * ~np.isnan(y[:, 0]), linear.snapshot.schema.task
        data = replace(data, task=task, y=np.nan_to_num(y), weights=weights)
    learner, reduction = linear.snapshot.learner, reduction_of(linear).inner
    if isinstance(learner, Trimmed) and isinstance(reduction, TrimmedReduction):
        if len(reduction.kept) != data.n:
            raise ValueError(_OTHER_ROWS)
        linear = copy.copy(linear).restore(replace(linear.snapshot, learner=learner.inner))
        data = data.reweighted(data.row_weights * reduction.kept)
    return linear, data


def _require_own_rows(model: Model, data: Dataset) -> None:
    fitted = reduction_of(model)
    projection = fitted.inner.projection
    scores = np.asarray(
        model.snapshot.for_rows(data.X, lambda rows: projection.scores(fitted.prepare(rows)))
    )
    same = np.isclose(data.row_weights.sum(), projection.x.count.item()) and np.allclose(
        data.row_weights @ scores**2, projection.energy, rtol=_SAME_ROWS, atol=0
    )
    if same and isinstance(data.task, Regression):
        whole = ~np.isnan(data.y).any(axis=0)
        slopes = projection.y_slopes[:1, whole] * projection.energy[:1, None]
        same = np.allclose(
            (data.row_weights * scores.T[:1]) @ (data.y - projection.y_mean)[:, whole],
            slopes,
            rtol=0,
            atol=_SAME_ROWS * np.abs(slopes).max(initial=0),
        )
    if not same:
        raise ValueError(_OTHER_ROWS)


def refits(
    model: Model, data: Dataset, plan: Plan, progress: bool
) -> Iterator[tuple[int, Prepared[Reduction]]]:
    """Each fit's number and result, with as many components as this fitted model."""
    entry = Entry(model.snapshot.fitted.n_components or 1)
    with Progress("resampling", len(plan), progress) as bar, np.errstate(all="ignore"):
        for fit, fitted in model.snapshot.learner.refits(data, plan, entry):
            assert isinstance(fitted, Prepared)
            yield fit, fitted
            bar.advance(1)
