"""What is worth trying on a table."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...core.dataset import Dataset
from ...linalg.arrays import squares
from ...linalg.standardise import standardise
from ...preprocessing import SNV, SavitzkyGolay, Step

_FEWEST_IN_A_SPECTRUM, _ROWS_SAMPLED, _COLUMNS_SAMPLED = 20, 32, 2000
# Neighbouring columns differ by less than this share of what distant ones do. In omics it is 1.
_RELATED = 0.7
# Each window is a share of the columns, between a least and a most.
_WINDOWS = ((0.03, 9, 51), (0.06, 15, 101))
_SELECTIONS = (10, 50, 250)


@dataclass(frozen=True)
class Recipe:
    method: Literal["PLS", "ridge", "kernel ridge"]
    scale: bool | Literal["pareto"] = True
    steps: tuple[Step, ...] = ()
    keep: int | None = None

    @property
    def is_linear(self) -> bool:
        """In the variables as its steps leave them."""
        return self.method != "kernel ridge"

    @property
    def is_straight(self) -> bool:
        """Linear in X itself, so that it can extrapolate. SNV divides by a function of the row."""
        return self.is_linear and SNV() not in self.steps


def is_spectrum(data: Dataset) -> bool:
    """Whether the order of the columns means something. Decided from the values, without y."""
    p = data.columns.count
    if p < _FEWEST_IN_A_SPECTRUM:
        return False
    rows = np.asarray(data.X[:: -(-data.n // _ROWS_SAMPLED)])
    starts = np.arange(0, p - 1, -(-p // _COLUMNS_SAMPLED))
    own, near, far = (
        standardise(rows[None, :, (starts + step) % p], None, power=1)[0][0].T
        for step in (0, 1, p // 3)
    )
    varying = own.any(axis=1)
    if not varying.any():
        return False
    to_near, to_far = (np.median(squares(own - other)[varying]) for other in (near, far))
    return bool(to_near < _RELATED * to_far)


def spectral_steps(p: int) -> list[tuple[Step, ...]]:
    """Nothing, smoothing, and two derivatives at two widths; and each, but smoothing, then SNV."""
    widths = [min(max(int(share * p) | 1, least), most) for share, least, most in _WINDOWS]
    firsts = [(), *((SavitzkyGolay(width, 2, order),) for order in (1, 2) for width in widths)]
    return [*firsts, (SavitzkyGolay(widths[0]),), *((*first, SNV()) for first in firsts)]


def selections(p: int) -> list[int]:
    """How many variables to try keeping, where they have no order."""
    return [count for count in _SELECTIONS if 2 * count <= p]
