"""A pipeline: preprocessing steps, and then another learner."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

import numpy as np

from ..core.columns import Columns
from ..core.dataset import Dataset, Schema, Stream
from ..core.inputs import NonFiniteInColumns
from ..core.learner import Fitted, HeldOut, Learner, LearnerWrapper, as_tunable_stream_learner
from ..core.losses import LossCurve, Setting
from ..core.progress import ProgressCallback, ignore_progress
from ..core.resampling_schemes import Folds, Permutations, Resampling
from ..core.tasks import Regression
from ..core.workload import Workload
from ..linalg import blocks, costs, memory
from ..linalg.arrays import Array, NonFiniteError
from ..linalg.rows import PrecisionLossError, RescaledRows
from ..linalg.tolerances import HIGH_PRECISION
from ..preprocessing.steps import (
    Step,
    Transform,
    is_built_in,
    leading_fixed_transforms,
    learn_steps,
)
from ..preprocessing.transforms import apply_transforms, input_widths, output_columns
from ..reduction.engine.batches import Batch, OperatorBatch
from ..reduction.reducer import LinearReducer
from .associations import measure_associations
from .reduced import Reduced

Inner = TypeVar("Inner", bound=Fitted, covariant=True)


@dataclass(frozen=True, eq=False)
class FittedPipeline(Fitted, Generic[Inner]):
    """Fitted preprocessing steps, and the model that was fitted to their output."""

    transforms: tuple[Transform, ...]
    columns: Columns  # after the transforms
    inner: Inner
    # (outputs, p) from `measure_associations`, where the model's own loadings would mislead.
    associations: Array | None = None

    @property
    def n_components(self) -> int | None:
        return self.inner.n_components

    def preprocess(self, rows: Array) -> Array:
        """Return the rows after the fitted preprocessing steps."""
        return apply_transforms(self.transforms, rows) if self.transforms else rows

    def decision_values(self, rows: Array, n_components: int | None = None) -> Array:
        return self.inner.decision_values(self.preprocess(rows), n_components)

    def staged_values(self, rows: Array, settings: Sequence[Setting]) -> Array:
        return self.inner.staged_values(self.preprocess(rows), settings)

    def indicator_squared_errors(
        self, rows: Array, settings: Sequence[Setting], codes: Array, data: Dataset
    ) -> Array | None:
        return self.inner.indicator_squared_errors(self.preprocess(rows), settings, codes, data)

    def is_extrapolation(self, rows: Array) -> Array:
        return self.inner.is_extrapolation(self.preprocess(rows))

    def required_columns(self, n_columns: int) -> Array:
        """Return a mask of the raw columns that can change a prediction."""
        return self.source_columns(self.inner.required_columns(self.columns.count), n_columns)

    def source_columns(self, mask: Array, n_columns: int) -> Array:
        """Return a mask of the raw columns on which the masked preprocessed columns depend.

        `n_columns` is the number of raw columns.
        """
        widths = input_widths(self.transforms, n_columns)
        for transform, width in reversed(list(zip(self.transforms, widths))):
            mask = transform.needs(mask, width)
        return mask

    def with_temperature(self, curve: LossCurve) -> Fitted:
        return replace(self, inner=self.inner.with_temperature(curve))  # type: ignore[arg-type]


@dataclass(frozen=True)
class Preprocessed(LearnerWrapper):
    """Applies preprocessing steps before the inner learner.

    Leading steps that learn nothing are applied once. The rest are learned in each fold.
    """

    steps: tuple[Step, ...]

    def settings(self, schema: Schema, limit: int | None = None) -> Sequence[Setting]:
        """Return the inner learner's settings, for the columns that the steps will produce."""
        fixed, columns = leading_fixed_transforms(self.steps, schema.columns)
        learned = self.steps[len(fixed) :]
        if isinstance(schema, Dataset) and any(step.changes_columns for step in learned):
            # The width is unknown until the steps are learned, and they may add columns.
            columns = Columns(
                max(columns.count, min(schema.n, limit or self.requested_components or 1))
            )
        return self.inner.settings(
            replace(schema, columns=columns) if self.steps else schema, limit
        )

    def fit(self, data: Dataset, setting: Setting = Setting()) -> FittedPipeline[Fitted]:
        """Learn the steps, and fit the inner learner to their output."""
        transforms, after = learn_steps(self.steps, data, self._skips_missing(data))
        with _blame_kept_columns(after.columns):
            inner = self.inner.fit(after, setting)
        associations = self._associations_before_derivative(transforms, data, after.columns)
        return FittedPipeline(transforms, after.columns, inner, associations)

    def _associations_before_derivative(
        self, transforms: Sequence[Transform], data: Dataset, final: Columns
    ) -> Array | None:
        """Return how each final column went with y before a step differentiated it.

        Return None if no step does, or if a later one makes new columns.
        """
        count = next((j for j, step in enumerate(self.steps) if step.differentiates), None)
        if count is None or not data.task.n_outputs:
            return None
        for transform in transforms[:count]:
            X = apply_transforms([transform], data.X)
            data = replace(data, X=X, columns=output_columns(transform, data.columns, X))
        if final.count == data.columns.count and final.derived == data.columns.derived:
            return measure_associations(data)
        if final.origins is None or data.columns.origins is None:
            return None
        return measure_associations(data)[:, np.isin(data.columns.origins, final.origins)]

    def refits(
        self, data: Dataset, resampling: Resampling, setting: Setting
    ) -> Iterator[tuple[int, Fitted]]:
        """Yield the number and the fitted pipeline of each fit, applying shared steps once."""
        shared, data, rest = self._apply_shared_steps(data, resampling)
        if not rest.steps:
            for fit, fitted in self.inner.refits(data, resampling, setting):
                yield fit, FittedPipeline(shared, data.columns, fitted)
            return
        for fit, pipeline in LearnerWrapper.refits(rest, data, resampling, setting):
            assert isinstance(pipeline, FittedPipeline)
            yield fit, replace(pipeline, transforms=shared + pipeline.transforms)

    def predict_held_out(
        self,
        data: Dataset,
        folds: Folds,
        settings: Sequence[Setting],
        progress: ProgressCallback = ignore_progress,
    ) -> HeldOut:
        """Return cross-validated predictions, with steps learned from each fold's training rows."""
        _, data, rest = self._apply_shared_steps(data, folds)
        if not rest.steps:
            with _blame_kept_columns(data.columns):
                return self.inner.predict_held_out(data, folds, settings, progress)
        if len(rest.steps) == 1:  # a step that only rescales each row has a fast path
            held = cross_validate_rescaled(
                rest.steps[0], self.inner, data, folds, settings, progress
            )
            if held:
                return held
        return LearnerWrapper.predict_held_out(rest, data, folds, settings, progress)

    def loss_curves(
        self, data: Dataset, folds: Folds, settings: Sequence[Setting]
    ) -> list[LossCurve]:
        """Return the cross-validated loss of each setting, as one curve for each partition."""
        _, data, rest = self._apply_shared_steps(data, folds)
        if rest.steps:
            return LearnerWrapper.loss_curves(rest, data, folds, settings)
        with _blame_kept_columns(data.columns):
            return self.inner.loss_curves(data, folds, settings)

    def workload(self, data: Dataset, n_fits: int, n_partitions: int) -> Workload:
        """Return the inner learner's demands, unless each fit has to learn a step."""
        if not self.steps:
            return self.inner.workload(data, n_fits, n_partitions)
        if not all(map(is_built_in, self.steps)):  # nothing is known of a user's step
            return Learner.workload(self, data, n_fits, n_partitions)
        if len(leading_fixed_transforms(self.steps, data.columns)[0]) < len(self.steps):
            return super().workload(data, n_fits, n_partitions)
        workload = self.inner.workload(data, n_fits, n_partitions)
        return replace(workload, cells=workload.cells + 2 * data.X.size)

    def _apply_shared_steps(
        self, data: Dataset, resampling: Resampling
    ) -> tuple[tuple[Transform, ...], Dataset, "Preprocessed"]:
        """Apply the leading steps that are the same in every fit of a resampling.

        Return their transforms, the data after them, and a learner with the remaining steps.
        """
        if not self.steps:
            return (), data, self
        n_shared, training = len(leading_fixed_transforms(self.steps, data.columns)[0]), data
        if isinstance(resampling, Permutations) and self.prefers_permutation_batches(data):
            # All the permutations train on the same rows, and no step looks at y.
            n_shared = len(self.steps)
            training = data.with_weights(resampling.training_data(data, 0).weights)
        transforms, after = learn_steps(self.steps[:n_shared], training, self._skips_missing(data))
        rest = replace(self, steps=self.steps[n_shared:])
        return transforms, after.with_weights(data.weights), rest

    def _skips_missing(self, schema: Schema) -> bool:
        """Return whether the steps should work round missing values."""
        return self.missing == "skip" and schema.columns.steps_may_skip_cells

    def prefers_permutation_batches(self, data: Dataset) -> bool:
        return self.inner.prefers_permutation_batches(data) and not any(
            step.uses_y for step in self.steps
        )

    def update_moments(self, stream: Stream | None, chunk: Dataset, per_fold: bool = False) -> Any:
        """Preprocess a chunk and add it to the stream's moments; raise if a step has to learn."""
        transforms, columns = leading_fixed_transforms(
            self.steps, chunk.columns, self._skips_missing(chunk)
        )
        if learning := self.steps[len(transforms) :]:
            raise ValueError(
                f"{type(learning[0]).__name__} needs to learn from all the rows, which a stream "
                "has not yet seen; use fit, or steps that learn nothing, such as MSC(reference)"
            )
        if stream is None:  # the steps check the first chunk, so that none is refused halfway
            chunk = learn_steps(self.steps, chunk, self._skips_missing(chunk))[1]
        else:
            chunk = replace(chunk, X=apply_transforms(transforms, chunk.X), columns=columns)
        return as_tunable_stream_learner(self.inner).update_moments(stream, chunk, per_fold)

    def solve(self, stream: Stream, setting: Setting = Setting()) -> Fitted:
        """Fit the inner learner from a stream's moments, and put the steps in front of it."""
        transforms, columns = leading_fixed_transforms(
            self.steps, stream.columns, self._skips_missing(stream)
        )
        inner = as_tunable_stream_learner(self.inner)
        fitted = inner.solve(replace(stream, columns=columns), setting)
        return FittedPipeline(tuple(transforms), columns, fitted)

    def stream_curve(self, stream: Stream, settings: Sequence[Setting]) -> LossCurve:
        """Return the cross-validated loss of each setting, from the moments of a stream's folds."""
        columns = leading_fixed_transforms(self.steps, stream.columns)[1]
        inner = as_tunable_stream_learner(self.inner)
        return inner.stream_curve(replace(stream, columns=columns), settings)


