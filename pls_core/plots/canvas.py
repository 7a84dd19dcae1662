"""What all the plots share."""

from __future__ import annotations

import re
from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any

from ..core.parameters import is_count, require
from ..models.attributes import linear_or_itself, projection_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_NAMES = 25  # more labels than this would overlap
COLOURS = 10  # in matplotlib's cycle


def require_matplotlib(needed_by: str = "plots") -> None:
    try:
        import_module("matplotlib")
    except ImportError as error:
        raise ImportError(
            f"matplotlib, the plot extra, is needed for {needed_by}; run: pip install matplotlib"
        ) from error


def axes(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    require_matplotlib()
    from matplotlib import pyplot

    return pyplot.subplots(layout="constrained")[1]


def literal(name: object) -> str:
    """Users' names stay text: matplotlib reads $…$ as mathematics and hides a leading _."""
    return re.sub("^_", " _", str(name).replace("$", r"\$"))


def legend(ax: Axes) -> None:
    ax.legend(fontsize="small")


def titled(ax: Axes, title: str) -> Axes:
    if title:
        ax.set_title(title)
    return ax


def drawn_and_title(model: Any) -> tuple[Any, str]:
    """The model whose components are drawn, and a title if it only stands for the one given."""
    linear = linear_or_itself(model)
    if hasattr(linear, "kernel"):
        raise TypeError(f"{linear!r} offers no loadings; plot the PLS that it equals")
    if linear is model:
        return model, ""
    return linear, literal(f"{type(linear).__name__}, the linear model of {type(model).__name__}")


def component_indices(model: Any, components: Sequence[int]) -> list[int]:
    most = len(projection_of(model))
    fitted = all(is_count(k) and k <= most for k in components)
    require(fitted, "components", components, f"numbers from 1 to the {most} fitted")
    return [k - 1 for k in components]
