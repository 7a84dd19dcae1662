"""Counts, figures and lists, as they are said in a sentence."""

from collections.abc import Iterable

import numpy as np

from ..core.names import first_few


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def named(names: Iterable[object], most: int = 12) -> str:
    return first_few([f'"{name}"' for name in dict.fromkeys(map(str, names))], most)


def figure(value: float, digits: int = 3) -> str:
    if not np.isfinite(value):
        return "-"
    if value == 0 or 10 ** (digits - 1) <= abs(value) < 1e9:
        return f"{value:,.0f}"
    return f"{value:#.{digits}g}".removesuffix(".")


def percent(share: float) -> str:
    return f"{share:.1%}" if np.isfinite(share) else "-"


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.2g}"
