"""`cross_validate`."""

from typing import TYPE_CHECKING, Any, TypedDict, overload

import numpy as np

from ..core.dataset import Dataset
from ..core.errors import FewerComponentsWarning, warn
from ..core.learner import HeldOut, Learner
from ..core.plans import Folds
from ..core.progress import Progress, Tick, ignore
from ..core.splits import make_folds
from ..learners.foreign import Foreign
from ..linalg import blocks
from ..models.model import Model
from ..models.roles import Classifier, Regressor
from .executors import PIECES, run_pieces
from .results import ClassificationResult, RegressionResult, result_of

if TYPE_CHECKING:
    from typing_extensions import Unpack


class _Options(TypedDict, total=False):
    sample_weight: Any
    repeats: int
    seed: int
    executor: Any
    progress: bool


@overload
def cross_validate(
    model: Regressor,
    X: Any,
    y: Any,
    cv: Any = None,
    groups: Any = None,
    **options: "Unpack[_Options]",
) -> RegressionResult: ...


@overload
def cross_validate(
    model: Classifier,
    X: Any,
    y: Any,
    cv: Any = None,
    groups: Any = None,
    **options: "Unpack[_Options]",
) -> ClassificationResult: ...


@overload
def cross_validate(
    model: object, X: Any, y: Any, cv: Any = None, groups: Any = None, **options: "Unpack[_Options]"
) -> RegressionResult | ClassificationResult: ...


def cross_validate(
    model: Any,
    X: Any,
    y: Any,
    cv: Any = None,
    groups: Any = None,
    *,
    sample_weight: Any = None,
    repeats: int = 1,
    seed: int = 0,
    executor: Any = None,
    progress: bool = True,
) -> RegressionResult | ClassificationResult:
    """Held-out predictions and errors, for every number of components at once.

    Everything is refitted in every fold, and `model` itself is left unchanged.

    model
        A pls_core model, or any scikit-learn estimator or pipeline. With
        ``n_components="auto"`` this is nested cross-validation.
    cv
        "loo", a number of folds (shuffled by `seed`, stratified for classifiers), one fold
        label for each row, a scikit-learn splitter, or (train, test) pairs. The default leaves
        out one group or row at a time up to 100 of them, and takes 10 folds beyond.
    groups
        A label for each row. Rows of one group never straddle a split, inner splits included.
    sample_weight
        How often each row occurs. Used in the fits and in the errors.
    repeats
        How many times to deal the folds afresh.
    executor
        A `concurrent.futures` executor to spread the folds over.
    progress
        Whether a slow run shows a bar when standard error is a terminal.

    Returns a `RegressionResult` or a `ClassificationResult`.
    """
    learner, data = prepared(model, X, y, sample_weight, groups)
    folds = make_folds(cv, data, repeats, seed)
    with Progress("cross-validating", len(folds), progress) as bar:
        if executor is None or blocks.is_dask(data.X):
            held = held_out(learner, data, folds, bar.advance)
        else:
            held = _spread(learner, data, folds, executor, bar.advance)
    if learner.asked and held.reached.min() < learner.asked:
        least, most = held.reached.min(), held.reached.max()
        warn(
            FewerComponentsWarning(
                f"asked for {learner.asked} components, but the folds hold "
                f"{least if least == most else f'{least} to {most}'}; beyond that a fold repeats "
                "its last prediction"
            )
        )
    return result_of(repr(model), learner, data, folds, held)


def prepared(
    model: Any, X: Any, y: Any, sample_weight: Any, groups: Any
) -> tuple[Learner, Dataset]:
    if isinstance(model, type) or not (hasattr(model, "fit") and hasattr(model, "predict")):
        raise TypeError(
            f"cannot cross-validate {model!r}; pass a model that predicts, such as "
            "PLS(10) or PLSDA(10) (for PCA, use PCR or PCADA)"
        )
    if isinstance(model, Model):
        return model.learner(), model.dataset(X, y, sample_weight, groups)
    foreign = Foreign(model)
    return foreign, foreign.dataset(X, y, sample_weight, groups)


def held_out(learner: Learner, data: Dataset, folds: Folds, tick: Tick = ignore) -> HeldOut:
    """Of every entry up to the model as given."""
    entries = learner.entries(data)
    return learner.guarded(data.X, data.columns.names, learner.held_out, data, folds, entries, tick)


def _spread(learner: Learner, data: Dataset, folds: Folds, executor: Any, tick: Tick) -> HeldOut:
    parts = np.array_split(np.arange(len(folds)), min(PIECES, len(folds)))
    jobs = [(learner, data, folds.subset(fits)) for fits in parts]
    pieces = run_pieces(held_out, jobs, list(map(len, parts)), executor, tick)
    return HeldOut.joined(folds, list(zip(parts, pieces)))
