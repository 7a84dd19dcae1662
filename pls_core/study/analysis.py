"""Fitting a table's model, and validating the whole procedure."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..core.errors import warn
from ..core.progress import Progress
from ..core.splits import DEFAULT_FOLDS
from ..inspection.diagnostics import Diagnostics, diagnose
from ..linalg.arrays import Array
from ..models.model import Model
from ..models.pca import PCA
from ..models.roles import Classifier, Regressor
from ..preprocessing import Step
from ..validation.classification import ClassificationResult
from ..validation.comparison import Comparison, compare
from ..validation.cross_validation import cross_validate
from ..validation.evaluation import evaluate
from ..validation.regression import RegressionResult
from .catalogue import add_imputation, build_model
from .chance import SIGNIFICANCE_LEVEL, chance_p_value, guessing_baseline
from .class_choice import assume_priors
from .design import Confounder, check_shared_groups, find_confounder
from .error_bounds import error_interval
from .prediction import match_columns, unusable_rows
from .replicates import group_hidden_replicates
from .samples import Samples, prepare_for_validation
from .wording import format_count, format_names

TaskResult = RegressionResult | ClassificationResult

_EXPLORED_VARIANCE = 0.95
_MAX_EXPLORED_COMPONENTS = 10
_MIN_ROWS_TO_EXPLORE = 5
_MIN_ROWS_FOR_ROBUST_PCA = 20  # among fewer rows, a robust fit takes ordinary ones for outliers


@dataclass(frozen=True, eq=False)
class Validation:
    """Cross-validation of a model and of two baselines, all on the same folds."""

    result: TaskResult
    plain_pls: TaskResult | None  # None if the model is itself plain PLS, or OPLS
    guessing: TaskResult
    p_values: Array  # (q,) for each target, against chance
    confounders: tuple[Confounder | None, ...]  # for each target
    errors_without_outliers: Array  # (q,) NaN unless that is under half of the error with them
    errors_at_equal_priors: Array  # (q,) the model's own, unless its classes have other priors

    @property
    def n_folds(self) -> int:
        return int(self.result.folds.max()) + 1

    @cached_property
    def comparison(self) -> Comparison:
        """The paired test of the model against `plain_pls`, which there must be."""
        assert self.plain_pls is not None
        return compare(self.result, self.plain_pls)

    @property
    def beats_chance(self) -> Array:
        """Whether each target (q,) beats guessing, in a way that no batch or order explains."""
        return np.asarray(self.beats_guessing & [found is None for found in self.confounders])

    @property
    def beats_guessing(self) -> Array:
        """Whether each target (q,) is predicted significantly, and better than by guessing."""
        is_significant = self.p_values <= SIGNIFICANCE_LEVEL
        return np.asarray(is_significant & (self.errors_at_equal_priors < self.chance_errors))

    @property
    def chance_errors(self) -> Array:
        """The error (q,) of guessing each target: by the mean, or by a class drawn at random.

        Holding a sample out makes its class rarer, so the commonest class can be a worse guess
        than a random one.
        """
        if isinstance(self.result, ClassificationResult):
            return np.array([1 - 1 / len(self.result.classes)])
        return target_errors(self.guessing)


@dataclass(frozen=True, eq=False)
class TestOutcome:
    """How a model did on a test table."""

    samples: Samples
    result: TaskResult
    failed: Array  # (q,) whether the error's interval lies wholly above the cross-validated one
    outliers: Array  # (m,) whether each row is an outlier
    shared_groups: tuple[str, ...]  # those that are in the training table too


@dataclass(frozen=True, eq=False)
class Study:
    """A model fitted to a table, with its diagnostics, its validation and any test."""

    samples: Samples
    model: Regressor | Classifier | PCA
    diagnostics: Diagnostics
    validation: Validation | None = None  # None for an exploration
    test: TestOutcome | None = None
    omitted_classes: tuple[str, ...] = ()  # those with too few samples to learn

    @property
    def outlier_rows(self) -> Array:
        """A mask (n,) of the training rows that are outliers: the samples to check."""
        return _outlier_rows(self.diagnostics)

    @property
    def pca(self) -> PCA:
        """The model of an exploration, which is always a PCA."""
        assert isinstance(self.model, PCA)
        return self.model


def target_errors(result: TaskResult) -> Array:
    """Return the RMSE of each target (q,), or a classifier's balanced error (1,)."""
    if isinstance(result, RegressionResult):
        return np.asarray(result.rmse[-1])
    return result.balanced_error[-1:]


