"""Choosing how many variables each sparse component keeps."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..core.dataset import Dataset, Schema
from ..core.learner import Fitted
from ..core.losses import Entry
from .candidates import Chosen
from .reduced import Reduced
from .tuned import Tuned

# One count serves all the components: choosing each one's own fits the inner folds' noise.
KEEPS = (1, 2, 5, 10, 20, 50, 100, 250)
_FIRST_LIMIT = 6


@dataclass(frozen=True)
class Short(Reduced):
    """Its search keeps to few components, since each adds variables to the signature."""

    @property
    def missing(self) -> None:  # type: ignore[override]
        return None

    def first_limit(self, outputs: int) -> int:
        return max(_FIRST_LIMIT, outputs + 2)

    def entries(self, schema: Schema, limit: int | None = None) -> Sequence[Entry]:
        if limit and not self.n_components:
            limit = min(limit, 2 * self.first_limit(schema.task.outputs))
        return super().entries(schema, limit)


@dataclass(frozen=True)
class Winner(Tuned):
    """Gives the model that won, with no record of its rivals."""

    def fit(self, data: Dataset, entry: Entry = Entry()) -> Fitted:
        chosen = super().fit(data, entry)
        assert isinstance(chosen, Chosen)
        return chosen.inner
