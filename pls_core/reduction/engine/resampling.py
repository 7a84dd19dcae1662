"""Many fits of one table, in batches: folds, bootstrap samples and permutations.

Such fits differ only in their row weights or in the order of y, so they can share their products
with X. The batching is our own. Each way of doing it must equal refitting one at a time.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Protocol

import numpy as np

from ...core.dataset import Dataset
from ...core.resampling_schemes import Folds, Permutations, Resampling
from ...core.tasks import Classification
from ...linalg import blocks, costs, memory
from ...linalg.arrays import Array, Source
from ...linalg.gram import SummedGram, operator_for_route
from ...linalg.moments import moments_by_label, pool_moments
from ...linalg.operator import Operator
from ...linalg.rows import Rows, rows_of_one_fit
from ...linalg.scatter import DowndatedScatter, Scatter
from ...linalg.shifted import ShiftedTable
from ...linalg.standardise import ScalePowers
from ...linalg.tolerances import HIGH_PRECISION, Precision
from ..projection import Components, Projection
from .batches import Batch, OperatorBatch, ProjectedBatch, ScoresOnlyBatch

_TALL = 10  # a table is tall with more than this many rows for each column


class BatchReducer(Protocol):
    """What `Resampler` needs of a reducer. Every `LinearReducer` has it."""

    @property
    def scale(self) -> ScalePowers:
        """How the columns of X and Y are scaled."""

    @property
    def supervised(self) -> bool:
        """Whether the components depend on y."""

    def describe_job(self, X: Source, q: int, max_components: int) -> costs.Job:
        """Return the sizes and needs of one fit, from which the cost model chooses an operator."""

    def run(
        self, operator: Operator, max_components: int, precision: Precision
    ) -> tuple[Operator, Components]:
        """Compute the components of each of the operator's fits."""

    def refit_each(
        self, data: Dataset, plan: Resampling, fits: Array, max_components: int
    ) -> Iterator[Batch]:
        """Make the given fits of a resampling one at a time, and yield each as a batch of one."""