def training_errors(study: Study) -> Array:
    """Return `target_errors` on the rows that the model was fitted to, which estimates nothing."""
    samples = study.samples
    assert not isinstance(study.model, PCA)
    predicted = study.model.predict(samples.X)
    if samples.has_classes:
        return _balanced_error(samples.y, predicted)
    errors = predicted.reshape(len(samples), -1) - samples.y_columns
    return np.asarray(np.sqrt(np.nanmean(errors**2, axis=0)))


def fit_and_validate(
    samples: Samples,
    name: str,
    steps: Sequence[Step],
    components: int | None,
    priors: Sequence[str] = (),
) -> Study:
    """Cross-validate the model called `name` against the baselines, and fit it to all the rows.

    `priors` is as `assume_priors` takes it.
    """
    if not samples.has_classes and name not in ("auto", "pls"):
        incomplete = np.asarray(np.isnan(samples.y_columns).any(axis=1))
        reason = f"a missing target, which --model {name} cannot take"
        samples = samples.drop_rows(incomplete, reason)
    given = samples
    with Progress("finding replicates"):
        samples = prepare_for_validation(group_hidden_replicates(samples))
    omitted = np.setdiff1d(given.y, samples.y).tolist() if samples.has_classes else []
    steps, samples = add_imputation(steps, assume_priors(samples, priors))
    model = build_model(name, samples, steps, components)
    plain_pls = build_model("pls", samples, steps)

    X, y, groups = samples.X, samples.named_y, samples.groups
    n_folds = min(DEFAULT_FOLDS, int(samples.units.max()) + 1)
    result = cross_validate(model, X, y, n_folds, groups)
    plain_result = None
    if name != "opls" and repr(model) != repr(plain_pls):  # OPLS is a PLS, rotated
        plain_result = cross_validate(plain_pls, X, y, n_folds, groups)
    predicted, errors = _at_equal_priors(result, samples)
    pairs = list(zip(result.y.reshape(len(y), -1).T, predicted.reshape(len(y), -1).T))
    p_values = np.array(
        [chance_p_value(*pair, samples.replicates, samples.units) for pair in pairs]
    )
    confounders = tuple(find_confounder(samples, *pair) for pair in pairs)

    with Progress("fitting"):
        model.fit(X, y, groups=groups)
    diagnostics = diagnose(model, X, y, groups=groups, validation=result)
    without = _errors_without_outliers(model, samples, result, _outlier_rows(diagnostics))
    guessing = guessing_baseline(result)
    validation = Validation(result, plain_result, guessing, p_values, confounders, without, errors)
    return Study(samples, model, diagnostics, validation, omitted_classes=tuple(omitted))


def _at_equal_priors(result: TaskResult, samples: Samples) -> tuple[Array, Array]:
    """Return the held-out predictions and `target_errors`, with any prevalence divided out.

    These are tested against chance, since even a good model may never predict a rare class.
    """
    if samples.priors is None:
        return result.predictions[-1], target_errors(result)
    assert isinstance(result, ClassificationResult)
    likelihoods = result.probabilities() / [samples.priors[name] for name in result.classes]
    predicted = result.classes[likelihoods.argmax(axis=1)]
    return predicted, _balanced_error(samples.y, predicted)


def _balanced_error(y: Array, predicted: Array) -> Array:
    """Return the mean (1,) over the classes of y (n,) of the share that is predicted wrongly."""
    return np.array([np.mean([np.mean(predicted[y == label] != label) for label in np.unique(y)])])


def _outlier_rows(diagnostics: Diagnostics) -> Array:
    """Return a mask (n,) of the training rows that are outliers, in X or in the target."""
    return np.asarray(diagnostics.training.outlying | diagnostics.training.y_flagged)


