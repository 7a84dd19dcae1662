"""The variables that matter most, as sorted and named bars."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ..core.parameters import require_count
from ..inspection.variables import Ranking, variables
from ..linalg.arrays import Array
from .canvas import COLOURS, axes, drawn_and_title, literal, titled

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ..inspection.stability import Stability

_INCHES_A_BAR, _INCHES_AROUND = 0.19, 1.0
_LONGEST_NAME = 45  # letters; a longer one would leave the bars no room


def top_variables(model: Any, count: int = 20, by: Ranking = "vip", ax: Axes | None = None) -> Axes:
    """The first `count` of the kept rows of ``variables(model, by)``, coloured by direction."""
    require_count("count", count)
    table = variables(model, by)
    shown = np.flatnonzero(table.columns["kept"])[:count]
    names, directions = table.columns["name"][shown], table.columns["direction"][shown]
    values, kinds = table.importance[shown], np.unique(directions)
    ax = _named_rows(ax, names)
    if len(kinds) > COLOURS:
        bars = ax.barh(np.arange(len(shown)), values)
        ax.bar_label(bars, [literal(text) for text in directions], padding=2, size="x-small")
        ax.margins(x=0.3)
    else:
        # A class has the colour that it has among the scores, whichever others are shown.
        known = table.directions if len(table.directions) <= COLOURS else tuple(kinds)
        for colour, kind in enumerate(known):
            if len(own := np.flatnonzero(directions == kind)):
                ax.barh(own, values[own], color=f"C{colour}", label=literal(kind))
        ax.legend(fontsize="small", loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    ax.axvline(by == "vip", color="0.3", linewidth=0.8, linestyle="--" if by == "vip" else "-")
    ax.set_xlabel({"vip": "VIP", "coefficient": "coefficient × sd"}.get(by, "selectivity ratio"))
    return titled(ax, drawn_and_title(model)[1])


def stability(found: Stability, count: int = 20, ax: Axes | None = None) -> Axes:
    """The `count` variables that most resamples kept."""
    require_count("count", count)
    shown = np.argsort(-found.frequency, kind="stable")[:count]
    shown = shown[found.frequency[shown] > 0]
    ax = _named_rows(ax, [f"x{j}" if found.names is None else found.names[j] for j in shown])
    ax.barh(np.arange(len(shown)), found.frequency[shown])
    ax.set(xlim=(0, 1), xlabel="resamples that keep the variable")
    ax.xaxis.set_major_formatter("{x:.0%}")
    return ax


def _named_rows(given: Axes | None, names: Array | list[str]) -> Axes:
    """A row for each name, from the top. A new figure grows to hold them."""
    ax = axes(given)
    if given is None:
        height = _INCHES_AROUND + _INCHES_A_BAR * max(len(names), 6)
        ax.figure.figure.set_size_inches(ax.figure.figure.get_figwidth(), height)
    cut = [name if len(name) <= _LONGEST_NAME else name[:_LONGEST_NAME] + "…" for name in names]
    ax.set_yticks(np.arange(len(names)), [literal(name) for name in cut], size="small")
    ax.set_ylim(len(names) - 0.3, -0.7)
    return ax
