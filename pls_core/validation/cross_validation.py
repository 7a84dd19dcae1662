"""Cross-validation of any model, and the assembly of its result."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypedDict, overload

import numpy as np

from ..core.copies import find_copies
from ..core.dataframes import row_names
from ..core.dataset import Dataset
from ..core.errors import FewerComponentsWarning, warn
from ..core.learner import HeldOut, Learner, LearnerWrapper
from ..core.losses import SquaredError
from ..core.progress import Progress, ProgressCallback, ignore_progress
from ..core.resampling_schemes import Folds
from ..core.splits import independent_units, make_folds, merge_folds
from ..core.targets import require_measured
from ..core.tasks import Classification, Regression
from ..discriminant.score_lda import ScoreLDA
from ..learners.reduced import Reduced
from ..learners.score_classifier import DiscriminantHead
from ..learners.sklearn_adapter import SklearnAdapter
from ..learners.tuned import Tuned
from ..linalg import blocks, threads
from ..linalg.arrays import Array
from ..models.model import Model
from ..models.roles import Classifier, Regressor
from ..reduction.pca_reducer import PCAReducer
from ..reduction.pls_reducer import PLSReducer
from .acceptance import can_reject, count_rejections
from .classification import ClassificationResult
from .executors import count_pieces, run_on_executor
from .regression import RegressionResult
from .roc import FoldScores, has_several_classes

if TYPE_CHECKING:
    from typing_extensions import Unpack


class _Options(TypedDict, total=False):
    """The keyword-only arguments of `cross_validate`, for its overloads."""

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
    """Cross-validate a model, for every number of components at once.

    Everything is refitted in every fold, and `model` itself is left unchanged.

    Parameters
    ----------
    model : estimator
        A pls_core model that predicts, or any scikit-learn estimator or pipeline. With
        ``n_components="auto"`` this is nested cross-validation.
    X : array-like of shape (n, p)
        The rows to predict from.
    y : array-like of shape (n,) or (n, q)
        Responses, or class labels.
    cv : "loo", int, array-like or splitter, optional
        "loo", a number of folds (shuffled by `seed`, stratified for classifiers), one fold label
        for each row, lists of held-out rows, a scikit-learn splitter, or (train, test) pairs. The
        default is 10 folds. With up to 100 groups or rows, a regression leaves out one at a time,
        and a classifier may take fewer folds, to keep its classes even.
    groups : array-like of shape (n,), optional
        A label for each row. Rows of one group never straddle a split, inner splits included.
        Without groups, the default and numbered folds keep the copies of a row together.
    sample_weight : array-like of shape (n,), optional
        How often each row occurs. Used in the fits and in the errors.
    repeats : int, default 1
        How many times to draw the folds afresh.
    seed : int, default 0
        The seed of the random folds.
    calibrate : bool, default False
        Whether each fold of a classifier also learns its temperature, from inner folds. That costs
        a whole ``fit`` for each fold, and changes only the result's probabilities.
    executor : concurrent.futures.Executor, optional
        An executor to spread the folds over. It is not used for a Dask array.
    progress : bool, default True
        Whether a slow run shows a bar when standard error is a terminal.

    Returns
    -------
    RegressionResult or ClassificationResult
        The held-out predictions and their errors.

    Warns
    -----
    FewerComponentsWarning
        If some fold holds fewer components than were asked for.

    See Also
    --------
    evaluate : Score a fitted model on a test set.
    permutation_test : Test whether the model beats chance.
    compare : Test whether two results differ.

    References
    ----------
    Stone (1974). Cross-validatory choice and assessment of statistical predictions. Journal of the
    Royal Statistical Society B 36, 111-147.
    """
    learner, data = learner_and_dataset(model, X, y, sample_weight, groups)
    copies = find_copies(data)
    folds = make_folds(cv, data, repeats, seed, copies=copies, groups=groups)
    require_measured_in_folds(data, folds)

    def predict(folds: Folds) -> HeldOut:
        """Return the held-out predictions of these folds, showing a progress bar."""
        with Progress("cross-validating", len(folds), progress) as bar:
            if executor is None or blocks.is_lazy(data.X):
                return predict_held_out(learner, data, folds, bar.advance)
            return _predict_on_executor(learner, data, folds, executor, bar.advance)

    held = predict(folds)
    if learner.requested_components and held.n_components.min() < learner.requested_components:
        fewest, most = held.n_components.min(), held.n_components.max()
        found = fewest if fewest == most else f"{fewest} to {most}"
        warn(
            FewerComponentsWarning(
                f"asked for {learner.requested_components} components, but the folds hold "
                f"{found}; beyond that a fold repeats its last prediction"
            )
        )
    pairs, fields = None, dict[str, Any](model=repr(model), sample_names=row_names(X))
    if isinstance(data.task, Classification):
        pairs = _scores_for_auc(data, folds, held, independent_units(data, copies), seed, predict)
        fields["overconfident"] = not calibrate and _needs_temperature(learner)
        if calibrate and isinstance(model, Model):  # other estimators' scores are final already
            with Progress("calibrating", len(folds), progress) as bar, np.errstate(all="ignore"):
                fields["calibrated"] = _temperature_scaled_scores(learner, data, folds, bar.advance)
    result = build_result(learner, data, folds, held, copies, pairs, **fields)
    return count_rejections(result) if can_reject(model) else result


def _complete_indicator_errors(held: HeldOut) -> Array | None:
    """Return the class indicators' squared errors, or None unless every fold has them."""
    return (
        None
        if held.indicator_squared_errors is None or np.isnan(held.indicator_squared_errors).any()
        else held.indicator_squared_errors
    )