def _errors_without_outliers(
    model: Regressor | Classifier, samples: Samples, result: TaskResult, outliers: Array
) -> Array:
    """Return each target's RMSE (q,) without the outliers, or NaN unless it is under half.

    A smaller gain is not told, since leaving out the worst errors always gives one. An outlier also
    spoils the models that predict the other rows, so those are cross-validated again, but only if
    the outliers hold most of some target's squared error.
    """
    untold, kept = np.full(len(samples.targets), np.nan), ~outliers
    if not isinstance(result, RegressionResult):
        return untold
    y = samples.y_columns
    squared_errors = np.nan_to_num(result.predictions[-1].reshape(y.shape) - y) ** 2
    dominate = squared_errors[outliers].sum(axis=0) > squared_errors[kept].sum(axis=0)
    if not dominate.any():
        return untold
    groups = None if samples.groups is None else samples.groups[kept]
    n_folds = min(DEFAULT_FOLDS, len(np.unique(samples.units[kept])))
    try:
        again = cross_validate(model, samples.X.select_rows(kept), samples.y[kept], n_folds, groups)
    except ValueError:  # too few rows or groups are left for this model
        return untold
    errors = target_errors(again)
    return np.where(errors < target_errors(result) / 2, errors, untold)


def explore(samples: Samples, steps: Sequence[Step], components: int | None) -> Study:
    """Fit a PCA to the samples and find their outliers, for a table with nothing to predict."""
    steps, samples = add_imputation(steps, samples)
    n, p = samples.X.shape
    if n < _MIN_ROWS_TO_EXPLORE or p < 2:
        raise ValueError(
            f"the table has {format_count(n, 'row')} of {format_count(p, 'variable')}, and "
            f"exploring needs {_MIN_ROWS_TO_EXPLORE} rows of 2; "
            + ("add samples" if p > 1 else "add variables, or widen --variables or --include")
            + ", or check --samples"
        )
    scale = samples.axis is None  # the variables of a spectrum share one unit
    if components is None:
        enough = (
            PCA(_EXPLORED_VARIANCE, scale=scale, steps=steps or None).fit(samples.X).n_components_
        )
        components = min(max(2, min(enough, _MAX_EXPLORED_COMPONENTS, n // 5)), p - 1)
    model = PCA(
        components, robust=n >= _MIN_ROWS_FOR_ROBUST_PCA, scale=scale, steps=steps or None
    ).fit(samples.X)
    groups = samples.groups if samples.units.max() >= _MIN_ROWS_TO_EXPLORE - 1 else None
    return Study(samples, model, diagnose(model, samples.X, groups=groups))


def prepare_test_set(
    model: Model, training: Samples, test: Samples, names_are_real: bool, figure: str
) -> Samples:
    """Return the test rows that a model can take, in its columns, and warn of any it trained on.

    `figure` names what such rows would flatter.
    """
    test = replace(test, X=match_columns(model, test.X, training.axis, test.axis).X)
    test = test.drop_rows(unusable_rows(model, test.X), "missing cells in the test table")
    training_rows = {row.tobytes() for row in training.X.cells}
    seen = np.array([row.tobytes() in training_rows for row in test.X.cells])
    if names_are_real:
        seen |= np.isin(test.names.astype(str), training.names.astype(str))
    if seen.any():
        warn(
            UserWarning(
                "these test samples are in the training table too, by name or by their values, "
                f"which flatters {figure}: {format_names(test.names[seen], 50)}"
            )
        )
    return test


def evaluate_test_set(study: Study, test: Samples, names_are_real: bool) -> Study:
    """Return the study with its model's errors on a test set added.

    Warn of test rows that are also training rows. Their names are compared only if
    `names_are_real`, that is, if both tables named their samples. Raise ValueError if the tables
    share groups that give the target away.
    """
    assert study.validation is not None
    shared_groups = check_shared_groups(study.samples, test)
    test = prepare_test_set(study.model, study.samples, test, names_are_real, "the test error")
    if test.has_classes and (unseen_classes := sorted(set(test.y) - set(study.samples.y))):
        warn(
            UserWarning(
                f"the model never saw {format_names(unseen_classes)}, "
                "so those test rows count as mistakes"
            )
        )
    result = evaluate(study.model, test.X, test.named_y, groups=test.groups)
    failed = np.array(
        [
            error_interval(test, result, k)[0]
            > error_interval(study.samples, study.validation.result, k)[1]
            for k in range(len(test.targets))
        ]
    )
    outliers = study.diagnostics.outliers(test.X).outlying
    return replace(study, test=TestOutcome(test, result, failed, outliers, shared_groups))
