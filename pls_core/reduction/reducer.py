"""The base classes of reducers, which fit a projection of X to a few scores.

A reducer's data set holds, as y, the (n, q) responses that guide the components.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..core.dataset import Dataset
from ..core.resampling_schemes import Resampling
from ..linalg import blocks, costs, memory
from ..linalg.arrays import Array, Source
from ..linalg.gram import operator_for_route
from ..linalg.moments import Moments, moments_by_label
from ..linalg.operator import Operator
from ..linalg.rows import Rows, SmallRows, TriangularFactor, rows_of_one_fit
from ..linalg.scatter import Scatter
from ..linalg.shifted import ShiftedTable
from ..linalg.standardise import ScalePowers
from ..linalg.tolerances import HIGH_PRECISION, NO_REFIT_PRECISION, STANDARD_PRECISION, Precision
from .engine.batches import Batch, ProjectedBatch
from .engine.resampling import Resampler
from .missing import IncompleteData
from .projection import Components, Projection, Reduction


@dataclass(frozen=True)
class Reducer:
    """A method of dimension reduction. A subclass writes `fit`, and `batches` only for speed."""

    supervised: ClassVar[bool] = True  # whether its components depend on y
    depends_on_response_count: ClassVar[bool] = (
        False  # whether even a constant response changes them
    )
    missing: ClassVar[str] = "error"  # "skip" if X may have missing values
    scale: ScalePowers

    def fit(self, data: Dataset, max_components: int) -> Reduction:
        """Fit the reduction. Its `scores` are None unless the solver computed them anyway."""
        raise NotImplementedError

    def batches(self, data: Dataset, plan: Resampling, max_components: int) -> Iterator[Batch]:
        """Yield batches of fitted reductions, which hold each fit of the resampling once."""
        return self.refit_each(data, plan, np.arange(len(plan)), max_components)

    def refit_each(
        self, data: Dataset, plan: Resampling, fits: Array, max_components: int
    ) -> Iterator[Batch]:
        """Make the given fits of a resampling one at a time, and yield each as a batch of one."""
        for fit in fits:
            projection = self.fit(plan.training_data(data, fit), max_components).projection
            yield ProjectedBatch(np.array([fit]), [projection], data.X, max_components)

    def fit_from_moments(self, moments: Moments, p: int, max_components: int) -> Projection:
        """Fit a projection from the moments of [X | Y], of which the first p columns are X.

        Only a reducer that supports streams needs it.
        """
        raise NotImplementedError


@dataclass(frozen=True)
class ReducerWrapper(Reducer):
    """A reducer that wraps another, and has its traits."""

    inner: Reducer

    @property
    def supervised(self) -> bool:  # type: ignore[override]
        """Whether the inner reducer's components depend on y."""
        return self.inner.supervised

    @property
    def depends_on_response_count(self) -> bool:  # type: ignore[override]
        """Whether even a constant response changes the inner reducer's components."""
        return self.inner.depends_on_response_count

    @property
    def missing(self) -> str:  # type: ignore[override]
        """The inner reducer's policy for missing values: "error" or "skip"."""
        return self.inner.missing


