"""From users' arguments to the parts of a learner."""

from collections.abc import Sequence
from typing import Any, Literal

from ..core.learner import Learner
from ..core.parameters import as_scale, is_auto, is_count, require, require_choice, require_count
from ..learners.head import Head
from ..learners.preprocessed import Preprocessed
from ..learners.reduced import Reduced
from ..learners.tuned import Calibrated, Tuned
from ..preprocessing.steps import Step, as_steps
from ..reduction.engine.linear import Linear
from ..reduction.pls import ALGORITHMS, Pls, Selecting
from ..reduction.skipping import Skipping

Algorithm = Literal["nipals", "simpls"]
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


def reduced(reducer: Linear, head: Head, count: int | None, steps: Any, missing: Any) -> Learner:
    require_choice("missing", missing, ("error", "skip"))
    allowing = Skipping(reducer.scale, reducer) if missing == "skip" else reducer
    return Preprocessed(Reduced(allowing, head, count), as_steps(steps))


def predictor(reducer: Linear, head: Head, count: Any, steps: Any, missing: Any) -> Learner:
    if is_auto(count):
        return Tuned(reduced(reducer, head, None, steps, missing))
    require(is_count(count), "n_components", count, '"auto" or a whole number, 1 or more')
    learner = reduced(reducer, head, int(count), steps, missing)
    return Calibrated(learner) if head.needs_calibration else learner
