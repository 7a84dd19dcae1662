"""Ranking recipes by successive halving: all of them on a few rows, the better ones on more."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from ...core.dataset import Dataset
from ...core.targets import by_first_appearance
from ...linalg.arrays import Array, first_rows
from ...preprocessing.chain import learn_steps
from ...preprocessing.steps import Step, Transform
from .recipes import Recipe
from .ridge import Ridge

# How many rows each round uses, and how many recipes it passes on.
_ROUNDS = ((64, 16), (160, 8))
_ROWS_PER_OUTPUT = 4


@dataclass(frozen=True)
class Finalist:
    recipe: Recipe
    penalty: float


def screened(data: Dataset, Y: Array, recipes: Sequence[Recipe]) -> list[Finalist]:
    """The best first. A straight one is always among them, to fall back on."""
    samples = sample_numbers(data)
    # One row of each sample: replicates agree on y, which would pass for a lack of noise.
    firsts, totals = first_rows(samples), np.bincount(samples, data.row_weights)
    for size, passed in _ROUNDS:
        chosen = spread(data.y[firsts], max(size, _ROWS_PER_OUTPUT * Y.shape[1]))
        rows, weights = firsts[chosen], totals[chosen] / totals.mean()
        found = {
            recipe: ridge.judged(Y[rows], recipe.is_linear)
            for recipe, _, ridge in ridges(data.some_rows(rows, weights), recipes)
        }
        ranked = sorted(found, key=lambda recipe: found[recipe][1])
        linear = next(recipe for recipe in ranked if recipe.is_linear)
        straight = next(recipe for recipe in ranked if recipe.is_straight)
        if whole := len(chosen) == len(firsts):
            passed = _ROUNDS[0][1]
        recipes = list(dict.fromkeys([*ranked[:passed], linear, straight]))
        if whole:
            break
    return [Finalist(recipe, found[recipe][0]) for recipe in recipes]


def ridges(
    data: Dataset, recipes: Sequence[Recipe]
) -> Iterator[tuple[Recipe, tuple[Transform, ...], Ridge]]:
    """Recipes that begin alike share their steps' results, and their products of rows."""
    done: dict[tuple[Step, ...], tuple[tuple[Transform, ...], Dataset]] = {(): ((), data)}
    ordered = sorted(recipes, key=lambda recipe: (list(map(repr, recipe.steps)), str(recipe.scale)))
    for (steps, _), alike in groupby(ordered, lambda recipe: (recipe.steps, recipe.scale)):
        done = {start: after for start, after in done.items() if start == steps[: len(start)]}
        for count in range(len(done), len(steps) + 1):
            earlier, before = done[steps[: count - 1]]
            transforms, after = learn_steps(steps[count - 1 : count], before)
            done[steps[:count]] = earlier + transforms, after
        (transforms, after), same = done[steps], list(alike)
        ridge = Ridge(np.asarray(after.X), data.row_weights, same[0])
        yield from ((recipe, transforms, ridge) for recipe in same)


def sample_numbers(data: Dataset) -> Array:
    """(n,) a number that replicates share: the rows of one group with one y."""
    assert data.groups is not None
    values = np.unique(data.y.reshape(data.n), return_inverse=True)[1]
    return by_first_appearance(data.groups * data.n + values)


def spread(y: Array, count: int) -> Array:
    """At most so many rows, evenly spaced in the order of y."""
    places = np.linspace(0, len(y) - 1, min(count, len(y))).round().astype(int)
    return np.sort(np.argsort(y.reshape(len(y)), kind="stable")[places])