class Resampler:
    """Fits a reducer for every fit of a resampling, in batches, by the cheapest operator.

    Fits that are not well conditioned are redone from the rows, and if need be one at a time.
    Throughout, `cells` is the working memory that each fit adds to a batch.
    """

    def __init__(self, reducer: BatchReducer, data: Dataset, max_components: int) -> None:
        self.reducer, self.scale, self.max_components = reducer, reducer.scale, max_components
        self.data, self.X, self.Y, self.weights = data, data.X, data.y, data.weights

    def batches(self, plan: Resampling) -> Iterator[Batch]:
        """Yield every fit of the resampling once, in batches, by the cheapest route."""
        if not len(plan):
            return
        job = self.reducer.describe_job(self.X, self.Y.shape[1], self.max_components)
        job = replace(
            job,
            fits=len(plan),
            scales_per_fit=job.n_selected is not None,
            needs_geometry=isinstance(self.data.task, Classification),
        )
        if isinstance(plan, Permutations):
            yield from self._fit_permutations(plan, job)
            return
        job = replace(job, scales_per_fit=job.scales_per_fit or self.scale.x > 0)
        if isinstance(plan, Folds):
            job = replace(job, partitions=len(plan.labels), largest_fold=int(plan.sizes.max()))
        route = costs.cheapest_route(job)
        cells = costs.cells_per_fit(job, route)
        if route in ("scatter", "downdated") and isinstance(plan, Folds):
            fit_folds = self._fit_by_pooling if route == "scatter" else self._fit_by_downdating
            for partition in np.unique(plan.partition):
                yield from fit_folds(plan, int(partition), cells)
        elif job.needs_matrix and route != "gram":
            yield from self._refit_each(plan, np.arange(len(plan)))
        elif route == "gram" and self._is_too_wide_to_hold_scales(plan, job, cells):
            yield from self._fit_by_summed_grams(plan, cells - 5 * job.p)
        else:
            yield from self._fit_by_row_weights(plan, route, cells)

    def _fit_permutations(self, plan: Permutations, job: costs.Job) -> Iterator[Batch]:
        """Yield batches of fits that share their training rows, and differ in the order of y."""
        route = costs.cheapest_route(job) if len(plan) > 1 else "rows"
        weights = plan.training_data(self.data, 0).weights
        table = ShiftedTable(self.X, weights, memory.MAX_COPY_FOR_FOLDS)
        for fits in memory.batch_indices(0, len(plan), costs.cells_per_fit(job, route)):
            rows = rows_of_one_fit(self.X, plan.targets(fits, self.Y), weights, self.scale, table)
            yield from self._run_batch(plan, fits, operator_for_route(route, rows, self.scale))

    def _fit_by_row_weights(
        self, plan: Resampling, route: costs.Route, cells: float
    ) -> Iterator[Batch]:
        """Yield batches of fits that share one table, each with its own row weights and scaling."""
        table = ShiftedTable(self.X, self.weights, memory.MAX_COPY_FOR_FOLDS)
        for fits in memory.batch_indices(0, len(plan), cells):
            weights = plan.weights(fits, self.weights)
            x, lost_digits = table.scaling(weights, self.scale.x)
            rows = Rows(table, x, self.Y[None], weights, self.scale)
            yield from self._run_batch(
                plan, fits, operator_for_route(route, rows, self.scale), lost_digits
            )

    def _is_too_wide_to_hold_scales(self, plan: Resampling, job: costs.Job, cells: float) -> bool:
        """Return whether storing each fold's column scales would make the batches too small.

        Too small means that they no longer share the work of their Gram matrices.
        """
        scaled_folds = isinstance(plan, Folds) and self.scale.x > 0 and job.n_selected is None
        batch_size = int(memory.batch_budget() / cells)
        loses_sharing = costs.prefers_pair_products(
            job.n, job.fits
        ) and not costs.prefers_pair_products(job.n, batch_size)
        return scaled_folds and loses_sharing and job.p > job.n**2 and not blocks.is_lazy(self.X)

    def _fit_by_summed_grams(self, plan: Resampling, cells: float) -> Iterator[Batch]:
        """Yield batches of fits whose Gram matrices are summed over blocks of columns."""
        batch_type = partial(ScoresOnlyBatch, partial(self._refit_each, plan))
        for fits in memory.batch_indices(0, len(plan), cells):
            weights = plan.weights(fits, self.weights)
            operator = SummedGram(self.X, self.Y[None], weights, self.weights, self.scale)
            yield from self._run_batch(plan, fits, operator, operator.lost_precision, batch_type)

    def _fit_by_pooling(self, folds: Folds, partition: int, cells: float) -> Iterator[Batch]:
        """Yield one partition's fits as a batch, each from the pooled moments of the other folds.

        One pass over X gives the moments of every fold.
        """
        labels, (first, stop) = folds.labels[partition], folds.starts[partition : partition + 2]
        moments = moments_by_label(
            self.X, self.Y, folds.partition_weights(partition, self.weights), labels
        )
        precision = folds.precision
        projections: list[Projection] = []
        well_conditioned = np.empty(stop - first, bool)
        for some_folds in memory.batch_indices(0, stop - first, cells):
            trainings = [
                pool_moments([part for label, part in moments.items() if label != fold])
                for fold in some_folds
            ]
            scatter = Scatter(trainings, self.X.shape[1], self.scale)
            operator, components = self.reducer.run(scatter, self.max_components, precision)
            projections += Projection.from_components(operator, components)
            well_conditioned[some_folds] = components.well_conditioned
        for refit in self._refit_each(folds, first + np.flatnonzero(~well_conditioned)):
            projections[refit.fits[0] - first] = refit.projections()[0]
        batch = ProjectedBatch(np.arange(first, stop), projections, self.X, self.max_components)
        if well_conditioned.all():
            batch.held_out_moments = [moments.get(fold) for fold in range(stop - first)]
        yield batch

    def _fit_by_downdating(self, folds: Folds, partition: int, cells: float) -> Iterator[Batch]:
        """Yield batches of one partition's fits, each from the total moments less its own fold."""
        total = moments_by_label(self.X, self.Y, folds.partition_weights(partition, self.weights))[
            0
        ]
        p = self.X.shape[1]
        for fits in folds.batch_indices(partition, cells):
            rows, is_real = folds.held_out_rows(fits)
            with_spare = np.column_stack([rows, rows[:, 0]])  # the downdate needs one spare row
            held_out = np.empty((*with_spare.shape, p + self.Y.shape[1]))
            held_out[..., :p] = np.asarray(self.X[with_spare.ravel()]).reshape(*with_spare.shape, p)
            held_out[..., p:] = self.Y[with_spare]
            weights = is_real * (1.0 if self.weights is None else self.weights[rows])
            operator = DowndatedScatter(total, held_out, weights, p, self.scale)
            yield from self._run_batch(folds, fits, operator, operator.lost_precision)

    def _run_batch(
        self,
        plan: Resampling,
        fits: Array,
        operator: Operator,
        lost_digits: Array | np.bool_ = np.False_,
        batch_type: Callable[..., Batch] = OperatorBatch,
    ) -> Iterator[Batch]:
        """Run the reducer on an operator and yield its fits, with ill-conditioned ones redone.

        `lost_digits` marks the fits for which the operator itself is inaccurate.
        """
        precision = plan.precision
        operator, components = self.reducer.run(operator, self.max_components, precision)
        well_conditioned = components.well_conditioned & ~lost_digits
        if well_conditioned.any():
            yield batch_type(fits, operator, components, well_conditioned, self.X)
        if not well_conditioned.all():
            yield from self._refit_at_high_precision(plan, fits[~well_conditioned])

    def _refit_at_high_precision(self, plan: Resampling, fits: Array) -> Iterator[Batch]:
        """Redo the given fits from the rows of X at high precision, and yield them in batches.

        If X is large or tall they go one at a time, since a single fit's shortcuts then save more.
        """
        n, p = self.X.shape
        is_small = blocks.fits_in_memory(self.X, memory.MAX_COPY_FOR_FOLDS) and n <= _TALL * p
        if not (is_small and self.reducer.supervised and len(fits) > 1):
            yield from self._refit_each(plan, fits)
            return
        table = ShiftedTable(self.X, self.weights, memory.MAX_COPY_FOR_FOLDS, always_shift=True)
        job = costs.Job(n, p, self.Y.shape[1], self.max_components, scales_per_fit=True)
        for part in memory.batch_slices(len(fits), 2 * costs.cells_per_fit(job, "rows")):
            some_fits = fits[part]
            weights = plan.weights(some_fits, self.weights)
            x, lost_digits = table.scaling(weights, self.scale.x)
            rows = Rows(table, x, plan.targets(some_fits, self.Y), weights, self.scale)
            operator, components = self.reducer.run(rows, self.max_components, HIGH_PRECISION)
            if not lost_digits.all():
                yield OperatorBatch(some_fits, operator, components, ~lost_digits, self.X)
            yield from self._refit_each(plan, some_fits[lost_digits])  # each with its own shift

    def _refit_each(self, plan: Resampling, fits: Array) -> Iterator[Batch]:
        """Make the given fits one at a time, and yield each as a batch of one."""
        return self.reducer.refit_each(self.data, plan, fits, self.max_components)