@dataclass(frozen=True)
class LinearReducer(Reducer):
    """A reducer that sees X only through an `Operator`.

    A subclass writes `run`, and so gains every operator, batches of folds, and streams.
    """

    def run(
        self, operator: Operator, max_components: int, precision: Precision
    ) -> tuple[Operator, Components]:
        """Compute the components of each of the operator's fits.

        Returns them after the operator whose coordinates they are in, which lacks any variables
        that were dropped.
        """
        raise NotImplementedError

    def fit_incomplete(self, data: IncompleteData, max_components: int) -> Projection:
        """Fit a projection to data with missing values. A subclass need not support this."""
        raise NotImplementedError

    def fit(self, data: Dataset, max_components: int) -> Reduction:
        """Fit the reduction to one data set, with training scores if the operator gave them."""
        operator, components = self.run_single_fit(data.X, data.y, data.weights, max_components)
        projection = Projection.from_components(operator, components)[0]
        # A triangle's scores are not those of the rows of X.
        if components.scores is None or isinstance(operator, TriangularFactor):
            projection.fix_signs(None)
            return Reduction(projection)
        scores = components.scores[0, : len(projection)]
        projection.fix_signs(scores)
        return Reduction(projection, scores.T)

    def batches(self, data: Dataset, plan: Resampling, max_components: int) -> Iterator[Batch]:
        """Yield the fits of a resampling, in batches that share their products with X."""
        return Resampler(self, data, max_components).batches(plan)

    def fit_from_moments(self, moments: Moments, p: int, max_components: int) -> Projection:
        """Fit a projection from the moments of [X | Y], of which the first p columns are X."""
        max_components = max(1, min(max_components, moments.rows - 1))
        with np.errstate(all="ignore"):
            scatter = Scatter([moments], p, self.scale)
            operator, components = self.run(scatter, max_components, NO_REFIT_PRECISION)
        projection = Projection.from_components(operator, components)[0]
        projection.fix_signs(None)
        return projection

    def run_single_fit(
        self, X: Source, Y: Array, weights: Array | None, max_components: int
    ) -> tuple[Operator, Components]:
        """Compute the components of one data set, and return them with their operator.

        The cheapest operator goes first. If that fit is not well conditioned, it is redone at
        high precision from the rows, which on tall data are first shrunk to a QR triangle.
        """
        cheapest = self.cheapest_operator(X, Y, weights, max_components)
        operator, components = self.run(cheapest, max_components, STANDARD_PRECISION)
        if components.well_conditioned[0]:
            return operator, components
        is_tall = isinstance(cheapest, Scatter)
        rows = (
            TriangularFactor(X, Y, weights, cheapest)
            if is_tall
            else self.row_operator(X, Y, weights)
        )
        return self.run(rows, max_components, HIGH_PRECISION)

    def describe_job(self, X: Source, q: int, max_components: int) -> costs.Job:
        """Return the sizes and needs of one fit, from which the cost model chooses an operator."""
        n, p = X.shape
        return costs.Job(
            n,
            p,
            q,
            max_components,
            needs_matrix=not self.supervised,
            out_of_core=blocks.is_out_of_core(X),
        )

    def cheapest_operator(
        self, X: Source, Y: Array, weights: Array | None, max_components: int
    ) -> Operator:
        """Build the operator that the cost model expects to be fastest for one fit."""
        if (
            _is_small(X)
            and self.supervised
            and X.size * max_components < 16 * memory.SMALL_TABLE_CELLS
        ):
            return self.row_operator(X, Y, weights)
        job = self.describe_job(X, Y.shape[1], max_components)
        route = costs.cheapest_route(job)
        if route != "scatter":
            table = ShiftedTable(X, weights, memory.max_copy_for_fit(X))
            route = costs.cheapest_route(table.with_shift_costs(job))
        if route == "scatter":
            return Scatter([moments_by_label(X, Y, weights)[0]], X.shape[1], self.scale)
        return operator_for_route(
            route, rows_of_one_fit(X, Y[None], weights, self.scale, table), self.scale
        )

    def row_operator(self, X: Source, Y: Array, weights: Array | None) -> Rows:
        """Build an operator for one fit that multiplies by the rows of X, and squares nothing."""
        if _is_small(X):
            batch_weights = None if weights is None else weights[None]
            return SmallRows(np.asarray(X), Y[None], batch_weights, self.scale)
        return rows_of_one_fit(X, Y[None], weights, self.scale)


def _is_small(X: Source) -> bool:
    """Return whether X is in memory, and so small that a standardised copy costs little."""
    return blocks.fits_in_memory(X, memory.SMALL_TABLE_CELLS)
