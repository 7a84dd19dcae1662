"""Which columns new rows must have, and stand-ins for the rest."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import compress

import numpy as np

from ..core.inputs import Suspected
from ..core.learner import Fitted
from ..core.names import column_order, comparable
from ..learners.preprocessed import Prepared
from ..linalg import blocks
from ..linalg.arrays import Array, NonFinite, Source
from ..reduction.projection import Reduction

# It changes no result, and every step accepts it.
_STAND_IN = 1.0
_USED = "the model or one of its steps uses them"
_FOR_A_STEP = (
    "the model dropped them, but a step that works across each row (as SNV, Normalise and "
    "SavitzkyGolay do) needs them to prepare the others"
)
_FOR_Q = "Q measures a row against every variable in the model's space, and needs them all"


@dataclass(frozen=True, eq=False)
class Needs:
    used: Array  # (p,) True for a column that the model itself uses
    needed: Array  # (p,) those, and the ones that are needed because of `why`
    why: str

    @classmethod
    def to_predict(cls, fitted: Fitted, count: int) -> "Needs":
        used = needed = fitted.needs(count)
        if isinstance(fitted, Prepared) and (origins := fitted.columns.origins) is not None:
            used = np.isin(np.arange(count), origins[fitted.inner.needs(len(origins))])
        return cls(used, needed, _FOR_A_STEP)

    def to_measure(self, fitted: Prepared[Reduction]) -> "Needs":
        """With those that the distances from this reduction need."""
        space = fitted.inner.projection.x.multiplier[0, 0] != 0
        return Needs(self.needed, self.needed | fitted.sources(space, len(self.needed)), _FOR_Q)

    def widened(self, table: Source, names: tuple[str, ...], fitted: tuple[str, ...]) -> Source:
        """A frame's cells in the columns of the fit, with stand-ins for those that it lacks."""
        given, wanted = comparable(names, fitted)
        present = np.isin(wanted, given)
        why = _USED if (self.used & ~present).any() else self.why
        expected = tuple(compress(fitted, present | self.needed))
        order = column_order(names, expected, why=why)

        def of_rows(rows: Array) -> Array:
            whole = np.full((len(rows), len(fitted)), _STAND_IN)
            whole[:, present] = rows[:, order]
            return whole

        return blocks.map_rows(table, of_rows)

    def filled(self, rows: Array) -> Array:
        """With stand-ins for the NaN in columns that are not needed."""
        if self.needed.all():
            return rows
        return np.where(np.isnan(rows) & ~self.needed, _STAND_IN, rows)

    def retried(self, function: Callable[[Array], Array], rows: Array) -> Array:
        """`function` of rows in which it has met a bad cell, which may not matter."""
        try:
            return blocks.stack_blocks(rows, lambda block: function(self.filled(block)))
        except NonFinite:
            if blocks.stack_blocks(rows, lambda block: np.isnan(block) @ self.used).any():
                raise Suspected(np.flatnonzero(self.used)) from None
            raise Suspected(np.flatnonzero(self.needed), self.why) from None
