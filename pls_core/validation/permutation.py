"""`permutation_test`: is the cross-validated error better than shuffled labels give?"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..core.dataset import Dataset
from ..core.learner import Learner
from ..core.parameters import require_count
from ..core.plans import Folds, Shuffles
from ..core.progress import Progress, Tick, ignore
from ..core.splits import make_folds
from ..linalg import memory, tolerances
from ..linalg.arrays import Array
from .cross_validation import held_out, prepared
from .executors import PIECES, run_pieces


@dataclass(frozen=True, eq=False)
class PermutationResult:
    """What `permutation_test` returns. `p_value` = (1 + shuffles that err no more) / (1 + B).

    Fields
    ------
    error, permuted_errors
        The cross-validated error with the true y, and (B,) with each shuffle of it.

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

    @property
    def p_value(self) -> float:
        """(1 + permutations that do at least as well) / (1 + permutations)."""
        hits = np.count_nonzero(self.permuted_errors <= self.error * (1 + tolerances.TIE))
        return (1 + int(hits)) / (1 + len(self.permuted_errors))

    def __str__(self) -> str:
        return (
            f"error {self.error:.4g}; with {len(self.permuted_errors)} permutations "
            f"{self.permuted_errors.mean():.4g} on average and "
            f"{self.permuted_errors.min():.4g} at best; p = {self.p_value:.4g}"
        )


def permutation_test(
    model: Any,
    X: Any,
    y: Any,
    n_permutations: int = 999,
    *,
    cv: Any = None,
    groups: Any = None,
    seed: int = 0,
    executor: Any = None,
    progress: bool = True,
) -> PermutationResult:
    """Cross-validate the model as given with the true y, and again with y shuffled.

    Where each group has one y, whole groups swap theirs; otherwise y is shuffled within groups.
    Numbered folds are not stratified here: folds dealt by the true labels would favour them.
    The other arguments are those of `cross_validate`.
    """
    require_count("n_permutations", n_permutations)
    memory.require_memory(n_permutations, f"{n_permutations:,} permutations", "ask for fewer")
    learner, data = prepared(model, X, y, None, groups)
    folds = make_folds(cv, data, seed=seed, stratify=False)
    test = _Test(learner, data, folds, cv if hasattr(cv, "get_n_splits") else None, seed)
    most = min(
        memory.BATCH // (data.n * max(data.task.outputs, 6)),
        -(-n_permutations // (4 if executor is None else PIECES)),
    )
    parts = list(memory.chunks(n_permutations, 1, most))
    with Progress("permuting", n_permutations, progress) as bar:
        observed = test.errors(np.arange(data.n)[None], ignore)[0]
        jobs, sizes = [(part,) for part in parts], [part.stop - part.start for part in parts]
        errors = run_pieces(test.run, jobs, sizes, executor, bar.advance)
    return PermutationResult(float(observed), np.concatenate(errors))


def shuffles(data: Dataset, numbers: range, seed: int) -> Array:
    """(B, n) for each numbered permutation, the row that each row takes its y from."""
    groups = np.arange(data.n) if data.groups is None else data.groups
    leaders = np.unique(groups, return_index=True)[1]
    randoms = (np.random.default_rng([seed, 1, number]) for number in numbers)
    if (data.y == data.y[leaders[groups]]).all():
        return np.array([random.permutation(leaders) for random in randoms])[:, groups]
    orders = np.empty((len(numbers), data.n), np.intp)
    orders[:, np.argsort(groups, kind="stable")] = [
        np.lexsort((random.random(data.n), groups)) for random in randoms
    ]
    return orders


@dataclass(frozen=True)
class _Test:
    learner: Learner
    data: Dataset
    folds: Folds
    splitter: Any  # it may look at y, so it is asked again for each permutation
    seed: int

    def run(self, part: slice, tick: Tick) -> Array:
        return self.errors(shuffles(self.data, range(part.start, part.stop), self.seed), tick)

    def errors(self, orders: Array, tick: Tick) -> Array:
        data, errors = self.data, []
        if self.learner.shuffles_together(data) and all(map(self._has_the_same_folds, orders)):
            values = self.learner.guarded(data.X, data.columns.names, self._fold_by_fold, orders)
            tick(len(orders))
            return data.task.errors(data.task.predicted(values), data.y[orders[:, self.folds.rows]])
        for order in orders:
            shuffled, folds = replace(data, y=data.y[order]), self._folds(order)
            predicted = held_out(self.learner, shuffled, folds).predicted(data.task)[-1:]
            errors.append(data.task.errors(predicted, shuffled.y[None, folds.rows]))
            tick(1)
        return np.concatenate(errors)

    def _folds(self, order: Array) -> Folds:
        if self.splitter is None:
            return self.folds
        return make_folds(self.splitter, replace(self.data, y=self.data.y[order]))

    def _has_the_same_folds(self, order: Array) -> bool:
        return self.splitter is None or np.array_equal(self._folds(order).labels, self.folds.labels)

    def _fold_by_fold(self, orders: Array) -> Array:
        """(B, M, outputs). Within a fold the permutations differ only in y: they are one batch."""
        data, entries = self.data, self.learner.entries(self.data)[-1:]
        values = np.empty((len(orders), len(self.folds.rows), data.task.outputs))
        for fit in np.arange(len(self.folds))[:, None]:
            held = self.learner.held_out(data, Shuffles(self.folds.subset(fit), orders), entries)
            values[:, self.folds.slots(fit)[0]] = held.values.reshape(
                len(orders), -1, values.shape[2]
            )
        return values
