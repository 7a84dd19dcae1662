"""The learner behind PLS, PCR, PCA and PLS-DA: a reducer makes scores, and a head uses them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..core.copies import row_hashes
from ..core.dataset import Dataset, Schema, Stream
from ..core.errors import FewerComponentsWarning, warn
from ..core.learner import Fitted, HeldOut, Learner
from ..core.losses import Loss, LossCurve, Setting, SquaredError, total_sum_of_squares
from ..core.progress import ProgressCallback, ignore_progress
from ..core.resampling_schemes import IGNORED, Folds, Resampling
from ..core.splits import DEFAULT_FOLDS
from ..core.targets import require_enough_rows
from ..core.tasks import Classification, Task
from ..core.workload import Workload
from ..linalg import costs, memory
from ..linalg.arrays import Array
from ..linalg.moments import Moments, merge_moments_by_label, moments_by_label, pool_moments
from ..reduction.engine.batches import Batch, ProjectedBatch
from ..reduction.projection import Reduction
from ..reduction.reducer import Reducer
from ..reduction.skipping import has_missing_values
from .heads import Head, LeastSquares, press_by_fold, press_from_moments

# How many components a search tries at first. Principal components ignore y, so they need more.
_INITIAL_LIMIT, _INITIAL_LIMIT_UNSUPERVISED = 20, 50
_LIMIT_PER_OUTPUT = 2.5
# A search tries every number of components up to the first, and then steps by the second factor.
_EVERY_COUNT_UP_TO = 100
_SPACING_BEYOND = 1.1
# With more, the time goes on q by q products, which BLAS spreads as well as threads do.
_MAX_OUTPUTS_FOR_THREADS = 100


@dataclass(frozen=True)
class Reduced(Learner):
    """Reduces X to scores, and fits a head to them.

    The number of components is the setting's, or else `n_components`, or else all that X holds.
    """

    reducer: Reducer
    head: Head
    n_components: int | None = None

    @property
    def requested_components(self) -> int | None:
        return self.n_components

    @property
    def missing(self) -> str:
        return self.reducer.missing

    def settings(self, schema: Schema, limit: int | None = None) -> Sequence[Setting]:
        """Return a setting for each number of components to try, in rising order.

        A search, which gives a `limit`, spaces the large numbers geometrically.
        """
        max_components = self._max_components(schema, Setting(limit))
        last_consecutive = min(max_components, _EVERY_COUNT_UP_TO) if limit else max_components
        counts = list(range(1, last_consecutive + 1))
        while counts[-1] < max_components:
            counts.append(min(max_components, round(counts[-1] * _SPACING_BEYOND)))
        return [Setting(count) for count in counts]

    def initial_max_components(self, outputs: int) -> int:
        """Return how many components a search tries at first, for this many outputs."""
        minimum = _INITIAL_LIMIT if self.reducer.supervised else _INITIAL_LIMIT_UNSUPERVISED
        return max(minimum, int(_LIMIT_PER_OUTPUT * outputs))

    def loss(self, task: Task) -> Loss:
        return self.head.loss(task, self.reducer)

    def fit(self, data: Dataset, setting: Setting = Setting()) -> Reduction:
        """Fit the components, and then the head to their scores."""
        reduction = self.reducer.fit(
            self.with_encoded_responses(data), self._max_components(data, setting)
        )
        return self.head.fit(reduction, data)

    def with_encoded_responses(self, data: Dataset) -> Dataset:
        """Return the data with y replaced by the responses that the components are fitted to."""
        responses = self.head.encode_responses(data)
        return data if responses is data.y else replace(data, y=responses)

    def batches(
        self, data: Dataset, resampling: Resampling, max_components: int
    ) -> Iterator[Batch]:
        """Yield the components of every fit of a resampling, in batches, each fit exactly once.

        A fit that lacks a class is made alone if it needs its own coding of the classes.
        """
        batched = np.arange(len(resampling))
        if self.head.needs_recoding(data, self.reducer):
            for fit in range(len(resampling)):
                training = resampling.training_data(data, fit)
                if (
                    data.task.count_present_outputs(training.y, training.row_weights)
                    < data.task.n_outputs
                ):
                    batched[fit] = -1
                    projection = self.reducer.fit(
                        self.with_encoded_responses(training), max_components
                    ).projection
                    yield ProjectedBatch(np.array([fit]), [projection], data.X, max_components)
            batched = batched[batched >= 0]
            resampling = resampling.subset(batched)
        for batch in self.reducer.batches(
            self.with_encoded_responses(data), resampling, max_components
        ):
            batch.fits = batched[batch.fits]  # back to the caller's numbers
            yield batch

    def refits(
        self, data: Dataset, resampling: Resampling, setting: Setting
    ) -> Iterator[tuple[int, Fitted]]:
        """Yield the number and the fitted model of each fit of a resampling, in any order."""
        max_components, p = self._max_components(data, setting), data.columns.count
        # On wide data a batch is held in n coordinates, and its projections are far larger.
        cells_per_fit = 3 * max_components * p * (p > data.n)
        for fits in memory.batch_indices(0, len(resampling), cells_per_fit):
            part = resampling if len(fits) == len(resampling) else resampling.subset(fits)
            for batch in self.batches(data, part, max_components):
                for fit, projection in zip(fits[batch.fits].tolist(), batch.projections()):
                    fitted = self.head.fit_without_rows(projection) or self.head.fit(
                        Reduction(projection), resampling.training_data(data, fit)
                    )
                    yield fit, fitted

    def predict_held_out(
        self,
        data: Dataset,
        folds: Folds,
        settings: Sequence[Setting],
        progress: ProgressCallback = ignore_progress,
    ) -> HeldOut:
        """Return the cross-validated predictions of each setting, fitting the folds in batches."""
        held = HeldOut.allocate(data, folds, len(settings))
        counts = self.component_counts(data, settings)

        def batches_with_progress() -> Iterator[Batch]:
            """Yield each batch, then record its numbers of components and report progress."""
            for batch in self.batches(data, folds, int(counts[-1])):
                yield batch
                held.n_components[batch.fits] = batch.counts
                progress(len(batch.fits))

        return self.head.predict_folds(held, batches_with_progress(), data, folds, counts)

    def loss_curves(
        self, data: Dataset, folds: Folds, settings: Sequence[Setting]
    ) -> list[LossCurve]:
        """Return the cross-validated loss of each setting, as one curve for each partition."""
        loss = self.loss(data.task)
        if not (isinstance(self.head, LeastSquares) and isinstance(loss, SquaredError)):
            return super().loss_curves(data, folds, settings)
        # Sums of squared errors need no room for the predictions.
        counts = self.component_counts(data, settings)
        max_components = int(counts[-1])
        batches = self.reducer.batches(data, folds, max_components)
        press = press_by_fold(batches, data, folds, max_components)
        curves = []
        for labels, start, stop in zip(folds.labels, folds.starts, folds.starts[1:]):
            total_ss = total_sum_of_squares(data.y, data.row_weights * (labels != IGNORED))
            errors = press[start:stop].sum(axis=0)[counts - 1]
            curves.append(loss.curve_from_sums(settings, errors, total_ss))
        return curves

    def workload(self, data: Dataset, n_fits: int, n_partitions: int) -> Workload:
        """Return what the cost model expects these fits to demand, when made in batches."""
        (n, p), q = data.X.shape, data.task.n_outputs
        job = costs.Job(
            n,
            p,
            q,
            min(self.n_components or self.initial_max_components(q), data.max_rank),
            n_fits,
            n_partitions,
            largest_fold=-(-n * n_partitions // n_fits),
            scales_per_fit=self.reducer.scale.x > 0 and n_fits > 1,
            needs_matrix=not self.reducer.supervised,
            needs_geometry=isinstance(data.task, Classification),
        )
        max_pieces, cells = costs.pieces_and_cells(job)
        batch = max(cells, min(n_fits * cells, memory.BATCH_CELLS) / 2)
        return Workload(max_pieces, batch + 2 * data.X.size, q <= _MAX_OUTPUTS_FOR_THREADS)

    def component_counts(self, schema: Schema, settings: Sequence[Setting]) -> Array:
        """Return each setting's number of components, capped at what the data can hold."""
        cap = self._max_components(schema, settings[-1])
        return np.array([min(setting.n_components or cap, cap) for setting in settings])

    def _max_components(self, schema: Schema, setting: Setting) -> int:
        """Return how many components to fit, capped at the rank; raise if memory is too small."""
        requested = setting.n_components or self.n_components or schema.max_rank
        count = max(1, min(requested, schema.max_rank))
        remedy = "ask for a smaller n_components"
        memory.require_memory(3 * count * schema.columns.count, f"{count:,} components", remedy)
        return count

    def prefers_permutation_batches(self, data: Dataset) -> bool:
        """Return whether all the permutations of y in one fold are best fitted as one batch."""
        complete = self.missing != "skip"
        return (
            self.reducer.supervised
            and complete
            and not self.head.needs_recoding(data, self.reducer)
        )

    def update_moments(
        self, stream: Stream | None, chunk: Dataset, per_fold: bool = False
    ) -> dict[int, Moments]:
        """Return the stream's moments with a chunk of rows added, split by fold if `per_fold`."""
        if self.missing == "skip" and has_missing_values(chunk.X):
            raise ValueError("X has NaN, and moments cannot skip cells; use fit, or fill them in")
        # A row's own cells decide its fold: order cannot matter, and copies stay together.
        labels = ((row_hashes(chunk.X) >> 32) % DEFAULT_FOLDS).astype(np.int8) if per_fold else None
        added = moments_by_label(chunk.X, chunk.y, chunk.weights, labels)
        return merge_moments_by_label(stream.moments if stream else {}, added)

    def solve(self, stream: Stream, setting: Setting = Setting()) -> Reduction:
        """Fit the model from a stream's moments, warning if they yield too few components."""
        total = pool_moments(list(stream.moments.values()))
        require_enough_rows(total.rows, total.count)
        max_components = self._max_components(stream, setting)
        projection = self.reducer.fit_from_moments(total, stream.columns.count, max_components)
        possible = min(total.rows - 1, int(np.count_nonzero(projection.x.multiplier)))
        expected = self.n_components or possible * self.head.expects_all_components
        if len(projection) < expected:
            message = (
                f"stopped at {len(projection)} components: the moments of the stream resolve "
                "no more. If the columns differ greatly in unit, pass scale=True, or use fit"
            )
            warn(FewerComponentsWarning(message))
        fitted = self.head.fit_without_rows(projection)
        assert fitted is not None
        return fitted

    def stream_curve(self, stream: Stream, settings: Sequence[Setting]) -> LossCurve:
        """Return the cross-validated loss of each setting, from the moments of a stream's folds."""
        fold_moments, p = list(stream.moments.values()), stream.columns.count
        total = pool_moments(fold_moments)
        counts = self.component_counts(stream, settings)
        require_enough_rows(total.rows, total.count)
        if len(fold_moments) < 2:
            raise ValueError(
                'the stream has too few rows for n_components="auto"; add rows, or give a number'
            )
        press = np.zeros((counts[-1], stream.task.n_outputs))
        for held in fold_moments:
            training = pool_moments([other for other in fold_moments if other is not held])
            model = self.reducer.fit_from_moments(training, p, len(press))
            press += press_from_moments(model, held, len(press))
        loss = SquaredError(standardised=self.reducer.scale.y > 0)
        curve = loss.curve_from_sums(settings, press[counts - 1], total.scatter.diagonal()[p:])
        # Moments cannot tell copies from samples, so a row of weight 3 counts as its 3 copies do.
        return replace(curve, penalty=1 / total.count) if stream.penalises_components else curve
