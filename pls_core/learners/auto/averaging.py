"""The learners of `AutoPLS` and `AutoPLSDA`, which fit many models and weight them.

A member's weight is its held-out loss to the power -(1 + √n / 6), for n groups, times e^-¼ for each
step of relevance that it learned. The rule is our own. The noise in a loss falls as 1/√n, so more
groups justify sharper weights; and relevance is learned from the rows that judge it, so it must win
by a margin. The losses are optimistic. They serve only as weights, and are not shown.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ...core.copies import label_identical_rows
from ...core.dataset import Dataset
from ...core.learner import Fitted, Learner
from ...core.losses import Setting, total_sum_of_squares
from ...core.parameters import as_scale
from ...core.targets import number_by_first_appearance
from ...core.tasks import Regression
from ...core.temperature import Brier
from ...core.workload import Workload
from ...linalg import memory, threads, tolerances
from ...linalg.arrays import Array, Source, first_occurrences, safe_divide
from ...linalg.kernels import RadialKernel
from ...preprocessing.transforms import Transform, apply_transforms
from ...reduction.pls_reducer import PLSReducer, VIPSelectionReducer
from ..associations import measure_associations
from ..heads import Head, LeastSquares
from ..preprocessed import FittedPipeline, Preprocessed
from ..reduced import Reduced
from ..tuned import Tuned
from .averages import ClassAverage, Member, ResponseAverage, ResponseAverages
from .every_row import refit_to_every_row
from .recipes import Recipe, is_spectrum, selection_sizes
from .ridge import Ridge, RidgeFit
from .ridge_classifier import calibrate_ridges
from .screening import (
    ROWS_IN_ROUNDS,
    Finalist,
    choose_ridges,
    count_samples,
    evenly_spaced_rows,
    prepare_recipes,
    sample_numbers,
)

_LOG_PRIOR_PER_STEP = -0.25
_PLS_ODDS = 0.5  # so PLS, ridge and kernel ridge each start with a third
_MIN_WEIGHT = 0.005
_MAX_LANDMARKS = 2000
_MEMBERS_OF_EVERY_ROW = 2  # of each method; each costs a pass with every landmark
_MIN_SAMPLES_TO_SCREEN = 3
# With fewer rows, the Gram matrices are so small that threads gain nothing.
_MIN_ROWS_FOR_FITS_ON_THREADS, _MIN_ROWS_FOR_MEMBERS_ON_THREADS = 100, 400


class _Trial(NamedTuple):
    """A fitted recipe with its held-out loss, before it is given a weight."""

    recipe: Recipe
    fitted: FittedPipeline[Fitted]
    loss: float


class _Averaged(Learner):
    """What the two automatic learners share."""

    def workload(self, data: Dataset, n_fits: int, n_partitions: int) -> Workload:
        """Return the demands of fits that each prepare X many ways, and solve Gram matrices."""
        m = min(data.n, _MAX_LANDMARKS)
        screening = 100 * min(data.n, ROWS_IN_ROUNDS[-1]) ** 2
        cells = 2 * data.X.size + screening + m * (16 * data.X.shape[1] + 5 * m)
        return Workload(n_fits, cells, allows_threads=data.n >= _MIN_ROWS_FOR_FITS_ON_THREADS)


@dataclass(frozen=True)
class AveragedRegression(_Averaged):
    """The learner of `AutoPLS`."""

    def fit(self, data: Dataset, setting: Setting = Setting()) -> ResponseAverages:
        """Fit an average of models for each response, on the rows where it was measured."""
        measured_weights = ~np.isnan(data.y.T) * data.row_weights  # (q, n)
        averages = []
        for j, weights in enumerate(measured_weights):
            if not weights.any():
                raise ValueError(
                    f"response {j} was measured on none of a fold's training rows; use more folds"
                )
            single = replace(
                data, task=Regression(1, is_1d=True), y=data.y[:, [j]], weights=weights
            )
            averages.append(self._fit_response(_merge_duplicate_rows(single)))
        return ResponseAverages(averages, int(measured_weights.sum(axis=1).argmax()))

    def _fit_response(self, data: Dataset) -> ResponseAverage:
        """Fit ridge, kernel ridge and PLS models to one response, and weight them by their loss.

        With a constant y, or too few samples to screen, a plain PLS is the only member.
        """
        y, total_ss = data.y[:, 0], total_sum_of_squares(data.y, data.row_weights)[0]
        variance = float(total_ss / data.row_count_and_weight[1])
        trials, pls_recipes = [], [Recipe("PLS")]
        if 0 < variance < np.inf and count_samples(data) >= _MIN_SAMPLES_TO_SCREEN:

            def judge(fits: Sequence[RidgeFit], judged: Dataset) -> list[tuple[Fitted, float]]:
                """Return each regression with its mean squared error over the variance of y."""
                squares = (fit.held_out_errors[:, 0] ** 2 / variance for fit in fits)
                losses = (np.average(each, weights=judged.row_weights) for each in squares)
                return [(fit.model, float(loss)) for fit, loss in zip(fits, losses)]

            trials = _fit_ridges(data, data.y, spectrum := is_spectrum(data), judge)
            pls_recipes = _pls_recipes(data, trials, spectrum)
        trials += [_fit_pls(data, recipe, LeastSquares()) for recipe in pls_recipes]
        members = _weight_members(trials, data, tolerances.LOSS_NOISE)
        return ResponseAverage(members, float(y.min()), float(y.max()))


@dataclass(frozen=True)
class AveragedClassification(_Averaged):
    """The learner of `AutoPLSDA`."""

    head: Head

    def fit(self, data: Dataset, setting: Setting = Setting()) -> ClassAverage:
        """Fit ridge and PLS classifiers, and weight them by their held-out Brier scores."""
        data, trials, spectrum = _merge_duplicate_rows(data), [], False
        if count_samples(data) >= _MIN_SAMPLES_TO_SCREEN:
            brier = self.head.loss(data.task, PLSReducer(as_scale(True)))
            assert isinstance(brier, Brier)
            indicators, spectrum = np.eye(data.task.n_outputs)[data.y], is_spectrum(data)
            trials = _fit_ridges(data, indicators, spectrum, partial(calibrate_ridges, brier=brier))
        recipes = _pls_recipes(data, trials, spectrum)
        trials += [_fit_pls(data, recipe, self.head) for recipe in recipes]
        # A run of right answers does not show that a loss is below what one mistake would cost.
        return ClassAverage(_weight_members(trials, data, loss_floor=1 / data.n))


def _merge_duplicate_rows(data: Dataset) -> Dataset:
    """Return the rows that have weight, with a sample's identical rows merged into one heavier row.

    The result always has groups: the user's, or else the sets of identical rows.
    """
    data = data.drop_unweighted_rows()
    same = label_identical_rows(data.X)
    groups = same if data.groups is None else data.groups
    data = replace(data, groups=groups if groups.any() else same)  # one group cannot be held out
    copies = number_by_first_appearance(sample_numbers(data) * data.n + same)
    return data.take_rows(first_occurrences(copies), np.bincount(copies, data.row_weights))


def _fit_ridges(
    data: Dataset,
    Y: Array,
    spectrum: bool,
    judge: Callable[[Sequence[RidgeFit], Dataset], Sequence[tuple[Fitted, float]]],
) -> list[_Trial]:
    """Screen the ridge recipes, and return the best ones fitted to Y, with their losses.

    `judge` turns regressions of some rows into models and their losses. Beyond `_MAX_LANDMARKS`
    rows, those losses come from the landmarks, and the best models are then fitted to every row.
    """
    standard_y = safe_divide(Y - Y[0], np.ptp(Y))
    finalists = choose_ridges(data, standard_y, spectrum)
    # A sample weighs 1 on average, as it did when the penalties were chosen.
    weights = data.row_weights * (count_samples(data) / data.row_count_and_weight[1])
    rows = evenly_spaced_rows(data.y, _MAX_LANDMARKS)
    landmarks = data.take_rows(rows, weights[rows])
    assert landmarks.groups is not None
    if not landmarks.groups.any():  # one group cannot be held out
        landmarks = replace(landmarks, groups=np.arange(landmarks.n))
    solved = _solve_finalists(landmarks, Y[rows], finalists)
    judged = judge([one.fit for one in solved], landmarks)
    if len(rows) < data.n and judged:
        ranked = [solved[j] for j in np.argsort([loss for _, loss in judged], kind="stable")]
        solved = [one.with_every_row(data.X, Y, weights) for one in _worth_refitting(ranked)]
        judged = judge([one.fit for one in solved], landmarks)
    return [
        _Trial(one.finalist.recipe, FittedPipeline(one.transforms, data.columns, model), loss)
        for one, (model, loss) in zip(solved, judged)
    ]


class _Solved(NamedTuple):
    """A finalist's ridge regression, with the steps and the scaling that lead to it."""

    finalist: Finalist
    transforms: tuple[Transform, ...]
    kernel: RadialKernel
    fit: RidgeFit

    def with_every_row(self, X: Source, Y: Array, weights: Array) -> "_Solved":
        """Return this with its model fitted to all these rows. Its errors stay the landmarks'."""
        linear, penalty = self.finalist.recipe.has_linear_method, self.finalist.penalty
        preprocess = partial(apply_transforms, self.transforms)
        model = refit_to_every_row(self.kernel, linear, penalty, X, Y, weights, preprocess)
        return self._replace(fit=replace(self.fit, model=model))