def build_result(
    learner: Learner,
    data: Dataset,
    folds: Folds,
    held: HeldOut,
    copies: Array | None,
    pairs: FoldScores | None,
    **fields: Any,
) -> RegressionResult | ClassificationResult:
    """Build the `RegressionResult` or `ClassificationResult` of some held-out predictions.

    `fields` are further fields of the result, such as the model's name.
    """
    task = data.task
    fields.update(_common_fields(learner, data, folds, held, copies))
    if isinstance(task, Classification):
        fields["misses"] = _complete_indicator_errors(held)
        return ClassificationResult(
            classes=task.classes, scores=held.decision_values, pairs=pairs, **fields
        )
    assert isinstance(task, Regression)
    return RegressionResult(
        responses=task.labels, standardised=is_y_standardised(learner, data), **fields
    )


def require_measured_in_folds(data: Dataset, folds: Folds) -> None:
    """Raise ValueError if a fold's training rows have too few measurements of some response."""
    if isinstance(data.task, Regression) and data.has_unmeasured:
        for fit in np.arange(len(folds))[:, None]:
            weights = folds.weights(fit, data.weights)[0]
            require_measured(data.y, weights, data.task.labels, f"that fold {fit[0]} trains on")


def learner_and_dataset(
    model: Any, X: Any, y: Any, sample_weight: Any, groups: Any
) -> tuple[Learner, Dataset]:
    """Return the model's learner and the validated data set, adapting a scikit-learn model."""
    if isinstance(model, type) or not (hasattr(model, "fit") and hasattr(model, "predict")):
        raise TypeError(
            f"cannot cross-validate {model!r}; pass a model that predicts, such as "
            "PLS(10) or PLSDA(10) (for PCA, use PCR or PCADA)"
        )
    if isinstance(model, Model):
        return model.learner(), model.dataset(X, y, sample_weight, groups)
    adapter = SklearnAdapter(model)
    return adapter, adapter.dataset(X, y, sample_weight, groups)


def predict_held_out(
    learner: Learner, data: Dataset, folds: Folds, progress: ProgressCallback = ignore_progress
) -> HeldOut:
    """Return held-out predictions for every setting of the learner, up to the model as given."""
    settings = learner.settings(data)
    return learner.run_with_cell_check(
        data.X, data.columns.names, learner.predict_on_threads, data, folds, settings, progress
    )


def is_y_standardised(learner: Learner, data: Dataset) -> bool:
    """Return whether the learner's loss gives each response equal weight, whatever its unit."""
    loss = learner.loss(data.task)
    return isinstance(loss, SquaredError) and loss.standardised


