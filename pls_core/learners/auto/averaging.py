"""The learners of `AutoPLS` and `AutoPLSDA`.

A member's weight goes as its held-out loss to the power -¾√n, for n groups. Those losses
share the scales and the screening, so they serve only as weights, and are never shown.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...core.copies import identical_rows
from ...core.dataset import Dataset
from ...core.learner import Fitted, Learner
from ...core.losses import Entry, response_spread
from ...core.parameters import as_scale
from ...core.targets import by_first_appearance
from ...core.tasks import Regression
from ...linalg import tolerances
from ...linalg.arrays import Array, first_rows, ratio
from ...reduction.pls import Pls, Selecting
from ..head import Head
from ..least_squares import LeastSquares
from ..preprocessed import Prepared, Preprocessed
from ..reduced import Reduced
from ..tuned import Tuned
from .average import ClassAverage, Member, ResponseAverage, ResponseAverages
from .recipes import Recipe, is_spectrum, selections, spectral_steps
from .screening import ridges, sample_numbers, screened, spread

_POWER = 0.75
_LEAST_WEIGHT = 0.005
_MOST_LANDMARKS = 2000  # rows of a ridge member. The PLS members use them all.
_FEWEST_TO_SCREEN = 3
_CLASSIFIERS = 6

Judged = tuple[Recipe, Prepared[Fitted], float]


@dataclass(frozen=True)
class AveragedRegression(Learner):
    """Each response has its own members, from the rows where it was measured."""

    def fit(self, data: Dataset, entry: Entry = Entry()) -> ResponseAverages:
        measured, averages = ~np.isnan(data.y.T) * data.row_weights, []
        for j, weights in enumerate(measured):
            if not weights.any():
                raise ValueError(
                    f"response {j} was measured on none of a fold's training rows; use more folds"
                )
            own = replace(data, task=Regression(1, flat=True), y=data.y[:, [j]], weights=weights)
            averages.append(self._of_one(_distinct(own)))
        return ResponseAverages(averages, int(measured.sum(axis=1).argmax()))

    def _of_one(self, data: Dataset) -> ResponseAverage:
        y, p, judged, plain = data.y[:, 0], data.columns.count, [], [Recipe("PLS")]
        size = float(np.sqrt(response_spread(data.y, data.row_weights)[0] / data.totals[1]))
        if 0 < size < np.inf and sample_numbers(data).max() + 1 >= _FEWEST_TO_SCREEN:
            spectrum = is_spectrum(data)
            recipes = [
                Recipe(method, scale, steps)
                for method in ("ridge", "kernel ridge")
                for scale in (True, False)
                for steps in (spectral_steps(p) if spectrum else [()])
            ]
            judged = _ridges(data, recipes, size)
            best = min((one for one in judged if one[0].is_linear), key=lambda one: one[2])[0]
            plain = [replace(best, method="PLS")]
            plain += [] if spectrum else [Recipe("PLS", keep=count) for count in selections(p)]
        judged += [_pls(data, recipe, LeastSquares()) for recipe in plain]
        members = _weighted(judged, data, tolerances.LOSS_NOISE)
        return ResponseAverage(members, float(y.min()), float(y.max()))


@dataclass(frozen=True)
class AveragedClassification(Learner):
    head: Head

    def fit(self, data: Dataset, entry: Entry = Entry()) -> ClassAverage:
        data, p = _distinct(data), data.columns.count
        if sample_numbers(data).max() + 1 >= _FEWEST_TO_SCREEN and is_spectrum(data):
            tried = [Recipe("PLS", s, steps) for s in (True, False) for steps in spectral_steps(p)]
            finalists = screened(data, np.eye(data.task.outputs)[data.y], tried)[:_CLASSIFIERS]
            recipes = list(dict.fromkeys([Recipe("PLS"), *(one.recipe for one in finalists)]))
        else:
            recipes = [
                Recipe("PLS", s, (), k) for s in (True, False) for k in (None, *selections(p))
            ]
        judged = [_pls(data, recipe, self.head) for recipe in recipes]
        # A run of right answers does not show that a loss is below what one mistake would cost.
        return ClassAverage(_weighted(judged, data, least_loss=1 / data.n))


def _distinct(data: Dataset) -> Dataset:
    """The rows that have weight, with copies merged, and always with groups."""
    data = data.weighted_rows()
    same = identical_rows(data.X)
    groups = same if data.groups is None else data.groups
    data = replace(data, groups=groups if groups.any() else same)  # one group cannot be held out
    copies = by_first_appearance(sample_numbers(data) * data.n + same)
    firsts = first_rows(copies)
    return data.some_rows(firsts, np.bincount(copies, data.row_weights))


def _ridges(data: Dataset, recipes: Sequence[Recipe], size: float) -> list[Judged]:
    standard = (data.y - data.y[0]) / size
    penalties = {one.recipe: one.penalty for one in screened(data, standard, recipes)}
    rows = spread(data.y, _MOST_LANDMARKS)
    data = data.some_rows(rows, data.row_weights[rows])
    data = data.reweighted(data.row_weights * ((sample_numbers(data).max() + 1) / data.totals[1]))
    assert data.groups is not None
    units, judged = data.groups if data.groups.any() else np.arange(data.n), []
    for recipe, transforms, ridge in ridges(data, list(penalties)):
        fitted, error = ridge.fit(data.y[:, 0], recipe.is_linear, penalties[recipe], units)
        judged.append((recipe, Prepared(transforms, data.columns, fitted), error / size**2))
    return judged


def _pls(data: Dataset, recipe: Recipe, head: Head) -> Judged:
    reducer = Pls(as_scale(recipe.scale))
    selecting = Selecting(reducer.scale, reducer, recipe.keep) if recipe.keep else reducer
    tuned = Tuned(Preprocessed(Reduced(selecting, head), recipe.steps))
    curve = tuned.curve(data)
    fitted = tuned.inner.fit(data, curve.best).calibrated(curve)
    assert isinstance(fitted, Prepared)
    # K was chosen on these folds, which flatters it beside a ridge, whose λ was not.
    caution = 1 + (fitted.n_components or 0) / data.n if isinstance(data.task, Regression) else 1
    return recipe, fitted, caution * float(curve.losses[curve.entries.index(curve.best)])


def _weighted(judged: Sequence[Judged], data: Dataset, least_loss: float) -> list[Member]:
    """Heaviest first. The best PLS model stays whatever its weight, to be looked at."""
    recipes, models, losses = zip(*judged)
    assert data.groups is not None
    power = _POWER * np.sqrt(data.groups.max() + 1)
    logs = -power * np.log(np.nan_to_num(losses, nan=np.inf) + least_loss)
    weights = _shares(logs, np.ones(len(logs), bool))
    fallbacks = _shares(logs, np.array([recipe.is_straight for recipe in recipes]))
    shown = np.where([recipe.method == "PLS" for recipe in recipes], logs, -np.inf).argmax()
    return [
        Member(recipes[j], models[j], float(weights[j]), float(fallbacks[j]))
        for j in np.argsort(-logs, kind="stable")
        if weights[j] or fallbacks[j] or j == shown
    ]


def _shares(logs: Array, among: Array) -> Array:
    odds = np.exp(np.where(among, logs, -np.inf) - logs[among].max())
    odds *= odds >= _LEAST_WEIGHT * odds.sum()
    return ratio(odds, odds.sum())
