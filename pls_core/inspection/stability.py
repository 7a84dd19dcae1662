"""How often a selection of variables comes back when the rows are drawn again."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.parameters import require_count
from ..core.plans import Draws
from ..core.text import table
from ..linalg.arrays import Array
from ..models.model import Model
from .training import linear_part, refits, training_data

_MOST_PRINTED = 20


@dataclass(frozen=True, eq=False, repr=False)
class Stability:
    """What `stability` returns. It prints the most stable variables.

    Fields
    ------
    frequency
        (p,) for each column of X, the resamples that keep it over all the resamples.
    kept
        (p,) whether the model itself keeps it.
    names
        Of the columns; None if X had none.

    Example
    -------
    >>> import numpy as np
    >>> from pls_core import SparsePLS, stability
    >>> X = np.random.default_rng(0).normal(size=(60, 100))
    >>> found = stability(SparsePLS(1, keep=3).fit(X, X[:, 7]), X, X[:, 7])
    >>> float(found.frequency[7]), int((found.frequency > 0.9).sum())
    (1.0, 1)
    """

    frequency: Array
    kept: Array
    names: tuple[str, ...] | None

    def __repr__(self) -> str:
        top = np.argsort(-self.frequency, kind="stable")[:_MOST_PRINTED]
        columns = {
            "variable": [self.names[j] if self.names else str(j) for j in top],
            "frequency": [f"{share:.2f}" for share in self.frequency[top]],
            "in the model": ["yes" if kept else "no" for kept in self.kept[top]],
        }
        return table(columns, left=1)


def stability(
    model: Model,
    X: Any,
    y: Any,
    *,
    n_resamples: int = 200,
    groups: Any = None,
    sample_weight: Any = None,
    seed: int = 0,
    progress: bool = True,
) -> Stability:
    """Refit a fitted model to rows or groups drawn with replacement, and count what it keeps.

    The numbers of components and of variables stay as the model has them. Even on noise the
    luckiest variables often return, so a high frequency is no test of significance.
    """
    require_count("n_resamples", n_resamples, least=2)
    model, data = linear_part(model, training_data(model, X, y, sample_weight, groups))
    if model.snapshot.settings.get_params().get("keep") is None:
        raise ValueError(f"{model!r} selects no variables; pass a sparse model, or one with keep=")

    def kept(fitted: Any) -> Array:
        if (origins := fitted.columns.origins) is None:
            raise ValueError("the steps make new columns; apply them before the fit")
        used = origins[fitted.inner.projection.coefficients().any(axis=0)]
        return np.bincount(used, minlength=data.columns.count) > 0

    own, counts = kept(model.snapshot.fitted), np.zeros(data.columns.count)
    for _, fitted in refits(model, data, Draws.of(data, n_resamples, seed), progress):
        counts += kept(fitted)
    return Stability(counts / n_resamples, own, data.columns.names)