@contextmanager
def _blame_kept_columns(columns: Columns) -> Iterator[None]:
    """Make an error about non-finite values point only at the columns that the steps kept.

    A NaN in a column that they dropped did no harm, so it is not the one to report.
    """
    try:
        yield
    except NonFiniteError:
        if columns.places is None or columns.derived:
            raise
        raise NonFiniteInColumns(columns.places) from None


def cross_validate_rescaled(
    step: Step,
    inner: Learner,
    data: Dataset,
    folds: Folds,
    settings: Sequence[Setting],
    progress: ProgressCallback,
) -> HeldOut | None:
    """Return the cross-validated predictions of a row-rescaling step followed by `inner`.

    Each fold sees the same table with its own factor for each row, as under MSC, so the folds can
    run as one batch. The shortcut is our own, and must equal learning the step in each fold.
    Returns None where the shortcut does not apply, and each fold must learn the step on its own.
    """
    if not (isinstance(inner, Reduced) and isinstance(reducer := inner.reducer, LinearReducer)):
        return None
    if (
        isinstance(folds, Permutations)
        or not reducer.supervised
        or inner.head.needs_recoding(data, reducer)
        # A classifier of grouped rows reads X itself, to measure the noise between replicates.
        or not (data.groups is None or isinstance(data.task, Regression))
        or not blocks.fits_in_memory(data.X, memory.MAX_COPY_FOR_FOLDS)
        or (stretch := step.stretch(data)) is None
    ):
        return None
    table, row_factors = stretch
    Y, counts = inner.with_encoded_responses(data).y, inner.component_counts(data, settings)
    max_components = int(counts[-1])
    job = costs.Job(data.n, table.shape[1], Y.shape[1], max_components, scales_per_fit=True)
    held, centre = HeldOut.allocate(data, folds, len(settings)), table.mean(axis=0)
    table -= centre

    def fit_batches() -> Iterator[Batch]:
        """Yield the folds' fits in batches, and record how many components each found."""
        for fits in memory.batch_indices(0, len(folds), costs.cells_per_fit(job, "rows")):
            weights = folds.weights(fits, data.weights)
            rows = RescaledRows(
                table, centre, row_factors(weights), Y[None], weights, reducer.scale
            )
            operator, components = reducer.run(rows, max_components, folds.precision)
            if not components.well_conditioned.all():
                operator, components = reducer.run(rows, max_components, HIGH_PRECISION)
            held.n_components[fits] = components.counts
            yield OperatorBatch(fits, operator, components, np.ones(len(fits), bool), data.X)

    try:
        held = inner.head.predict_folds(held, fit_batches(), data, folds, counts)
    except PrecisionLossError:
        return None
    progress(len(folds))
    return held
