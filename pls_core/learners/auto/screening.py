"""Choosing the ridge regressions to fit: every recipe on a few rows, the better ones on more.

This is successive halving: Jamieson and Talwalkar (2016), "Non-stochastic best arm identification
and hyperparameter optimization", AISTATS. The leading recipes of spectra then learn a relevance for
each variable, and enter again with it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from ...core.dataset import Dataset
from ...core.targets import number_by_first_appearance
from ...linalg.arrays import Array, first_occurrences, safe_divide
from ...preprocessing.steps import Step, Transform, learn_steps
from .recipes import RIDGE_METHODS, Recipe, logarithmic_recipes, ridge_recipes
from .relevance import learn_relevance
from .ridge import Ridge

# How many rows each round uses, and how many recipes it passes on.
ROWS_IN_ROUNDS, _PASSED_IN_ROUNDS = (64, 160), (12, 8)
_RECIPES_WITH_LOGARITHMS = 8
_ROWS_PER_OUTPUT = 4
# How many preparations learn a relevance, and from how many samples at most.
_PREPARATIONS_WITH_RELEVANCE, _SAMPLES_FOR_RELEVANCE = 4, 300
_SAMPLES_FOR_PENALTIES = 100


@dataclass(frozen=True, eq=False)
class Finalist:
    """A recipe that passed the screening, with the ridge penalty that suited it."""

    recipe: Recipe
    penalty: float
    log_error: float
    relevance: Array | None = None  # (p,) the weights of the variables, if they are not all 1


def choose_ridges(data: Dataset, Y: Array, spectrum: bool) -> list[Finalist]:
    """Return the ridge regressions that predict Y best on subsets of the rows.

    One that is linear in X is always among them, to fall back on.
    """
    n_first, n_second = (max(n, _ROWS_PER_OUTPUT * Y.shape[1]) for n in ROWS_IN_ROUNDS)
    ranked = _rank_recipes(data, Y, ridge_recipes(data, spectrum), n_first)
    if spectrum:
        leading = [one.recipe for one in ranked[:_RECIPES_WITH_LOGARITHMS]]
        ranked += _rank_recipes(data, Y, logarithmic_recipes(data, leading), n_first)
    finalists = _take_best(ranked, _PASSED_IN_ROUNDS[0])
    if count_samples(data) > n_first:
        ranked = _rank_recipes(data, Y, [one.recipe for one in finalists], n_second)
        finalists = _take_best(ranked, _PASSED_IN_ROUNDS[1])
    return finalists + _learn_relevances(data, Y, finalists) if spectrum else finalists


def _rank_recipes(data: Dataset, Y: Array, recipes: Sequence[Recipe], count: int) -> list[Finalist]:
    """Tune each recipe on `count` samples, and return them all, best first."""
    subset, rows = _one_row_per_sample(data, count)
    tuned = []
    for alike, _, X in prepare_recipes(subset, recipes):
        ridge = Ridge(X, subset.row_weights, alike[0])
        tuned += [Finalist(recipe, *ridge.tune(Y[rows], recipe)) for recipe in alike]
    return sorted(tuned, key=lambda one: one.log_error)


def _take_best(tuned: Sequence[Finalist], count: int) -> list[Finalist]:
    """Return the best `count`, the best of a linear method, and the best that is linear in X."""
    ranked = sorted(tuned, key=lambda one: one.log_error)
    linear_method = next(one for one in ranked if one.recipe.has_linear_method)
    linear_in_x = next(one for one in ranked if one.recipe.is_linear_in_x)
    return list(dict.fromkeys([*ranked[:count], linear_method, linear_in_x]))


def _learn_relevances(data: Dataset, Y: Array, finalists: Sequence[Finalist]) -> list[Finalist]:
    """Return the best variants of the leading finalists that learn a weight for each variable."""
    leading = list(dict.fromkeys(replace(one.recipe, method="ridge") for one in finalists))
    subset, rows = _one_row_per_sample(data, _SAMPLES_FOR_RELEVANCE)
    few = evenly_spaced_rows(subset.y, max(_SAMPLES_FOR_PENALTIES, _ROWS_PER_OUTPUT * Y.shape[1]))
    weights, variants = subset.row_weights[few], []
    for (recipe,), _, X in prepare_recipes(subset, leading[:_PREPARATIONS_WITH_RELEVANCE]):
        plain = Ridge(X[few], weights, recipe)
        penalty = plain.tune(Y[rows[few]], recipe)[0]
        for steps, relevance in learn_relevance(plain.standardise(X), Y[rows], penalty):
            ridge = Ridge(X[few], weights, recipe, relevance)
            for method in RIDGE_METHODS:
                variant = replace(recipe, method=method, relevance_steps=steps)
                variants.append(Finalist(variant, *ridge.tune(Y[rows[few]], variant), relevance))
    variants.sort(key=lambda one: one.log_error)
    return variants[: _PASSED_IN_ROUNDS[1] if len(few) < len(rows) else None]


def _one_row_per_sample(data: Dataset, count: int) -> tuple[Dataset, Array]:
    """Return the first rows of up to `count` samples, spread over y, and those rows' numbers.

    Replicates agree on y, which would pass for a lack of noise.
    """
    samples = sample_numbers(data)
    firsts, sample_weights = first_occurrences(samples), np.bincount(samples, data.row_weights)
    chosen = evenly_spaced_rows(data.y[firsts], count)
    weights = safe_divide(sample_weights[chosen], sample_weights.mean())
    return data.take_rows(firsts[chosen], weights), firsts[chosen]


def prepare_recipes(
    data: Dataset, recipes: Sequence[Recipe]
) -> Iterator[tuple[list[Recipe], tuple[Transform, ...], Array]]:
    """Yield the recipes that share their steps and scaling, those steps fitted, and X after them.

    Recipes whose steps begin alike share those steps' results.
    """
    # The transforms, and the data after them, for each prefix of the current steps.
    cache: dict[tuple[Step, ...], tuple[tuple[Transform, ...], Dataset]] = {(): ((), data)}
    ordered = sorted(recipes, key=lambda recipe: (list(map(repr, recipe.steps)), str(recipe.scale)))
    for (steps, _), group in groupby(ordered, lambda recipe: (recipe.steps, recipe.scale)):
        cache = {prefix: item for prefix, item in cache.items() if prefix == steps[: len(prefix)]}
        for count in range(len(cache), len(steps) + 1):
            earlier, before = cache[steps[: count - 1]]
            transforms, after = learn_steps(steps[count - 1 : count], before)
            cache[steps[:count]] = earlier + transforms, after
        transforms, after = cache[steps]
        yield list(group), transforms, np.asarray(after.X)


def sample_numbers(data: Dataset) -> Array:
    """Return (n,) numbers that are equal for replicates: rows with the same group and y."""
    assert data.groups is not None
    y_codes = np.unique(data.y.reshape(data.n), return_inverse=True)[1]
    return number_by_first_appearance(data.groups * data.n + y_codes)


def count_samples(data: Dataset) -> int:
    """Return the number of samples, counting replicates once."""
    return int(sample_numbers(data).max() + 1)


def evenly_spaced_rows(y: Array, count: int) -> Array:
    """Return the sorted indices of at most `count` rows, evenly spaced in the order of y."""
    ranks = np.linspace(0, len(y) - 1, min(count, len(y))).round().astype(int)
    return np.sort(np.argsort(y.reshape(len(y)), kind="stable")[ranks])
