"""A model's variables as one named table."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ..core.parameters import require_choice
from ..core.text import table
from ..linalg.arrays import Array, ratio
from ..models.attributes import projection_of, reduction_of
from ..reduction.importance import selectivity_ratio
from .training import linear_model_of

Ranking = Literal["vip", "coefficient", "selectivity_ratio"]

_MOST_PRINTED = 20


@dataclass(frozen=True, eq=False, repr=False)
class VariableTable:
    """What `variables` returns: a row for each variable after any steps, the most important first.

    Fields
    ------
    columns
        A dict of (p,) arrays, which ``pandas.DataFrame`` takes as it is: "name", "vip",
        "coefficient", "selectivity_ratio", "direction" and "kept". With several responses or
        classes, the third and fourth come once for each, as in "coefficient fat".
    importance
        (p,) the figure that the kept rows are sorted by. A coefficient b is taken as b · sd(x).
    order
        (p,) each row's place in the model's own arrays, such as `vip_`.
    directions
        All that "direction" can say of a kept variable: the class in which the model finds it
        highest, or the response that it follows most closely.

    Example
    -------
    >>> from pls_core import PLSDA, variables
    >>> X, y = [[0, 9], [1, 8], [3, 9], [2, 1], [3, 2], [4, 1]], list("aaabbb")
    >>> found = variables(PLSDA(1).fit(X, y)).columns
    >>> found["name"].tolist(), found["direction"].tolist()
    (['x1', 'x0'], ['higher in a', 'higher in b'])
    """

    columns: dict[str, Array]
    importance: Array
    order: Array
    directions: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.order)

    def summary(self, count: int | None = None) -> str:
        """The first `count` rows (default: all) as text. Printing the table shows 20."""
        cells = {
            title: [f"{cell:.4g}" if values.dtype.kind == "f" else cell for cell in values[:count]]
            for title, values in self.columns.items()
        }
        more = len(self) - len(cells["name"])
        return table(cells, left=1) + f"\nand {more:,} more" * (more > 0)

    def __repr__(self) -> str:
        return self.summary(_MOST_PRINTED)


def variables(model: Any, by: Ranking = "vip") -> VariableTable:
    """The variables of a fitted model, or of its `linear_model_`, sorted `by` one figure.

    Over several responses or classes, the largest in size counts. Kept variables come first.
    """
    require_choice("by", by, ("vip", "coefficient", "selectivity_ratio"))
    linear: Any = linear_model_of(model)
    projection = projection_of(linear)
    has_vip, has_coefficients = hasattr(linear, "vip_"), hasattr(linear, "coef_")
    if not (has_vip or has_coefficients):
        raise TypeError(f"{model!r} does not rank its variables; read its x_loadings_")
    labels, kept = _labels(linear), kept_variables(linear)
    columns: dict[str, Array] = {"name": variable_names(linear)}
    figures: dict[str, Array] = {}
    if has_vip:
        columns["vip"] = linear.vip_
        figures["vip"] = linear.vip_[None]
    if has_coefficients:
        sd = np.sqrt(ratio(projection.x.squares, projection.x.count - 1))[0]
        columns |= _for_each("coefficient", linear.coef_, labels)
        figures["coefficient"] = linear.coef_ * sd
    if has_vip:
        figures["selectivity_ratio"] = selectivity_ratio(projection)
        columns |= _for_each("selectivity_ratio", figures["selectivity_ratio"], labels)
    if by not in figures:
        raise ValueError(f'{model!r} has no {by}; pass by="{next(iter(figures))}"')
    directions, leanings = _leanings(linear, labels)
    columns["direction"] = np.where(kept, np.array(directions)[leanings.argmax(axis=0)], "")
    columns["kept"] = kept
    largest = np.abs(figures[by]).argmax(axis=0)
    importance = figures[by][largest, np.arange(len(kept))]
    order = np.lexsort((-np.abs(importance), ~kept))
    columns = {title: values[order] for title, values in columns.items()}
    return VariableTable(columns, importance[order], order, directions)


def variable_names(model: Any) -> Array:
    """(p,) after any steps. Without names, "x7" is column 7 of X, unless a step made new ones."""
    columns = reduction_of(model).columns
    places = range(columns.count) if columns.origins is None else columns.origins
    return np.array(columns.names or [f"x{place}" for place in places], dtype=object)


def kept_variables(model: Any) -> Array:
    """(p,) True for the variables that the model uses."""
    return np.asarray(getattr(model, "support_", np.isfinite(model.x_scale_)))


def _labels(model: Any) -> list[str]:
    if hasattr(model, "classes_"):
        return [str(label) for label in model.classes_]
    task = model.snapshot.schema.task
    return list(task.names or (["y"] if task.outputs == 1 else task.labels))


def _for_each(title: str, values: Array, labels: list[str]) -> dict[str, Array]:
    if len(values) == 1:
        return {title: values[0]}
    return {f"{title} {label}": row for label, row in zip(labels, values)}


def _leanings(model: Any, labels: list[str]) -> tuple[tuple[str, ...], Array]:
    """The directions, and (d, p) how far each variable leans in each.

    They come from its covariance with the fitted y. A coefficient's sign would mislead: it may
    only correct for another variable.
    """
    projection = projection_of(model)
    covariances = projection.y_slopes.T * projection.energy @ projection.loadings
    if not hasattr(model, "classes_"):
        fitted_sd = np.sqrt(projection.y_slopes.T**2 @ projection.energy)
        closeness = ratio(covariances, fitted_sd[:, None])
        names = [f"{verb} with {label}" for verb in ("rises", "falls") for label in labels]
        return tuple(names), np.vstack([closeness, -closeness])
    shares = projection.y_mean
    if len(shares) == 1:
        covariances, shares = np.vstack([-covariances, covariances]), np.append(1 - shares, shares)
    elif len(shares) < len(labels):  # Baek's coding adds the last class to every column
        last, share = covariances.sum(0) / (len(shares) - 1), (shares.sum() - 1) / (len(shares) - 1)
        covariances, shares = (
            np.vstack([covariances - last, last]),
            np.append(shares - share, share),
        )
    return tuple(f"higher in {label}" for label in labels), ratio(covariances, shares[:, None])
