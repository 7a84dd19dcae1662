"""A paired comparison of two models on the same folds."""

from dataclasses import dataclass

import numpy as np

from ..core.parameters import require_count
from .results import Result
from .signs import sign_flip_p_values
from .statistics import TITLES


@dataclass(frozen=True)
class Comparison:
    """What `compare` returns.

    With d the difference in loss in each group, and B draws of random signs s,
    p = (1 + draws with |Σ s d| ≥ |Σ d|) / (1 + B).

    Fields
    ------
    first_error, second_error
        The held-out errors. `difference` is the first less the second.
    p_value
        Two-sided, for the difference in the statistic.
    statistic, first, second
        The name of the figure that was tested, and its value for each model.

    Example
    -------
    >>> import numpy as np
    >>> from pls_core import PCR, PLS, compare, cross_validate
    >>> X = np.random.default_rng(0).normal(size=(40, 4))
    >>> y = X @ [3, 2, 0, 0] + np.cos(np.arange(40)) / 10
    >>> found = compare(cross_validate(PLS(3), X, y), cross_validate(PCR(1), X, y))
    >>> found.difference < 0, found.p_value < 0.01
    (True, True)
    """

    first_error: float
    second_error: float
    p_value: float
    statistic: str
    first: float
    second: float

    @property
    def difference(self) -> float:
        """Negative when the first model errs less."""
        return self.first_error - self.second_error

    def __str__(self) -> str:
        return (
            f"{TITLES[self.statistic]} {self.first:.4g} against {self.second:.4g}: "
            f"difference {self.first - self.second:+.4g}, p = {self.p_value:.4g}"
        )


def compare(
    first: Result,
    second: Result,
    n_components: tuple[int | None, int | None] = (None, None),
    *,
    statistic: str | None = None,
    n_permutations: int = 9999,
    seed: int = 0,
) -> Comparison:
    """Test whether two results differ, by flipping the sign of each group's difference in loss.

    Both must come from the same rows and folds. `n_components` picks an entry of each; the
    default is each model as given. `statistic` is as for `Result.best`.
    """
    require_count("n_permutations", n_permutations)
    for name in ("rows", "folds", "y", "weights", "groups"):
        own, other = getattr(first, name), getattr(second, name)
        if not np.array_equal(own, other, equal_nan=own.dtype.kind == other.dtype.kind == "f"):
            raise ValueError(
                f"the two results differ in their {name}, so they cannot be paired; "
                "cross-validate both with the same y, cv, groups and seed"
            )
    a, b = first.entry(n_components[0]), second.entry(n_components[1])
    if statistic is None:  # if either model ignores the responses' units, so does the test
        statistic = second.statistic if first.statistic == "error" else first.statistic
    differences = first.group_losses(a, statistic) - second.group_losses(b, statistic)
    p_value = sign_flip_p_values(differences[None], n_permutations, seed, two_sided=True)
    return Comparison(
        float(first.error[a]),
        float(second.error[b]),
        float(p_value[0]),
        statistic,
        float(first.values(statistic)[a]),
        float(second.values(statistic)[b]),
    )
