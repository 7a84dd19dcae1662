"""A reduction's settings, and running it on an operator."""

from dataclasses import dataclass

from ..linalg.operator import Explicit, Operator
from .components import Components
from .importance import most_important
from .kernel import extract
from .principal import principal

_PILOT_COMPONENTS = 3


@dataclass(frozen=True)
class Method:
    algorithm: str  # "nipals", "simpls" or "principal"
    scale: bool
    keep: int | None = None

    @property
    def principal(self) -> bool:
        return self.algorithm == "principal"

    def pilot_size(self, responses: int) -> int:
        """Components of the fit that ranks the variables. Not K, so one ranking serves every K."""
        return max(_PILOT_COMPONENTS, responses)

    def run(
        self, operator: Operator, most: int, careful: bool = False, floor: float = 0.0
    ) -> tuple[Operator, Components]:
        """The operator, without any variables that were dropped, and its components."""
        if self.principal:
            assert isinstance(operator, Explicit)
            return operator, principal(operator, most, floor)

        def components(operator: Operator, most: int) -> Components:
            return extract(operator, most, self.algorithm, careful, floor)

        if self.keep is None or self.keep >= operator.x.mean.shape[2]:
            return operator, components(operator, most)
        size = min(self.pilot_size(operator.y.mean.shape[2]), int(operator.rank_bound().max()))
        pilot = components(operator, max(size, 1))
        operator = operator.keeping(most_important(operator, pilot, self.keep))
        found = components(operator, most)
        found.sound[~pilot.sound] = False
        return operator, found
