"""Fitted batches: how the results of many fits are read, whichever way they were made."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ...core.plans import Folds
from ...linalg import blocks, memory
from ...linalg.arrays import Array, Source, padded_ranks, ratio, rows_by_label
from ...linalg.moments import Moments
from ...linalg.operator import Operator
from ...linalg.scatter import Downdated
from ..geometry import Geometry
from ..projection import Projection
from .components import Components


@dataclass(frozen=True)
class Scored:
    """Held-out rows and their scores."""

    slots: Array  # (m,)
    owners: Array  # (m,) the place of each one's fit in the batch
    scores: Array  # (m, K)


class Batch(ABC):
    """B fits, each padded with zeros to K components."""

    fits: Array  # (B,) their numbers
    counts: Array  # (B,) components found
    most: int  # K
    X: Source  # what their projections apply to
    left_out: list[Moments | None] | None = None  # of each fit's held-out rows, where known

    def scores_left_out(self) -> Array | None:
        """(B, h, K) the scores of `folds.held_rows`, from a batch that has no others at hand."""
        return None

    @cached_property
    def geometry(self) -> Geometry:
        return Geometry.of_projections(self.projections(), self.most)

    @abstractmethod
    def projections(self) -> list[Projection]: ...

    @abstractmethod
    def regressions(self) -> tuple[Array, Array]:
        """Slopes (B, K, q) and means (B, q), in the units of y."""

    @abstractmethod
    def held_out(self, folds: Folds) -> Iterator[Scored]: ...

    @abstractmethod
    def all_scores(self) -> Iterator[tuple[Array, Array]]:
        """Some fits' numbers, and their scores (b, n, K) for every row."""


class ProjectedBatch(Batch):
    """Fits that are known as projections, and must read X again to score it."""

    def __init__(self, fits: Array, projections: list[Projection], X: Source, most: int) -> None:
        self.fits, self._projections, self.X, self.most = fits, projections, X, most
        self.counts = np.array([len(projection) for projection in projections])

    def projections(self) -> list[Projection]:
        return self._projections

    def regressions(self) -> tuple[Array, Array]:
        slopes = [padded(model.y_slopes.T, self.most).T for model in self._projections]
        return np.array(slopes), np.array([model.y_mean for model in self._projections])

    def held_out(self, folds: Folds) -> Iterator[Scored]:
        """One pass over X. The fits are of one partition."""
        partition, models, most = folds.partition[self.fits[0]], self._projections, self.most
        labels, first = folds.labels[partition], folds.starts[partition]
        place = np.full(folds.starts[partition + 1] - first + 2, -1)  # the last two: unpredicted
        place[self.fits - first] = np.arange(len(self.fits))

        def score(block: Array, labels: Array) -> Array:
            owners, block = place[labels], np.ascontiguousarray(block)
            rows, owners = np.flatnonzero(owners >= 0), owners[owners >= 0]
            scores = np.zeros((most, len(rows)))
            for owner, mine in rows_by_label(owners).items():
                own = models[owner].scores(block.take(rows[mine], axis=0))
                scores[: own.shape[1], mine] = own.T
            return scores.T

        start = np.count_nonzero(folds.labels[:partition] >= 0)
        for part, scores in blocks.map_blocks(self.X, score, labels, least=memory.BLOCK):
            owners = place[labels[part][labels[part] >= 0]]
            yield Scored(start + np.flatnonzero(owners >= 0), owners[owners >= 0], scores)
            start += len(owners)

    def all_scores(self) -> Iterator[tuple[Array, Array]]:
        for part in memory.chunks(len(self.fits), 8 * self.X.shape[0] * self.most):
            models = self._projections[part]
            scores = (blocks.stack_blocks(self.X, model.scores) for model in models)
            yield self.fits[part], np.array([padded(own, self.most) for own in scores])


class OperatorBatch(Batch):
    """The sound fits among those that ran together on one operator."""

    def __init__(
        self, fits: Array, operator: Operator, found: Components, sound: Array, X: Source
    ) -> None:
        self._kept = slice(None) if sound.all() else np.flatnonzero(sound)
        self._operator, self._found, self.X = operator, found, X
        self.fits, self.counts = fits[self._kept], found.counts[self._kept]
        self.most = found.energy.shape[1]

    @cached_property
    def geometry(self) -> Geometry:
        return Geometry.of(self._operator, self._found)[self._kept]

    def projections(self) -> list[Projection]:
        every = Projection.each_of(self._operator, self._found)
        return [every[fit] for fit in np.arange(len(every))[self._kept]]

    def regressions(self) -> tuple[Array, Array]:
        y = self._operator.y
        slopes = self._found.y_loadings * ratio(1.0, y.multiplier)
        return slopes[self._kept], (y.shift + y.mean)[self._kept, 0]

    def held_out(self, folds: Folds) -> Iterator[Scored]:
        slots, owners = folds.slots(self.fits)
        left_out = self.scores_left_out()
        if left_out is not None:
            yield Scored(slots, owners, left_out[owners, padded_ranks(owners)[0]])
            return
        scores, rows = np.asarray(self._found.scores), folds.rows[slots]
        places = np.arange(len(scores))[self._kept][owners]
        for part in memory.chunks(len(slots), self._found.y_loadings[0].size, memory.BLOCK):
            yield Scored(slots[part], owners[part], scores[places[part], :, rows[part]])

    def scores_left_out(self) -> Array | None:
        if not isinstance(self._operator, Downdated):
            return None
        return self._operator.left_out_scores(self._found.directions)[self._kept].mT

    def all_scores(self) -> Iterator[tuple[Array, Array]]:
        if self._found.scores is not None:
            yield self.fits, self._found.scores[self._kept].mT
        else:
            yield from ProjectedBatch(self.fits, self.projections(), self.X, self.most).all_scores()


class ScoresOnly(OperatorBatch):
    """From an operator that does not know the variables. A projection costs a fit of its own."""

    def __init__(self, refit: Callable[[Array], Iterator[Batch]], *arguments: Any) -> None:
        super().__init__(*arguments)
        self._refit = refit

    def projections(self) -> list[Projection]:
        return [batch.projections()[0] for batch in self._refit(self.fits)]


def padded(columns: Array, most: int) -> Array:
    short = most - columns.shape[1]
    return np.hstack([columns, np.zeros((len(columns), short))]) if short else columns
