"""`permutation_test`: does the model predict better than it does shuffled labels?"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..core.copies import find_copies
from ..core.dataset import Dataset
from ..core.learner import HeldOut, Learner
from ..core.parameters import require_choice, require_count
from ..core.plans import Folds, Shuffles
from ..core.progress import Progress, Tick, ignore
from ..core.splits import make_folds, merged_folds
from ..core.tasks import Classification
from ..learners import shuffled
from ..linalg import memory, tolerances
from ..linalg.arrays import Array
from . import statistics
from .cross_validation import held_out, prepared, require_measured_in_folds, standardises
from .executors import PIECES, run_pieces
from .explained import explained, r2y, shuffled_together, similarity
from .pairs import Pairs
from .shuffling import moving_parts, shuffles, what_is_shuffled


@dataclass(frozen=True, eq=False)
class PermutationResult:
    """What `permutation_test` returns. `p_value` = (1 + shuffles that do as well) / (1 + B).

    Fields
    ------
    error, permuted_errors
        The cross-validated error with the true y, and (B,) with each shuffle of it.
    statistic, observed, permuted
        The name of the figure that is tested, and its values in the same way.
    shuffled
        What traded its y: "rows", "sets of copies", "whole groups" or "rows within groups".
    r2y, q2, null_r2y, null_q2
        The share of y, or of the class indicators, that the components explain in the fit to all
        the rows and in cross-validation; and (B,) with each shuffle. None without components.
    null_similarity
        (B,) from 0 to 1: the size of each shuffle's correlation with the true y. None likewise.

    Example
    -------
    >>> import numpy as np
    >>> from pls_core import PLS, permutation_test
    >>> X = np.random.default_rng(0).normal(size=(40, 4))
    >>> y = X @ [3, 2, 0, 0] + np.cos(np.arange(40)) / 10
    >>> permutation_test(PLS(2), X, y, n_permutations=19, cv=5).p_value
    0.05
    """

    error: float
    permuted_errors: Array
    statistic: str
    observed: float
    permuted: Array
    shuffled: str
    r2y: float | None = None
    q2: float | None = None
    null_r2y: Array | None = None
    null_q2: Array | None = None
    null_similarity: Array | None = None

    @property
    def p_value(self) -> float:
        """(1 + permutations that do at least as well) / (1 + permutations)."""
        bar = self._as_error(self.observed) * (1 + tolerances.TIE)
        hits = np.count_nonzero(self._as_error(self.permuted) <= bar)
        return (1 + int(hits)) / (1 + len(self.permuted))

    def _as_error(self, values: Array | float) -> Array:
        higher = self.statistic in statistics.HIGHER_IS_BETTER
        return np.maximum(1 - values if higher else values, 0)

    def __str__(self) -> str:
        best = self.permuted[self._as_error(self.permuted).argmin()]
        of = "" if self.shuffled == "rows" else f" of {self.shuffled}"
        return (
            f"{statistics.TITLES[self.statistic]} {self.observed:.4g}; with {len(self.permuted)} "
            f"permutations{of} {self.permuted.mean():.4g} on average and "
            f"{best:.4g} at best; p = {self.p_value:.4g}"
        )


def permutation_test(
    model: Any,
    X: Any,
    y: Any,
    n_permutations: int = 999,
    *,
    cv: Any = None,
    groups: Any = None,
    statistic: str | None = None,
    seed: int = 0,
    executor: Any = None,
    progress: bool = True,
) -> PermutationResult:
    """Cross-validate the model as given with the true y, and again with y shuffled.

    `statistic` is "auc" (the default), "balanced_error" or "error" for a classifier. For a
    regression it is "error" or "q2", which is the default if the model scales several responses.

    Where each group has one y, whole groups swap theirs; otherwise y is shuffled within groups.
    Numbered folds are not stratified here: folds dealt by the true labels would favour them.
    The other arguments are those of `cross_validate`.
    """
    require_count("n_permutations", n_permutations)
    memory.require_memory(n_permutations, f"{n_permutations:,} permutations", "ask for fewer")
    learner, data = prepared(model, X, y, None, groups)
    copies = find_copies(data)
    folds = make_folds(cv, data, seed=seed, stratify=False, copies=copies, groups=groups)
    require_measured_in_folds(data, folds)
    statistic, ranked = _statistic_and_folds(statistic, learner, data, folds, copies, seed)
    splitter = cv if hasattr(cv, "get_n_splits") else None
    tests = [
        _Test(learner, data, folds, splitter, groups, statistic if ranked is folds else "error")
    ]
    if ranked is not folds:
        tests.append(_Test(learner, data, ranked, None, None, statistic))
    pieces = PIECES if executor is not None else 1 if shuffled.suits(learner, data) else 4
    most = min(memory.BATCH // (data.n * max(data.task.outputs, 6)), -(-n_permutations // pieces))
    parts = list(memory.chunks(n_permutations, 1, most))
    with Progress("permuting", n_permutations, progress) as bar:
        unshuffled = np.arange(data.n)[None]
        error, observed, q2, fitted, _ = _figures(tests, unshuffled, ignore)[0].tolist()
        jobs = [(tests, range(part.start, part.stop), seed, copies) for part in parts]
        sizes = [part.stop - part.start for part in parts]
        null = np.concatenate(run_pieces(_run, jobs, sizes, executor, bar.advance)).T
    errors, permuted, null_q2, null_r2y, alike = null
    result = PermutationResult(
        error, errors, statistic, observed, permuted, what_is_shuffled(data, copies)
    )
    if np.isnan(fitted) or np.isnan(null_r2y).any():
        return result
    return replace(
        result, r2y=fitted, q2=q2, null_r2y=null_r2y, null_q2=null_q2, null_similarity=alike
    )


def _statistic_and_folds(
    asked: str | None,
    learner: Learner,
    data: Dataset,
    folds: Folds,
    copies: Array | None,
    seed: int,
) -> tuple[str, Folds]:
    """AUC needs folds with room for pairs. Their sizes decide that, so that y has no say."""
    classifies = isinstance(data.task, Classification)
    if asked is not None:
        require_choice(
            "statistic", asked, statistics.CLASSIFICATION if classifies else statistics.REGRESSION
        )
    if not classifies:
        default = statistics.regression_default(standardises(learner, data), data.task.outputs)
        return asked or default, folds
    parts = moving_parts(data, copies)[folds.rows]
    roomy = len(np.unique(folds.fits.astype(np.int64) * data.n + parts)) >= 2 * len(folds)
    if roomy or asked not in (None, "auc"):
        return asked or "auc", folds
    if (merged := merged_folds(folds, data, seed, stratify=False)) is not None:
        return "auc", merged
    if asked:
        raise ValueError(statistics.NO_PAIRS)
    return "balanced_error", folds


def _run(
    tests: list["_Test"], numbers: range, seed: int, copies: Array | None, tick: Tick
) -> Array:
    return _figures(tests, shuffles(tests[0].data, numbers, seed, copies), tick)


def _figures(tests: list["_Test"], orders: Array, tick: Tick) -> Array:
    """(B, 5) the error, the statistic, Q², R²Y and the similarity. The last three may be NaN.

    The statistic is from the last test's folds; the error and Q² are from the user's.
    """
    figures = tests[0].figures(orders, tick)
    for test in tests[1:]:
        figures[:, 1] = test.figures(orders, ignore)[:, 1]
    learner, data = tests[0].learner, tests[0].data
    if np.isnan(figures[:, 2]).any():
        return np.column_stack([figures, np.full((len(orders), 2), np.nan)])
    fitted = learner.guarded(data.X, data.columns.names, r2y, learner, data, orders)
    return np.column_stack([figures, fitted, similarity(data, orders)])


@dataclass(frozen=True)
class _Test:
    learner: Learner
    data: Dataset
    folds: Folds
    splitter: Any  # it may look at y, so it is asked again for each permutation
    groups: Any  # as the user gave them, for the splitter
    statistic: str

    def figures(self, orders: Array, tick: Tick) -> Array:
        """(B, 3) the error, the statistic and Q²."""
        data, figures = self.data, []
        together = self.learner.shuffles_together(data) or shuffled.suits(self.learner, data)
        if together and all(map(self._has_the_same_folds, orders)):
            held = self.learner.guarded(
                data.X, data.columns.names, self._fold_by_fold, orders, tick
            )
            return self._judged(held, orders, self.folds)
        for order in orders:
            folds = self._folds(order)
            held = held_out(self.learner, replace(data, y=data.y[order]), folds)
            codes, misses = (None if a is None else a[-1:] for a in (held.codes, held.misses))
            last = HeldOut(held.values[-1:], held.reached, codes, misses)
            figures.append(self._judged(last, order[None], folds))
            tick(1)
        return np.concatenate(figures)

    def _judged(self, held: HeldOut, orders: Array, folds: Folds) -> Array:
        """`held` has an entry for each order."""
        y, ones = self.data.y[orders[:, folds.rows]], np.ones(len(folds.rows))
        predicted, q2 = held.predicted(self.data.task), explained(self.data, held, y)
        errors = figures = self.data.task.errors(predicted, y)
        if self.statistic == "auc":
            figures = Pairs(held.values, y, folds.fits, ones).auc()
        elif self.statistic == "balanced_error":
            shares = np.array([statistics.class_shares(own, ones) for own in y])
            figures = ((predicted != y) * shares).sum(axis=1)
        elif self.statistic == "q2":
            figures = q2
        return np.column_stack([errors, figures, np.where(held.reached.min() < 0, np.nan, q2)])

    def _folds(self, order: Array) -> Folds:
        if self.splitter is None:
            return self.folds
        moved = replace(self.data, y=self.data.y[order])
        return make_folds(self.splitter, moved, groups=self.groups)

    def _has_the_same_folds(self, order: Array) -> bool:
        return self.splitter is None or np.array_equal(self._folds(order).labels, self.folds.labels)

    def _fold_by_fold(self, orders: Array, tick: Tick) -> HeldOut:
        """Within a fold the permutations differ only in y: they are one batch."""
        if shuffled.suits(self.learner, self.data):
            return shuffled.held_out(self.learner, self.data, self.folds, orders, tick)
        held = HeldOut.blank(self.data, self.folds, len(orders))
        for fit in np.arange(len(self.folds))[:, None]:
            plan, slots = Shuffles(self.folds.subset(fit), orders), self.folds.slots(fit)[0]
            own = shuffled_together(self.learner, self.data, plan)
            held.values[:, slots], held.reached[fit] = own.values, own.reached.min()
            held = held.with_misses(np.s_[:, slots], own.misses)
        tick(len(orders))
        return held