def _common_fields(
    learner: Learner, data: Dataset, folds: Folds, held: HeldOut, copies: Array | None
) -> dict[str, Any]:
    """Return, by name, the fields that regression and classification results share."""
    task, rows, ungrouped = data.task, folds.rows, data.groups is None and copies is None
    return dict(
        y=task.decode(data.y[rows]),
        rows=rows,
        folds=folds.fits,
        fold_components=held.n_components if held.n_components.min() >= 0 else None,
        weights=np.broadcast_to(1.0, len(rows)) if data.weights is None else data.weights[rows],
        groups=rows if ungrouped else independent_units(data, copies)[rows],
        copies=0 if copies is None else data.n - 1 - int(copies.max()),
        n_components=np.arange(1, len(held.decision_values) + 1)
        if learner.requested_components
        else None,
        predictions=task.decode(held.predictions(task)),
    )


def _scores_for_auc(
    data: Dataset,
    folds: Folds,
    held: HeldOut,
    units: Array,
    seed: int,
    predict: Callable[[Folds], HeldOut],
) -> FoldScores | None:
    """Return held-out scores whose folds mix the classes, for the AUC; None if there are none.

    They are those in `held` if its folds serve. Otherwise, as under leave-one-out, the folds are
    merged and `predict` cross-validates again. That is done now, since a result keeps no X.
    """

    def fold_scores(folds: Folds, scores: Array) -> FoldScores:
        """Return the scores with the class, fold and weight of each."""
        rows = folds.rows
        return FoldScores(scores, data.y[rows], folds.fits, data.row_weights[rows], rows, units)

    if (pairs := fold_scores(folds, held.decision_values)).has_enough_pairs():
        return pairs
    # Groups that hold several classes have no one class to be stratified by.
    stratify = bool(has_several_classes(data.y, units).mean() < 0.5)
    merged = merge_folds(folds, data, seed, stratify)
    if merged is None or not fold_scores(merged, np.empty(0)).has_enough_pairs():
        return None
    try:
        return fold_scores(merged, predict(merged).decision_values)
    except ValueError:  # a model may need more rows than these folds leave; the rest still stands
        return None


def _predict_on_executor(
    learner: Learner, data: Dataset, folds: Folds, executor: Any, progress: ProgressCallback
) -> HeldOut:
    """Return the held-out predictions of all the folds, computed in pieces on an executor."""
    workload = learner.workload(data, len(folds), len(folds.labels))
    parts = np.array_split(np.arange(len(folds)), count_pieces(workload.max_pieces, len(folds)))
    jobs = [(learner, data, folds.subset(fits)) for fits in parts]
    pieces = run_on_executor(predict_held_out, jobs, list(map(len, parts)), executor, progress)
    return HeldOut.concatenate(folds, list(zip(parts, pieces)))


def _needs_temperature(learner: Learner) -> bool:
    """Return whether the learner's posteriors are overconfident without temperature scaling.

    LDA on scores allows for the fitting of plain components, but not for a selection of variables.
    """
    if not isinstance(learner, Tuned):
        return False
    while isinstance(learner, LearnerWrapper):
        learner = learner.inner
    return not (
        isinstance(learner, Reduced)
        and isinstance(learner.reducer, PLSReducer | PCAReducer)
        and isinstance(learner.head, DiscriminantHead)
        and isinstance(learner.head.classifier, ScoreLDA)
    )


def _temperature_scaled_scores(
    learner: Learner, data: Dataset, folds: Folds, progress: ProgressCallback
) -> Array:
    """Return held-out class scores, each scaled by the temperature of its own fold; (E, M, G).

    A temperature must come from the fold's training rows alone, so each fold takes a whole fit,
    inner folds included.
    """
    settings = learner.settings(data)
    values = HeldOut.allocate(data, folds, len(settings)).decision_values

    def predict_fold(fit: int) -> None:
        """Fit one fold, and store its scores under every setting."""
        fitted, slots = learner.fit(folds.training_data(data, fit)), folds.slots(np.array([fit]))[0]
        rows, max_components = np.asarray(data.X[folds.rows[slots]]), fitted.n_components or 0
        for index, (count, _) in enumerate(settings):
            values[index, slots] = fitted.decision_values(
                rows, count if count and count < max_components else None
            )
        progress(1)

    n_threads = learner.workload_of_loop(data, len(folds)).count_threads(len(folds))
    threads.run(predict_fold, range(len(folds)), n_threads)
    return values
