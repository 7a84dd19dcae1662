"""Colours for rows, by their class or by a continuous y."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ..core.inputs import is_blank, unmasked
from ..core.names import column_names, require_same_row_order
from ..core.targets import encode
from ..linalg.arrays import Array
from .canvas import COLOURS, MOST_NAMES, legend, literal

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.cm import ScalarMappable


@dataclass(frozen=True, eq=False)
class Group:
    """Rows that are drawn together: in one colour, or in one each (m, 4)."""

    rows: Array
    colour: Any
    label: str = ""
    is_class: bool = False

    def colour_of(self, chosen: Array) -> Any:
        return self.colour if isinstance(self.colour, str) else self.colour[chosen]


@dataclass(frozen=True, eq=False)
class Colouring:
    groups: list[Group]
    scale: ScalarMappable | None = None
    quantity: str = ""

    def explain(self, *panels: Axes) -> None:
        """A legend on the first of the panels, and any colour bar beside them all."""
        if self.scale is not None:
            beside = panels[0] if len(panels) == 1 else list(panels)
            panels[0].figure.colorbar(self.scale, ax=beside, label=self.quantity)
        if 0 < sum(bool(group.label) for group in self.groups) <= MOST_NAMES:
            legend(panels[0])


def colouring(X: Any, y: Any, n: int, classes: bool = False) -> Colouring:
    """By y, which is continuous if it looks so, unless it is known to hold `classes`."""
    if y is None:
        return Colouring([Group(np.arange(n), "C0", is_class=True)])
    require_same_row_order(X, y=y)
    values = np.asarray(unmasked(y), dtype=object)
    if values.shape not in ((n,), (n, 1)):
        raise ValueError(
            f"y has shape {values.shape}; to colour by it, give one class or one number for "
            f"each of the {n} rows"
        )
    blank = np.array([is_blank(cell) for cell in values.flat])
    rows, known = np.flatnonzero(~blank), np.array(values.ravel()[~blank].tolist())
    groups = [Group(np.flatnonzero(blank), "0.75", "not measured")] if blank.any() else []
    if classes or not _is_continuous(known):
        labels, codes = encode(known, None)
        for code, label in enumerate(labels):
            groups.append(Group(rows[codes == code], f"C{code}", literal(label), True))
        return Colouring(groups)
    if np.isinf(known).any():
        raise ValueError("y has an infinite value; put NaN where it was not measured")
    from matplotlib.cm import ScalarMappable

    scale = ScalarMappable(cmap="viridis")
    groups.append(Group(rows, scale.to_rgba(known)))
    name = (column_names(y) or [getattr(y, "name", None)])[0]
    return Colouring(groups, scale, literal(name or "y"))


def _is_continuous(values: Array) -> bool:
    """Whole numbers are classes, unless they are many and are floats or seldom repeat."""
    if values.dtype.kind not in "fiu":
        return False
    distinct = len(np.unique(values))
    many = distinct > COLOURS and (values.dtype.kind == "f" or distinct > len(values) / 2)
    return bool(many or (values != values.round()).any())
