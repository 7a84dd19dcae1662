"""Models keep no copy of their rows, so resampling one takes them again and checks them."""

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
from ..models.attributes import reduction_of
from ..models.model import Model
from ..reduction.projection import Reduction

_SAME_ROWS = 1e-5


def training_data(model: Model, X: Any, y: Any, sample_weight: Any, groups: Any) -> Dataset:
    fitted, snapshot = reduction_of(model), model.snapshot
    require_same_row_order(X, y=y, sample_weight=sample_weight, groups=groups)
    projection, task = fitted.inner.projection, snapshot.schema.task
    data = model.dataset(snapshot.aligned(X), y, sample_weight, groups)
    if isinstance(task, Regression) and data.task.outputs == task.outputs > 1:
        data = replace(data, task=task, y=data.task.continued(task, data.y)[1])  # aligned by name
    scores = np.asarray(
        snapshot.for_rows(data.X, lambda rows: projection.scores(fitted.prepare(rows)))
    )
    same = np.isclose(data.row_weights.sum(), projection.x.count.item()) and np.allclose(
        data.row_weights @ scores**2, projection.energy, rtol=_SAME_ROWS, atol=0
    )
    if same and isinstance(data.task, Regression):
        slopes = projection.y_slopes[:1] * projection.energy[:1, None]
        same = data.y.shape[1] == slopes.shape[1] and np.allclose(
            (data.row_weights * scores.T[:1]) @ (data.y - projection.y_mean),
            slopes,
            rtol=0,
            atol=_SAME_ROWS * np.abs(slopes).max(initial=0),
        )
    if not same:
        raise ValueError(
            "these are not the rows that the model was fitted on; pass the same X, "
            "y and sample_weight as to fit"
        )
    return replace(data, columns=snapshot.schema.columns)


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
