"""What every result of `cross_validate` has: predictions, a table, and rules to choose by."""

from dataclasses import dataclass, field
from typing import ClassVar, Literal

import numpy as np

from ..core.losses import response_spread
from ..core.names import Names
from ..core.parameters import is_count, require, require_choice, require_level
from ..core.text import table
from ..linalg import tolerances
from ..linalg.arrays import Array, first_rows, ratio
from .signs import sign_flip_p_values
from .statistics import HIGHER_IS_BETTER, TITLES

_SIGN_FLIPS = 9999


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """What `cross_validate` returns: held-out predictions, pooled over the folds.

    There are E entries: one for each number of components, or one in all for "auto" and other
    models. There are M predictions: one a row, in the rows' order, and again for each repeat.
    `error` (E,) comes from their weighted mean loss, Σ w · loss / Σ w.

    Fields
    ------
    model
        The model, as it prints.
    predictions, y
        (E, M) and (M,) what was predicted and what was true. A 2-D y adds an axis of q to each.
    rows, folds, weights, groups
        (M,) the row of X, the fold that held it out, its weight, and its group. Without groups,
        that is a number for each row, which its copies share.
    n_components
        (E,) 1, 2, …; None if there is a single entry for the model.
    fold_components
        How many components each fold found or chose; None for a model that has none.
    copies
        How many rows of X were found to be copies of an earlier one; 0 if groups were given.
    sample_names
        (n,) the index of X, if it was a pandas frame with its own; else None. `rows` indexes it.
    is_test
        True for a test set from `evaluate`, which counts as a single fold.

    Example
    -------
    >>> from pls_core import PLS, cross_validate
    >>> X, y = [[0, 1], [1, 0], [2, 4], [3, 2], [4, 5], [5, 3]], [1, 2, 8, 8, 13, 13]
    >>> result = cross_validate(PLS(2), X, y, cv="loo")
    >>> result.predictions.shape, result.best()
    ((2, 6), 2)
    """

    model: str
    predictions: Array
    y: Array
    rows: Array
    folds: Array
    weights: Array
    groups: Array
    n_components: Array | None
    fold_components: Array | None
    copies: int
    sample_names: Names = field(default=None, kw_only=True)
    is_test: bool = field(default=False, kw_only=True)

    statistics: ClassVar[tuple[str, ...]]

    @property
    def error(self) -> Array:
        """(E,) the misclassification rate, or the RMSE. The last is for the model as given."""
        raise NotImplementedError

    @property
    def statistic(self) -> str:
        """Which of the `statistics` `best` goes by, unless it is told."""
        raise NotImplementedError

    def values(self, statistic: str) -> Array:
        """(E,) the figures of one of the `statistics`."""
        return np.asarray(getattr(self, self._named(statistic)))

    def _named(self, statistic: str | None) -> str:
        if statistic is None:
            return self.statistic
        require_choice("statistic", statistic, self.statistics)
        return statistic

    def _curve(self, statistic: str) -> Array:
        """(E,) the statistic as an error: lower is better, and 0 is perfect."""
        raise NotImplementedError

    def _terms(self, entry: int, statistic: str) -> Array:
        """(M, c) residuals or mistakes, in the unit of the curve."""
        raise NotImplementedError

    def _losses(self, entry: int, statistic: str) -> Array:
        """(M,) whose weighted mean gives the curve."""
        raise NotImplementedError

    def _columns(self) -> dict[str, list[str]]:
        raise NotImplementedError

    def entry(self, n_components: int | None = None) -> int:
        """The index, in `predictions` and `error`, for this many components (default: the last)."""
        if n_components is None:
            return len(self.predictions) - 1
        most = 0 if self.n_components is None else len(self.n_components)
        require(
            is_count(n_components) and n_components <= most,
            "n_components",
            n_components,
            f"from 1 to {most}" if most else "None, because this result has a single entry",
        )
        return n_components - 1

    def group_losses(self, entry: int, statistic: str | None = None) -> Array:
        """Squared error or mistakes, summed in each group. Groups are what is independent."""
        losses = self._losses(entry, self._named(statistic)) * self.weights
        return np.bincount(self.groups, losses)[np.bincount(self.groups, self.weights) > 0]

    def best(
        self,
        rule: Literal["min", "one-sigma", "randomisation"] = "min",
        alpha: float = 0.01,
        *,
        statistic: str | None = None,
    ) -> int:
        """A number of components. Ties go to the fewest.

        "min": the least error. "one-sigma": the fewest whose error, less one standard error, is
        under the least. "randomisation": the fewest that a sign-flip test at level `alpha` does
        not find worse than the best.

        The error is the balanced one for a classifier, and relative to each response's spread for
        a model that scales several. `statistic` names another of the result's `statistics`.

        A test set that has chosen the number no longer tests it: choose by `cross_validate`.
        """
        require_choice("rule", rule, ("min", "one-sigma", "randomisation"))
        require_level("alpha", alpha)
        if self.n_components is None:
            raise ValueError(
                f"{self.model} has no range of components to choose from; pass a "
                "model with a whole n_components, or read fold_components"
            )
        statistic = self._named(statistic)
        curve = self._curve(statistic)
        tied = curve.min() * (1 + tolerances.TIE) + tolerances.NOISE * curve.max()
        least = int(np.argmax(curve <= tied))
        if rule == "min":
            return least + 1
        losses = np.array([self.group_losses(k, statistic) for k in range(least + 1)])
        if rule == "one-sigma" or least == 0:
            enough = [
                curve[k] - self._standard_error(k, statistic) < curve[least] for k in range(least)
            ]
        else:
            excess = losses[:-1] - losses[-1]
            enough = list(sign_flip_p_values(excess, _SIGN_FLIPS, 0, two_sided=False) > alpha)
        return [*enough, True].index(True) + 1

    def _standard_error(self, entry: int, statistic: str) -> float:
        """sd(residuals) / √n. Repeats do not add to n, nor do rows that err as their group does."""
        losses = self._losses(entry, statistic)
        deviations = (losses - np.average(losses, weights=self.weights)) * self.weights
        by_row, by_group = (
            np.sum(np.bincount(units, deviations) ** 2) for units in (self.rows, self.groups)
        )
        n = self.weights[self._firsts()].sum()
        n *= by_row / by_group if by_group > by_row else 1
        spread = response_spread(self._terms(entry, statistic), self.weights).mean()
        return float(np.sqrt(ratio(spread / self.weights.sum(), n - 1)))

    def _test_table(self) -> str:
        """It marks the model as fitted, never the best entry: a test set must not choose."""
        columns, lines = self._columns(), [f"{self.model}: a test set of {len(self.rows)} rows"]
        if self.n_components is not None:
            marks = [""] * (len(self.n_components) - 1) + ["<- as fitted"]
            columns = {"components": list(map(str, self.n_components)), **columns, "": marks}
        return "\n".join([*lines, table(columns)])

    def __repr__(self) -> str:
        if self.is_test:
            return self._test_table()
        lines = [
            f"{self.model}: {len(self.rows)} predictions held out in {self.folds.max() + 1} folds"
        ]
        columns = self._columns()
        if self.n_components is not None:
            best, higher = self.best(), self.statistic in HIGHER_IS_BETTER
            mark = f"<- highest {TITLES[self.statistic]}" if higher else "<- least"
            columns = {
                "components": list(map(str, self.n_components)),
                **columns,
                "": [mark * (k == best) for k in self.n_components.tolist()],
            }
        lines.append(table(columns))
        found = self.fold_components
        if found is not None and found.min() != (self.n_components is not None) * len(self.error):
            lines.append(
                f"The folds {'chose' if self.n_components is None else 'hold'} "
                f"{' to '.join(map(str, sorted({found.min(), found.max()})))} components."
            )
        if self.copies:
            lines.append(self._about_copies())
        return "\n".join(lines)

    def _about_copies(self) -> str:
        places = np.unique(np.column_stack([self.folds, self.groups]), axis=0, return_counts=True)
        together = (places[1] == np.bincount(self.groups[self._firsts()])[places[0][:, 1]]).all()
        fate = (
            "each was held out with it" if together else "cv parts them, which flatters the model"
        )
        return f"{self.copies} of the rows are copies of another; {fate}."

    def _firsts(self) -> Array:
        """The first prediction of each row."""
        return first_rows(self.rows)
