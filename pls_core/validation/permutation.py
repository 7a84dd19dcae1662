"""`permutation_test`: is the cross-validated error better than shuffled labels give?"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..estimator.dataset import Dataset
from ..estimator.parameters import require_count
from ..linalg import memory, tolerances
from ..linalg.arrays import Array
from .cross_validation import held_out, summarise
from .folds import Folds
from .foreign import validatable
from .progress import Progress
from .protocol import Tick, Validatable, ignore
from .splits import make_folds
from .tasks import PIECES, run_pieces


@dataclass(frozen=True, eq=False)
class PermutationResult:
    error: float  # with the true labels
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
    checked = validatable(model)
    data = checked._dataset(X, y, None, groups)
    folds = make_folds(cv, data, seed=seed, stratify=False)
    test = _Test(checked, data, folds, cv if hasattr(cv, "get_n_splits") else None, seed)
    most = min(memory.BLOCK // data.n, -(-n_permutations // (4 if executor is None else PIECES)))
    parts = list(memory.chunks(n_permutations, 1, most))
    with Progress("permuting", n_permutations, progress) as bar:
        observed = test.errors(np.arange(data.n)[None], ignore)[0]
        errors = run_pieces(
            test.run,
            [(part,) for part in parts],
            [part.stop - part.start for part in parts],
            executor,
            bar.advance,
        )
    return PermutationResult(float(observed), np.concatenate(errors))


def shuffles(data: Dataset, numbers: range, seed: int) -> Array:
    """(B, n) for each numbered permutation, the row that each row takes its y from."""
    groups = np.arange(data.n) if data.groups is None else data.groups
    leaders = np.unique(groups, return_index=True)[1]
    y = data.codes if data.n_classes else data.Y
    randoms = (np.random.default_rng([seed, 1, number]) for number in numbers)
    if (y == y[leaders[groups]]).all():
        return np.array([random.permutation(leaders) for random in randoms])[:, groups]
    orders = np.empty((len(numbers), data.n), np.intp)
    orders[:, np.argsort(groups, kind="stable")] = [
        np.lexsort((random.random(data.n), groups)) for random in randoms
    ]
    return orders


@dataclass(frozen=True)
class _Test:
    model: Validatable
    data: Dataset
    folds: Folds
    splitter: Any  # it may look at y, so it is asked again for each permutation
    seed: int

    def run(self, part: slice, tick: Tick) -> Array:
        return self.errors(shuffles(self.data, range(part.start, part.stop), self.seed), tick)

    def errors(self, orders: Array, tick: Tick) -> Array:
        batches = getattr(self.model, "_shuffles_in_batches", None)
        if (
            batches
            and batches(self.data)
            and (
                self.splitter is None
                or all(
                    np.array_equal(self._folds(self._shuffled(order)).labels, self.folds.labels)
                    for order in orders
                )
            )
        ):
            errors = self.model._guarded(self.data.X, self.data.schema.names, self._batched, orders)
            tick(len(orders))
            return errors
        return np.array([self._one(self._shuffled(order), tick) for order in orders])

    def _shuffled(self, order: Array) -> Dataset:
        data = self.data
        return (
            replace(data, codes=data.codes[order])
            if data.n_classes
            else replace(data, Y=data.Y[order])
        )

    def _folds(self, data: Dataset) -> Folds:
        return self.folds if self.splitter is None else make_folds(self.splitter, data)

    def _one(self, data: Dataset, tick: Tick) -> float:
        folds = self._folds(data)
        result = summarise("", data, folds, held_out(self.model, data, folds, ignore))
        tick(1)
        return float(result.error[-1])

    def _batched(self, orders: Array) -> Array:
        """In each fold the permutations differ only in Y, so they are one batch of the kernel."""
        data, losses = self.data, np.zeros(len(orders))
        predict = getattr(self.model, "_predict_shuffled")
        for _, weights, slots in self.folds.each(None):
            rows = self.folds.rows[slots]
            values = predict(data.reweighted(weights), orders, rows)
            if data.n_classes:
                losses += (values.argmax(axis=2) != data.codes[orders[:, rows]]).sum(axis=1)
            else:
                losses += ((values - data.Y[orders[:, rows]]) ** 2).mean(axis=2).sum(axis=1)
        losses /= len(self.folds.rows)
        return losses if data.n_classes else np.sqrt(losses)
