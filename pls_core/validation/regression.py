"""The held-out figures of a regression."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.losses import explained_share, residuals, response_spread
from ..core.text import table
from ..linalg.arrays import Array, ratio
from .results import Result
from .statistics import REGRESSION, mean_q2, regression_default

_MOST_RESPONSES_PRINTED = 6


@dataclass(frozen=True, repr=False, eq=False)
class RegressionResult(Result):
    """The `Result` of a regression.

    For each response, `press` = Σ w (y - ŷ)², `rmse` = √(press / Σ w), and `q2_by_response` =
    1 - press / Σ w (y - ȳ)²; each is (E, q). Over the responses, `error` is the root mean square
    of `rmse`, and `q2` the mean Q² of those that vary.

    Also (E, q): `bias`, the mean of ŷ - y; `sep`, their standard deviation with n - 1; `slope`,
    of ŷ against y; and `rpd` = sd(y) / sep. `summary()` prints them. Only measured cells count,
    and a figure that they cannot define is NaN.

    Fields
    ------
    responses
        The names of the q responses.
    standardised
        Whether the model gives each response the same say. If so, several are judged by `q2`.
    model, predictions, y, rows, folds, weights, groups, n_components, fold_components, copies
        As for `Result`.
    sample_names, is_test
        As for `Result`.

    Example
    -------
    >>> from pls_core import PLS, cross_validate
    >>> X, y = [[0, 1], [1, 0], [2, 4], [3, 2], [4, 5], [5, 3]], [1, 2, 8, 8, 13, 13]
    >>> (cross_validate(PLS(2), X, y).rmse < 1e-6).tolist()  # two components fit y exactly
    [[False], [True]]
    """

    responses: tuple[str, ...]
    standardised: bool

    statistics = REGRESSION

    @property
    def statistic(self) -> str:
        return regression_default(self.standardised, len(self.responses))

    def _terms(self, entry: int, statistic: str) -> Array:
        if statistic == "error":
            share = ratio(self.weights.sum(), self._totals) / np.mean(self._totals > 0)
            return np.asarray(self._residuals(entry) * np.sqrt(share))
        share = ratio(self.weights.sum(), self._spread) * len(self.responses) / self._varying
        return np.asarray(self._residuals(entry) * np.sqrt(share))

    def _losses(self, entry: int, statistic: str) -> Array:
        return np.asarray((self._terms(entry, statistic) ** 2).mean(axis=1))

    def _curve(self, statistic: str) -> Array:
        if statistic == "error":
            return self.error
        return np.asarray(np.sqrt(ratio(self.press, self._spread).sum(axis=1) / self._varying))

    @cached_property
    def _spread(self) -> Array:
        return response_spread(self._measured, self.weights)

    @property
    def _varying(self) -> int:
        return max(int(np.count_nonzero(self._spread)), 1)

    @property
    def _measured(self) -> Array:
        return self.y.reshape(len(self.y), -1)

    @cached_property
    def _cell_weights(self) -> Array:
        """(M, q), and 0 where nothing was measured."""
        return np.asarray(self.weights[:, None] * ~np.isnan(self._measured))

    @cached_property
    def _totals(self) -> Array:
        return np.asarray(self._cell_weights.sum(axis=0))

    @cached_property
    def _counts(self) -> Array:
        """(q,) n: how many rows were measured. Repeats add none."""
        return np.asarray(self._cell_weights[self._firsts()].sum(axis=0))

    def _residuals(self, entry: int) -> Array:
        return residuals(self.predictions[entry], self.y).reshape(len(self.y), -1)

    def _sums(self, terms: Callable[[Array], Array]) -> Array:
        """(E, q) weighted sums of a function of each entry's residuals."""
        entries = range(len(self.predictions))
        return np.array(
            [np.einsum("ij,ij->j", self._cell_weights, terms(self._residuals(k))) for k in entries]
        )

    def _centred(self, values: Array) -> Array:
        return np.asarray(values - ratio((self._cell_weights * values).sum(axis=0), self._totals))

    def _deviation(self, squares: Array) -> Array:
        """The standard deviation, with n - 1, that has these sums of squares."""
        return np.asarray(
            np.sqrt(_quotient(squares * self._counts, self._totals * (self._counts - 1)))
        )

    @cached_property
    def press(self) -> Array:
        """(E, q) sums of squared held-out errors."""
        return self._sums(np.square)

    @property
    def error(self) -> Array:
        return np.asarray(np.sqrt(np.nanmean(_quotient(self.press, self._totals), axis=1)))

    @property
    def rmse(self) -> Array:
        """(E, q) RMSECV of each response, or RMSEP for a test set."""
        return np.asarray(np.sqrt(_quotient(self.press, self._totals)))

    @property
    def q2_by_response(self) -> Array:
        """(E, q) 1 - PRESS / total sum of squares."""
        return np.where(self._totals > 0, explained_share(self.press, self._spread), np.nan)

    @property
    def q2(self) -> Array:
        """(E,) Q², averaged over the responses that vary."""
        return mean_q2(self.press[:, self._totals > 0], self._spread[self._totals > 0])

    @property
    def bias(self) -> Array:
        """(E, q) the mean of predicted less measured."""
        return _quotient(self._sums(lambda errors: errors), self._totals)

    @property
    def sep(self) -> Array:
        """(E, q) the standard deviation of the errors about their bias, with n - 1."""
        return self._deviation(self._sums(lambda errors: self._centred(errors) ** 2))

    @property
    def slope(self) -> Array:
        """(E, q) of the least-squares line of predicted against measured."""
        measured = self._centred(np.nan_to_num(self._measured))
        return 1 + _quotient(self._sums(lambda e: self._centred(e) * measured), self._spread)

    @property
    def rpd(self) -> Array:
        """(E, q) the standard deviation of the measured values, over `sep`."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.asarray(self._deviation(self._spread) / self.sep)

    def summary(self, n_components: int | None = None) -> str:
        """A table of each response's figures of merit, by default for the model as given."""
        entry = self.entry(n_components)
        rmse, q2 = self._titles
        figures = {
            rmse: (self.rmse, "#.4g"),
            q2: (self.q2_by_response, ".4f"),
            "bias": (self.bias, "+#.3g"),
            "SEP" if self.is_test else "SECV": (self.sep, "#.4g"),
            "slope": (self.slope, ".3f"),
            "RPD": (self.rpd, ".2f"),
        }
        columns = {title: _cells(values[entry], form) for title, (values, form) in figures.items()}
        return table({"response": list(self.responses), "n": _cells(self._counts, "g"), **columns})

    @property
    def _titles(self) -> tuple[str, str]:
        return ("RMSEP", "R2") if self.is_test else ("RMSECV", "Q2")

    def _test_table(self) -> str:
        text = super()._test_table()
        if self.n_components is None:
            return f"{text.splitlines()[0]}\n{self.summary()}"
        return f"{text}\nAs fitted:\n{self.summary()}"

    def _columns(self) -> dict[str, list[str]]:
        rmse, q2 = self._titles
        columns = {rmse: _cells(self.error, "#.5g"), q2: _cells(self.q2, ".4f")}
        if 1 < len(self.responses) <= _MOST_RESPONSES_PRINTED:
            for name, values in zip(self.responses, self.rmse.T):
                columns[f"{rmse} {name}"] = _cells(values, "#.4g")
        return columns


def _quotient(top: Array, bottom: Array) -> Array:
    """NaN where there is too little to divide by."""
    return np.asarray(top / np.where(bottom > 0, bottom, np.nan))


def _cells(values: Array, form: str) -> list[str]:
    return ["-" if np.isnan(value) else format(value, form) for value in values]