def _solve_finalists(data: Dataset, Y: Array, finalists: Sequence[Finalist]) -> list[_Solved]:
    """Return each finalist fitted to the rows. Those that differ only in method share a solver."""
    by_recipe, units = {one.recipe: one for one in finalists}, np.asarray(data.groups)

    def solve(prepared: tuple[list[Finalist], tuple[Transform, ...], Array]) -> list[_Solved]:
        """Fit the finalists that share these fitted steps, this X and one relevance."""
        sharing, transforms, X = prepared
        ridge = Ridge(X, data.row_weights, sharing[0].recipe, sharing[0].relevance)
        fits = (ridge.fit(Y, one.recipe.has_linear_method, one.penalty, units) for one in sharing)
        return [_Solved(one, transforms, ridge.kernel, fit) for one, fit in zip(sharing, fits)]

    groups = (
        ([by_recipe[recipe] for recipe in alike if recipe.relevance_steps == steps], transforms, X)
        for alike, transforms, X in prepare_recipes(data, list(by_recipe))
        for steps in sorted({recipe.relevance_steps for recipe in alike})
    )
    n_threads = (
        memory.max_threads(3 * data.n**2 + 2 * data.X.size)
        if data.n >= _MIN_ROWS_FOR_MEMBERS_ON_THREADS
        else 1
    )
    return [one for solved in threads.run(solve, groups, n_threads) for one in solved]


