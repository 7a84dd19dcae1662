"""What a head is, and the simplest one."""

from collections.abc import Iterable
from dataclasses import dataclass

from ..core.dataset import Dataset
from ..core.learner import HeldOut
from ..core.losses import Loss, SquaredError
from ..core.plans import Folds
from ..core.tasks import Task
from ..linalg import tolerances
from ..linalg.arrays import Array
from ..reduction.engine.batches import Batch
from ..reduction.projection import Projection, Reduction
from ..reduction.reducer import Reducer


class Head:
    """What is made of the scores."""

    needs_calibration = False

    @property
    def takes_all(self) -> bool:
        """Whether, with no number given, it expects every component that X holds."""
        return False

    def responses(self, data: Dataset) -> Array:
        """(n, q) what the components are fitted to."""
        return data.y

    def recodes(self, data: Dataset, reducer: Reducer) -> bool:
        """Whether a fit that lacks a class needs responses of its own."""
        return False

    def loss(self, task: Task, reducer: Reducer) -> Loss:
        return SquaredError(standardised=reducer.scale.y > 0)

    def fit(self, reduction: Reduction, data: Dataset) -> Reduction:
        raise NotImplementedError

    def of_projection(self, projection: Projection) -> Reduction | None:
        """The result of `fit`, from a head that needs no rows for it."""
        return None

    def filled(
        self, held: HeldOut, batches: Iterable[Batch], data: Dataset, folds: Folds, counts: Array
    ) -> HeldOut:
        """A blank result, with the held-out predictions for each of `counts` put into it."""
        raise NotImplementedError


@dataclass(frozen=True)
class Scores(Head):
    """Predicts nothing. With a `share`, it keeps the fewest components that explain so much."""

    share: float | None = None

    @property
    def takes_all(self) -> bool:
        return self.share is None

    def fit(self, reduction: Reduction, data: Dataset) -> Reduction:
        return self.of_projection(reduction.projection)

    def of_projection(self, projection: Projection) -> Reduction:
        if self.share is None or self.share == 1:
            return Reduction(projection)
        wanted = self.share * projection.x.size.item() * (1 - tolerances.TIE)
        return Reduction(projection.leading(int((projection.x_energy.cumsum() < wanted).sum()) + 1))
