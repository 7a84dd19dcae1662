"""Partial least squares as a reducer: with all the variables, or the most important."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from ..linalg.arrays import Source, squares
from ..linalg.costs import Job
from ..linalg.operator import Operator
from .engine.components import Components
from .engine.extraction import Extraction
from .engine.linear import Linear
from .importance import top_variables, vip
from .missing import Observed
from .nipals import nipals
from .projection import Projection, orthonormalised
from .simpls import simpls

ALGORITHMS = {"nipals": nipals, "simpls": simpls}
# Of the fit that ranks the variables, or one a response. Not K, so one ranking serves every K.
_PILOT_COMPONENTS = 3


@dataclass(frozen=True)
class Pls(Linear):
    algorithm: Callable[[Extraction], Components] = nipals

    def run(
        self, operator: Operator, most: int, careful: bool = False, floor: float = 0.0
    ) -> tuple[Operator, Components]:
        algorithm = self.algorithm if operator.y.mean.shape[2] > 1 else nipals  # they agree
        return operator, algorithm(Extraction(operator, most, careful, floor))

    def run_observed(self, cells: Observed, most: int) -> Projection:
        return cells.components(most)


@dataclass(frozen=True)
class Selecting(Linear):
    """`inner` on the `keep` variables of highest VIP in a pilot fit."""

    counts_responses = True
    inner: Linear
    keep: int

    def job(self, X: Source, q: int, most: int) -> Job:
        return replace(self.inner.job(X, q, most), kept=self.keep)

    def run(
        self, operator: Operator, most: int, careful: bool = False, floor: float = 0.0
    ) -> tuple[Operator, Components]:
        if self.keep >= operator.x.mean.shape[2]:
            return self.inner.run(operator, most, careful, floor)
        wanted = max(_PILOT_COMPONENTS, operator.y.mean.shape[2])
        size = min(wanted, int(operator.rank_bound().max()))
        _, pilot = self.inner.run(operator, max(size, 1), careful, floor)
        weights = orthonormalised(operator.in_variables(pilot.directions))
        importance = vip(weights, pilot.energy[..., 0] * squares(pilot.y_loadings))
        operator = operator.keeping(top_variables(importance, self.keep)[:, None])
        operator, found = self.inner.run(operator, most, careful, floor)
        found.sound[~pilot.sound] = False
        return operator, found

    def run_observed(self, cells: Observed, most: int) -> Projection:
        if self.keep < cells.X.shape[1]:
            # A slope through a few observed cells is large by chance. With the mean in its gaps,
            # a variable counts only for as much of it as was seen.
            wanted = max(_PILOT_COMPONENTS, cells.Y.shape[1])
            pilot = self.inner.run_observed(cells.filled_with_means(), wanted)
            kept = top_variables(vip(pilot.weights, pilot.y_energy), self.keep)
            cells = replace(cells, x=cells.x.keeping(kept))
        return self.inner.run_observed(cells, most)