def _worth_refitting(ranked: Sequence[_Solved]) -> list[_Solved]:
    """Return the best few of each method, and the best that is linear in X, to fall back on."""
    recipes = [one.finalist.recipe for one in ranked]
    fallback = next(recipe for recipe in recipes if recipe.is_linear_in_x)
    return [
        ranked[j]
        for j, recipe in enumerate(recipes)
        if recipe is fallback
        or [other.method for other in recipes[:j]].count(recipe.method) < _MEMBERS_OF_EVERY_ROW
    ]


def _pls_recipes(data: Dataset, ridges: Sequence[_Trial], spectrum: bool) -> list[Recipe]:
    """Return the PLS models to try: the plain one, and others to suit the table.

    A spectrum gets the steps of its best linear ridge, and another table gets selections.
    """
    if not spectrum:
        return [Recipe("PLS", keep=keep) for keep in (None, *selection_sizes(data.columns.count))]
    linear = [
        one for one in ridges if one.recipe.has_linear_method and not one.recipe.relevance_steps
    ]
    best = [replace(one.recipe, method="PLS") for one in sorted(linear, key=lambda one: one.loss)]
    return list(dict.fromkeys([Recipe("PLS"), *best[:1]]))


def _fit_pls(data: Dataset, recipe: Recipe, head: Head) -> _Trial:
    """Fit a PLS recipe with its components chosen by cross-validation; return it with its loss."""
    pls = PLSReducer(as_scale(recipe.scale))
    reducer = VIPSelectionReducer(pls.scale, pls, recipe.keep) if recipe.keep else pls
    tuned = Tuned(Preprocessed(Reduced(reducer, head), recipe.steps))
    curve = tuned.loss_curve(data)
    fitted = tuned.inner.fit(data, curve.best).with_temperature(curve)
    assert isinstance(fitted, FittedPipeline)
    if fitted.associations is None and not recipe.keep:
        fitted = replace(fitted, associations=measure_associations(data))
    loss = float(curve.losses[curve.settings.index(curve.best)])
    # K was chosen on these folds, which flatters it beside a ridge, whose λ was not.
    optimism = 1 + (fitted.n_components or 0) / data.n if isinstance(data.task, Regression) else 1
    return _Trial(recipe, fitted, optimism * loss)


def _weight_members(trials: Sequence[_Trial], data: Dataset, loss_floor: float) -> list[Member]:
    """Weight the models by their held-out losses, and return those that count, heaviest first.

    `loss_floor` is added to each loss. The best PLS of all the variables stays whatever its weight,
    to be inspected.
    """
    recipes, models, losses = zip(*trials)
    assert data.groups is not None
    power = 1 + np.sqrt(data.groups.max() + 1) / 6
    log_weights = -power * np.log(np.nan_to_num(losses, nan=np.inf) + loss_floor)
    log_weights += _log_priors(recipes)
    weights = _normalise_weights(log_weights, np.ones(len(log_weights), bool))
    linear_in_x = np.array([recipe.is_linear_in_x for recipe in recipes])
    fallbacks = _normalise_weights(log_weights, linear_in_x)
    is_pls = [recipe.method == "PLS" and not recipe.keep for recipe in recipes]
    best_pls = np.where(is_pls, log_weights, -np.inf).argmax()
    return [
        Member(recipes[j], models[j], float(weights[j]), float(fallbacks[j]), bool(j == best_pls))
        for j in np.argsort(-log_weights, kind="stable")
        if weights[j] or fallbacks[j] or j == best_pls
    ]


def _log_priors(recipes: Sequence[Recipe]) -> Array:
    """Return each recipe's log weight before its loss is known.

    The few PLS models together have `_PLS_ODDS` against the many ridges, which are much alike.
    """
    priors = np.exp([_LOG_PRIOR_PER_STEP * recipe.relevance_steps for recipe in recipes])
    is_pls = np.array([recipe.method == "PLS" for recipe in recipes])
    priors[is_pls] = _PLS_ODDS * (priors[~is_pls].sum() or 1.0) / is_pls.sum()
    return np.asarray(np.log(priors))


def _normalise_weights(log_weights: Array, mask: Array) -> Array:
    """Turn log weights into weights that sum to 1 over the mask, with negligible ones set to 0."""
    weights = np.exp(np.where(mask, log_weights, -np.inf) - log_weights[mask].max())
    weights *= weights >= _MIN_WEIGHT * weights.sum()
    return safe_divide(weights, weights.sum())
