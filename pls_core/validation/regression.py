"""The held-out figures of a regression."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.losses import explained_share, response_spread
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

    Fields
    ------
    responses
        The names of the q responses.
    standardised
        Whether the model gives each response the same say. If so, several are judged by `q2`.
    model, predictions, y, rows, folds, weights, groups, n_components, fold_components, copies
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
            return self._residuals(entry)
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
        return response_spread(self.y.reshape(len(self.y), -1), self.weights)

    @property
    def _varying(self) -> int:
        return max(int(np.count_nonzero(self._spread)), 1)

    def _residuals(self, entry: int) -> Array:
        return np.asarray(self.y - self.predictions[entry]).reshape(len(self.y), -1)

    @cached_property
    def press(self) -> Array:
        """(E, q) sums of squared held-out errors."""
        weights = np.ascontiguousarray(self.weights)
        return np.array([weights @ self._residuals(k) ** 2 for k in range(len(self.predictions))])

    @property
    def error(self) -> Array:
        return np.asarray(np.sqrt(self.press.mean(axis=1) / self.weights.sum()))

    @property
    def rmse(self) -> Array:
        """(E, q) RMSECV of each response."""
        return np.asarray(np.sqrt(self.press / self.weights.sum()))

    @property
    def q2_by_response(self) -> Array:
        """(E, q) 1 - PRESS / total sum of squares."""
        return explained_share(self.press, self._spread)

    @property
    def q2(self) -> Array:
        """(E,) Q², averaged over the responses that vary."""
        return mean_q2(self.press, self._spread)

    def _columns(self) -> dict[str, list[str]]:
        columns = {
            "RMSECV": [f"{value:#.5g}" for value in self.error],
            "Q2": [f"{value:.4f}" for value in self.q2],
        }
        if 1 < len(self.responses) <= _MOST_RESPONSES_PRINTED:
            columns.update(
                {
                    f"RMSECV {name}": [f"{value:#.4g}" for value in values]
                    for name, values in zip(self.responses, self.rmse.T)
                }
            )
        return columns
