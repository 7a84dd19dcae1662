"""Principal component regression."""

from collections.abc import Sequence

from ..preprocessing.steps import Step
from .regression import Regression


class PCR(Regression):
    """Regression on the directions of X that vary most. The arguments are those of `PLS`."""

    def __init__(
        self,
        n_components: int | str = "auto",
        scale: bool = True,
        *,
        steps: Sequence[Step] | None = None,
        missing: str = "error",
    ) -> None:
        self.n_components = n_components
        self.scale = scale
        self.steps = steps
        self.missing = missing
