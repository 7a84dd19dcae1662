"""Many fits of one table: folds, bootstrap samples and permutations, as batches of the kernel."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..linalg import costs, memory
from ..linalg.arrays import Array, Source
from ..linalg.gram import on_route
from ..linalg.moments import labelled_moments, pool
from ..linalg.operator import Operator
from ..linalg.rows import Rows, rows_of_one_fit
from ..linalg.scatter import Downdated, Scatter
from ..linalg.shifted import Shifted
from ..validation.folds import Draws, Folds
from .batches import Batch, KernelBatch, ProjectedBatch
from .method import Method
from .projection import Projection
from .single import describe, fit_one


@dataclass(frozen=True)
class Resampler:
    """A fit that lacks the digits in its batch is redone alone, with a shift of its own."""

    method: Method
    X: Source
    Y: Array
    weights: Array | None
    most: int

    def batches(self, plan: Folds | Draws) -> Iterator[Batch]:
        if not len(plan):
            return
        job = replace(
            describe(self.method, self.X, self.Y.shape[1], self.most),
            fits=len(plan),
            own_scales=self.method.scale or self.method.keep is not None,
        )
        if isinstance(plan, Folds):
            job = replace(job, partitions=len(plan.labels), largest_fold=int(plan.sizes.max()))
        route = costs.cheapest(job)
        cells = costs.cells_per_fit(job, route)
        if route in ("scatter", "downdated") and isinstance(plan, Folds):
            run = self._by_fold_moments if route == "scatter" else self._by_downdates
            for partition in np.unique(plan.partition):
                yield from run(plan, int(partition), cells)
        elif self.method.principal and route != "gram":
            yield from self._alone(plan, np.arange(len(plan)))
        else:
            yield from self._by_row_weights(plan, route, cells)

    def shuffled(self, responses: Callable[[Array], Array], count: int) -> Iterator[Batch]:
        """`count` fits that differ only in Y: `responses(fits)` is (B, n, q)."""
        method, X = self.method, self.X
        job = replace(
            describe(method, X, self.Y.shape[1], self.most),
            fits=count,
            own_scales=method.keep is not None,
        )
        route = costs.cheapest(job) if count > 1 else "rows"
        table = Shifted(X, self.weights, memory.COPY_FOR_FOLDS)
        for fits in memory.runs(0, count, costs.cells_per_fit(job, route)):
            rows = rows_of_one_fit(X, responses(fits), self.weights, method.scale, table)
            operator, found = method.run(on_route(route, rows, self.method.scale), self.most)
            if found.sound.any():
                yield KernelBatch(fits, operator, found, found.sound, X)
            for fit in fits[~found.sound, None]:
                projection, _ = fit_one(method, X, responses(fit)[0], self.weights, self.most)
                yield ProjectedBatch(fit, [projection], X, self.most)

    def _alone(self, plan: Folds | Draws, fits: Array) -> Iterator[Batch]:
        for fit in fits[:, None]:
            weights = plan.weights(fit, self.weights)[0]
            projection, _ = fit_one(self.method, self.X, self.Y, weights, self.most)
            yield ProjectedBatch(fit, [projection], self.X, self.most)

    def _run(
        self, plan: Folds | Draws, fits: Array, operator: Operator, unsound: Array
    ) -> Iterator[Batch]:
        operator, found = self.method.run(operator, self.most)
        sound = found.sound & ~unsound
        if sound.any():
            yield KernelBatch(fits, operator, found, sound, self.X)
        yield from self._alone(plan, fits[~sound])

    def _by_row_weights(
        self, plan: Folds | Draws, route: costs.Route, cells: float
    ) -> Iterator[Batch]:
        table = Shifted(self.X, self.weights, memory.COPY_FOR_FOLDS)
        for fits in memory.runs(0, len(plan), cells):
            weights = plan.weights(fits, self.weights)
            x, unsound = table.scaling(weights, self.method.scale)
            rows = Rows(table, x, self.Y[None], weights, self.method.scale)
            yield from self._run(plan, fits, on_route(route, rows, self.method.scale), unsound)

    def _by_fold_moments(self, folds: Folds, partition: int, cells: float) -> Iterator[Batch]:
        """One pass gives each fold's moments; a fit pools all but its own."""
        labels, (first, stop) = folds.labels[partition], folds.starts[partition : partition + 2]
        parts = labelled_moments(self.X, self.Y, folds.included(partition, self.weights), labels)
        projections: list[Projection] = []
        sound = np.empty(stop - first, bool)
        for own in memory.runs(0, stop - first, cells):
            trainings = [
                pool([part for label, part in parts.items() if label != fold]) for fold in own
            ]
            operator, found = self.method.run(
                Scatter(trainings, self.X.shape[1], self.method.scale), self.most
            )
            projections += Projection.each_of(operator, found)
            sound[own] = found.sound
        for own in np.flatnonzero(~sound)[:, None]:
            projections[own[0]] = next(self._alone(folds, first + own)).projections()[0]
        batch = ProjectedBatch(np.arange(first, stop), projections, self.X, self.most)
        if sound.all():
            batch.left_out = [parts.get(fold) for fold in range(stop - first)]
        yield batch

    def _by_downdates(self, folds: Folds, partition: int, cells: float) -> Iterator[Batch]:
        total = labelled_moments(self.X, self.Y, folds.included(partition, self.weights))[0]
        for fits in folds.runs(partition, cells):
            rows, real = folds.held_rows(fits)
            left_out = np.hstack([np.asarray(self.X[rows.ravel()]), self.Y[rows.ravel()]])
            weights = real * (1.0 if self.weights is None else self.weights[rows])
            operator = Downdated(
                total,
                left_out.reshape(*rows.shape, -1),
                weights,
                self.X.shape[1],
                self.method.scale,
            )
            yield from self._run(folds, fits, operator, operator.unsound)
