"""From users' arguments to the parts of a learner."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from ..core.learner import Learner
from ..core.parameters import as_scale, is_auto, is_count, require, require_choice, require_count
from ..learners.completing import Completing
from ..learners.head import Head
from ..learners.least_squares import LeastSquares
from ..learners.preprocessed import Preprocessed
from ..learners.reduced import Reduced
from ..learners.tuned import Calibrated, Tuned
from ..preprocessing.steps import Step, as_steps
from ..reduction.blocked import Blocked, block_labels
from ..reduction.engine.linear import Linear
from ..reduction.importance import vip
from ..reduction.pls import ALGORITHMS, Pls, Selecting
from ..reduction.reducer import Reducer
from ..reduction.skipping import Skipping
from .attributes import Attribute, reduction_of

Algorithm = Literal["nipals", "simpls"]
Blocks = Mapping[Any, Any] | None
Count = int | Literal["auto"]
Missing = Literal["error", "skip"]
Scaled = bool | Literal["pareto"]
Steps = Sequence[Step] | None


def pls(algorithm: Any, scale: Any, keep: Any, missing: Any) -> Linear:
    require_choice("algorithm", algorithm, ALGORITHMS)
    require(
        missing != "skip" or algorithm == "nipals",
        "algorithm",
        algorithm,
        '"nipals" when missing="skip"',
    )
    reducer = Pls(as_scale(scale), ALGORITHMS[algorithm])
    if keep is None:
        return reducer
    require_count("keep", keep)
    return Selecting(reducer.scale, reducer, keep)


def reduced(
    reducer: Linear,
    head: Head,
    count: int | None,
    steps: Any,
    missing: Any,
    blocks: Any,
    kind: type[Reduced] = Reduced,
) -> Learner:
    require_choice("missing", missing, ("error", "skip"))
    scale, whole = reducer.scale, reducer if blocks is None else _unscaled(reducer)
    allowing: Reducer = Skipping(whole.scale, whole) if missing == "skip" else whole
    if blocks is not None:
        expected = 'None, or a dict such as {"genes": range(200), "lipids": range(200, 221)}'
        require(isinstance(blocks, Mapping) and len(blocks) > 0, "blocks", blocks, expected)
        allowing = Blocked(scale, allowing, blocks)
    if missing == "skip" and reducer.supervised and isinstance(head, LeastSquares):
        allowing = Completing(scale, allowing)
    return Preprocessed(kind(allowing, head, count), as_steps(steps))


def predictor(
    reducer: Linear,
    head: Head,
    count: Any,
    steps: Any,
    missing: Any,
    blocks: Any = None,
    kind: type[Reduced] = Reduced,
) -> Learner:
    if is_auto(count):
        return Tuned(reduced(reducer, head, None, steps, missing, blocks, kind))
    require(is_count(count), "n_components", count, '"auto" or a whole number, 1 or more')
    learner = reduced(reducer, head, int(count), steps, missing, blocks, kind)
    return Calibrated(learner) if head.needs_calibration else learner


def _unscaled(reducer: Linear) -> Linear:
    return replace(reducer, scale=replace(reducer.scale, x=0))


@Attribute
def block_importance(model: Any) -> dict[Any, float]:
    """Each block's share of the weights, with each component counted by what it explains."""
    blocks, fitted = model.snapshot.settings.blocks, reduction_of(model)
    if blocks is None:
        raise AttributeError("this model has no blocks; pass blocks= and fit again")
    found = fitted.inner.projection
    explained = found.y_energy if hasattr(type(model), "vip_") else found.x_energy
    shares = vip(found.weights, explained) ** 2
    totals = np.bincount(block_labels(blocks, fitted.columns), shares, len(blocks))
    return dict(zip(blocks, totals.tolist()))
