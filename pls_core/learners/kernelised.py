"""Kernel PLS: replace X by its Gaussian kernel matrix, and run NIPALS on that.

References
----------
Rosipal and Trejo (2001), "Kernel partial least squares regression in reproducing kernel Hilbert
space", Journal of Machine Learning Research 2, 97-123.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..core.columns import Columns
from ..core.dataset import Dataset, Schema
from ..core.learner import Fitted, LearnerWrapper
from ..core.losses import Setting
from ..core.resampling_schemes import Resampling
from ..core.splits import inner_fold_units
from ..core.workload import Workload
from ..linalg import memory
from ..linalg.arrays import Array
from ..linalg.kernels import PrecomputedGram, RadialKernel, scale_to_unit_distance
from ..linalg.rows import Rows
from ..linalg.shifted import ShiftedTable
from ..linalg.tolerances import NO_REFIT_PRECISION
from ..reduction.engine.batches import Batch, OperatorBatch
from ..reduction.engine.extraction import Extraction
from ..reduction.nipals import nipals
from ..reduction.projection import Reduction
from ..reduction.reducer import Reducer
from .tuned import Tuned


@dataclass(frozen=True)
class KernelPLSReducer(Reducer):
    """Kernel PLS. The X of its data set is the (n, n) kernel matrix of the rows."""

    def fit(self, data: Dataset, max_components: int) -> Reduction:
        """Fit kernel PLS to one data set. The result holds no training scores."""
        weights, Y = data.row_weights[None], data.y[None]
        batch = self._fit_batch(data, np.zeros(1, int), weights, Y, max_components)
        (projection,) = batch.projections()
        projection.fix_signs(None)
        return Reduction(projection)

    def batches(self, data: Dataset, plan: Resampling, max_components: int) -> Iterator[Batch]:
        """Yield the fits of a resampling, in batches that share the kernel matrix."""
        for fits in memory.batch_indices(0, len(plan), 6 * max_components * data.n):
            weights, Y = plan.weights(fits, data.weights), plan.targets(fits, data.y)
            yield self._fit_batch(data, fits, weights, Y, max_components)

    def _fit_batch(
        self, data: Dataset, fits: Array, weights: Array, Y: Array, max_components: int
    ) -> Batch:
        """Fit one kernel PLS for each row of `weights` (B, n), and return them as a batch."""
        table = ShiftedTable(data.X, None, copy_limit=0)
        rows = Rows(table, table.scaling(weights, power=0)[0], Y, weights, self.scale)
        operator = PrecomputedGram(rows)
        components = nipals(Extraction(operator, max_components, NO_REFIT_PRECISION))
        return OperatorBatch(fits, operator, components, np.ones(len(fits), bool), data.X)


# What "auto" tries, as γ times the mean squared distance: from nearly linear to very nonlinear.
_GAMMAS = (0.001, 0.02, 0.3, 3.0)


@dataclass(frozen=True, eq=False)
class FittedKernelModel(Fitted):
    """A kernel, and a model fitted to each row's similarities to the training rows."""

    kernel: RadialKernel
    inner: Fitted

    @property
    def n_components(self) -> int | None:
        return self.inner.n_components

    def decision_values(self, rows: Array, n_components: int | None = None) -> Array:
        """Return the inner model's predictions from the rows' kernel values, block by block."""
        return self.kernel.apply_in_blocks(
            rows, lambda similarities, _: self.inner.decision_values(similarities, n_components)
        )

    def staged_values(self, rows: Array, settings: Sequence[Setting]) -> Array:
        return self.inner.staged_values(self.kernel(rows)[0], settings)


@dataclass(frozen=True)
class Kernelised(LearnerWrapper):
    """Fits the inner learner to the kernel matrix of the training rows.

    The scales and the kernel's width are learned in each fit, and its inner folds share them.
    """

    power: float  # of the standard deviation that each column is divided by
    gamma: float | None  # None to choose it by cross-validation
    gamma_tuner: Tuned  # chooses its own number of components, so that one γ serves every number

    @property
    def missing(self) -> None:
        return None

    def settings(self, schema: Schema, limit: int | None = None) -> Sequence[Setting]:
        """Return the inner learner's settings for a kernel matrix, which has n columns."""
        assert isinstance(schema, Dataset)
        return self.inner.settings(replace(schema, columns=Columns(schema.n)), limit)

    def workload(self, data: Dataset, n_fits: int, n_partitions: int) -> Workload:
        return Workload.of_separate_fits(n_fits, 3 * data.X.size + 3 * data.n**2)

    def fit(self, data: Dataset, setting: Setting = Setting()) -> FittedKernelModel:
        """Fit the inner learner to the kernel matrix, first choosing γ if none was given."""
        data = data.drop_unweighted_rows()
        remedy = "use AutoPLS, whose cost is linear in the rows"
        memory.require_memory(3 * data.n**2, f"a kernel of {data.n:,} rows", remedy)
        scaling, unit, Z = scale_to_unit_distance(np.asarray(data.X), data.row_weights, self.power)
        # Copies of a row are found in X, before the kernel matrix takes its place.
        template = replace(data, columns=Columns(data.n), groups=inner_fold_units(data))

        def kernel_data(kernel: RadialKernel) -> Dataset:
            """Return the training data with this kernel's matrix in place of X."""
            return replace(template, X=kernel.landmark_matrix())

        def cross_validated_loss(kernel: RadialKernel) -> float:
            """Return the least penalised loss of any number of components."""
            return float(self.gamma_tuner.loss_curve(kernel_data(kernel)).penalised_losses.min())

        if self.gamma is None:
            kernels = (RadialKernel(scaling, unit, Z, gamma) for gamma in _GAMMAS)
            kernel = min(kernels, key=cross_validated_loss)
        else:
            kernel = RadialKernel(scaling, unit, Z, self.gamma * unit**2)
        return FittedKernelModel(kernel, self.inner.fit(kernel_data(kernel), setting))
