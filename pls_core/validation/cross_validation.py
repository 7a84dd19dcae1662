"""`cross_validate`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypedDict, overload

import numpy as np

from ..core.copies import find_copies
from ..core.dataset import Dataset
from ..core.errors import FewerComponentsWarning, warn
from ..core.learner import HeldOut, Learner
from ..core.losses import SquaredError
from ..core.names import row_names
from ..core.plans import Folds
from ..core.progress import Progress, Tick, ignore
from ..core.splits import make_folds, merged_folds, units_of
from ..core.targets import require_measured
from ..core.tasks import Classification, Regression
from ..learners.foreign import Foreign
from ..linalg import blocks
from ..linalg.arrays import Array
from ..models.model import Model
from ..models.roles import Classifier, Regressor
from .classification import ClassificationResult
from .executors import PIECES, run_pieces
from .pairs import Pairs, holds_pairs
from .posteriors import calibrated_scores, needs_temperature
from .regression import RegressionResult

if TYPE_CHECKING:
    from typing_extensions import Unpack


class _Options(TypedDict, total=False):
    sample_weight: Any
    repeats: int
    seed: int
    calibrate: bool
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
    calibrate: bool = False,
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
        label for each row, lists of held-out rows, a scikit-learn splitter, or (train, test)
        pairs. The default leaves out one group or row at a time up to 100 of them, and takes
        10 folds beyond.
    groups
        A label for each row. Rows of one group never straddle a split, inner splits included.
        Without groups, the default and numbered folds keep the copies of a row together.
    sample_weight
        How often each row occurs. Used in the fits and in the errors.
    repeats
        How many times to deal the folds afresh.
    calibrate
        Whether each fold of a classifier also learns its temperature, from inner folds. That costs
        a whole `fit` a fold, and changes only the result's `probabilities`.
    executor
        A `concurrent.futures` executor to spread the folds over.
    progress
        Whether a slow run shows a bar when standard error is a terminal.

    Returns a `RegressionResult` or a `ClassificationResult`.
    """
    learner, data = prepared(model, X, y, sample_weight, groups)
    copies = find_copies(data)
    folds = make_folds(cv, data, repeats, seed, copies=copies, groups=groups)
    require_measured_in_folds(data, folds)

    def run(folds: Folds) -> HeldOut:
        with Progress("cross-validating", len(folds), progress) as bar:
            if executor is None or blocks.is_dask(data.X):
                return held_out(learner, data, folds, bar.advance)
            return _spread(learner, data, folds, executor, bar.advance)

    held = run(folds)
    if learner.asked and held.reached.min() < learner.asked:
        least, most = held.reached.min(), held.reached.max()
        warn(
            FewerComponentsWarning(
                f"asked for {learner.asked} components, but the folds hold "
                f"{least if least == most else f'{least} to {most}'}; beyond that a fold repeats "
                "its last prediction"
            )
        )
    pairs, fields = None, dict[str, Any](model=repr(model), sample_names=row_names(X))
    if isinstance(data.task, Classification):
        pairs = _pairs(data, folds, held, units_of(data, copies), seed, run)
        fields["overconfident"] = not calibrate and needs_temperature(learner)
        if calibrate and isinstance(model, Model):  # other estimators' scores are final already
            with Progress("calibrating", len(folds), progress) as bar, np.errstate(all="ignore"):
                fields["calibrated"] = calibrated_scores(learner, data, folds, bar.advance)
    return result_of(learner, data, folds, held, copies, pairs, **fields)


def _complete_misses(held: HeldOut) -> Array | None:
    """None unless every fold's model had components."""
    return None if held.misses is None or np.isnan(held.misses).any() else held.misses


def result_of(
    learner: Learner,
    data: Dataset,
    folds: Folds,
    held: HeldOut,
    copies: Array | None,
    pairs: Pairs | None,
    **fields: Any,
) -> RegressionResult | ClassificationResult:
    task = data.task
    fields.update(_common_fields(learner, data, folds, held, copies))
    if isinstance(task, Classification):
        fields["misses"] = _complete_misses(held)
        return ClassificationResult(classes=task.classes, scores=held.values, pairs=pairs, **fields)
    assert isinstance(task, Regression)
    return RegressionResult(
        responses=task.labels, standardised=standardises(learner, data), **fields
    )


def require_measured_in_folds(data: Dataset, folds: Folds) -> None:
    if isinstance(data.task, Regression) and data.has_unmeasured:
        for fit in np.arange(len(folds))[:, None]:
            weights = folds.weights(fit, data.weights)[0]
            require_measured(data.y, weights, data.task.labels, f"that fold {fit[0]} trains on")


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


def standardises(learner: Learner, data: Dataset) -> bool:
    loss = learner.loss(data.task)
    return isinstance(loss, SquaredError) and loss.standardised


def _common_fields(
    learner: Learner, data: Dataset, folds: Folds, held: HeldOut, copies: Array | None
) -> dict[str, Any]:
    task, rows, ungrouped = data.task, folds.rows, data.groups is None and copies is None
    return dict(
        y=task.decoded(data.y[rows]),
        rows=rows,
        folds=folds.fits,
        fold_components=held.reached if held.reached.min() >= 0 else None,
        weights=np.broadcast_to(1.0, len(rows)) if data.weights is None else data.weights[rows],
        groups=rows if ungrouped else units_of(data, copies)[rows],
        copies=0 if copies is None else data.n - 1 - int(copies.max()),
        n_components=np.arange(1, len(held.values) + 1) if learner.asked else None,
        predictions=task.decoded(held.predicted(task)),
    )


def _pairs(
    data: Dataset,
    folds: Folds,
    held: HeldOut,
    units: Array,
    seed: int,
    run: Callable[[Folds], HeldOut],
) -> Pairs | None:
    """From these folds if they can, or else from one more partition. A result keeps no X."""

    def layout(folds: Folds) -> tuple[Array, Array, Array]:
        return data.y[folds.rows], folds.fits, data.row_weights[folds.rows]

    if holds_pairs(*(own := layout(folds))):
        return Pairs(held.values, *own, folds.rows, units)
    merged = merged_folds(folds, data, seed)
    if merged is None or not holds_pairs(*layout(merged)):
        return None
    try:
        return Pairs(run(merged).values, *layout(merged), merged.rows, units)
    except ValueError:  # a model may need more rows than these folds leave; the rest still stands
        return None


def _spread(learner: Learner, data: Dataset, folds: Folds, executor: Any, tick: Tick) -> HeldOut:
    parts = np.array_split(np.arange(len(folds)), min(PIECES, len(folds)))
    jobs = [(learner, data, folds.subset(fits)) for fits in parts]
    pieces = run_pieces(held_out, jobs, list(map(len, parts)), executor, tick)
    return HeldOut.joined(folds, list(zip(parts, pieces)))
