"""The learner protocols: what a learner is, what it makes, and how it is refitted or streamed.

A learner is the immutable algorithm behind a public model. It fits a `Dataset` and returns a
`Fitted`. It may be able to make several models, its settings, such as one for each number of
components. E is the number of settings, and a slot is the position of one held-out prediction.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar, runtime_checkable

import numpy as np

from ..linalg import blocks, memory, threads
from ..linalg.arrays import Array, Source
from .dataframes import Names
from .dataset import Dataset, Schema, Stream
from .inputs import refuse_empty_rows, run_with_cell_check
from .losses import Loss, LossCurve, Setting, SquaredError
from .progress import ProgressCallback, ignore_progress
from .resampling_schemes import IGNORED, Folds, Resampling
from .tasks import Classification, Task
from .temperature import Brier
from .workload import Workload

T = TypeVar("T")

_FILL_THEM = "remove them or fill them in, as the step Impute() does"
_SKIP_THEM = (
    ', or pass missing="skip", which is for cells missing at random, not for values below a '
    "detection limit"
)


class Fitted:
    """The immutable result of fitting a learner."""

    @property
    def n_components(self) -> int | None:
        """The number of components fitted, or None for a model that has none."""
        return None

    def decision_values(self, rows: Array, n_components: int | None = None) -> Array:
        """Return predicted responses, or log posteriors up to a constant per row: (m, outputs)."""
        raise NotImplementedError

    def staged_values(self, rows: Array, settings: Sequence[Setting]) -> Array:
        """Return the decision values (E, m, outputs) under each setting, up to the one fitted."""
        return np.array([self.decision_values(rows, setting.n_components) for setting in settings])

    def indicator_squared_errors(
        self, rows: Array, settings: Sequence[Setting], codes: Array, data: Dataset
    ) -> Array | None:
        """Return each row's squared error in predicting its class indicators, (E, m), for Q².

        The rows are from `data`, and `codes` are their true classes. Only classifiers with
        components have these errors; other models return None.
        """
        return None

    def is_extrapolation(self, rows: Array) -> Array:
        """Return a mask (m,) of the rows that the model knows to lie beyond its training data."""
        return np.zeros(len(rows), bool)

    def required_columns(self, n_columns: int) -> Array:
        """Return a mask (n_columns,) of the input columns that can affect the predictions."""
        return np.ones(n_columns, bool)

    def with_temperature(self, curve: LossCurve) -> "Fitted":
        """Return the model with the temperatures from inner cross-validation, if it has any."""
        return self


@dataclass(frozen=True)
class HeldOut:
    """The held-out predictions of E settings, in the M slots of some folds."""

    decision_values: Array  # (E, M, outputs)
    n_components: Array  # (fits,) the components that each fit found or chose; -1 if it has none
    codes: Array | None = None  # (E, M) classes, from a model whose values do not decide them
    # (E, M) from a classifier with components. They are scaled so that Q² is 1 - their mean.
    indicator_squared_errors: Array | None = None

    def predictions(self, task: Task) -> Array:
        """Return the predicted responses or class numbers, encoded as the task's y is."""
        return task.predict(self.decision_values) if self.codes is None else self.codes

    @classmethod
    def allocate(cls, data: Dataset, folds: Folds, n_settings: int) -> "HeldOut":
        """Return an uninitialised result with room for every setting and slot."""
        shape = (n_settings, len(folds.rows), data.task.n_outputs)
        cells, remedy = float(shape[0] * shape[1] * shape[2]), "ask for fewer components or repeats"
        memory.require_memory(cells, "the held-out predictions", remedy)
        return cls(np.empty(shape), np.full(len(folds), -1))

    @classmethod
    def concatenate(cls, folds: Folds, pieces: Sequence[tuple[Array, "HeldOut"]]) -> "HeldOut":
        """Combine the results of subsets of the folds into the result of them all.

        Each piece is some fits and the result of `folds.subset(fits)`. Together they cover every
        fit.
        """
        slots = np.concatenate([np.sort(folds.slots(fits)[0]) for fits, _ in pieces]).argsort()
        fits, parts = zip(*pieces)
        values = np.hstack([part.decision_values for part in parts])[:, slots]
        n_components = np.concatenate([part.n_components for part in parts])[
            np.concatenate(fits).argsort()
        ]

        def join_optional(arrays: list[Any]) -> Array | None:
            return None if any(array is None for array in arrays) else np.hstack(arrays)[:, slots]

        codes = join_optional([part.codes for part in parts])
        errors = join_optional([part.indicator_squared_errors for part in parts])
        return cls(values, n_components, codes, errors)

    def with_indicator_errors(self, index: Any, errors: Array | None) -> "HeldOut":
        """Return the result with these indicator squared errors stored at an index into (E, M).

        An existing array of errors is written in place. Cells that are never written stay NaN.
        """
        if errors is None:
            return self
        all_errors = (
            np.full(self.decision_values.shape[:2], np.nan)
            if self.indicator_squared_errors is None
            else self.indicator_squared_errors
        )
        all_errors[index] = errors
        return HeldOut(self.decision_values, self.n_components, self.codes, all_errors)


class Learner:
    """An immutable algorithm that fits a data set.

    A subclass writes `fit`, and `settings` if it can make several models. Cross-validation follows
    from `refits`. An override of that exists only for speed, and must give the same results.
    """

    @property
    def requested_components(self) -> int | None:
        """The number of components that the user asked for, or None if it is not fixed."""
        return None

    @property
    def missing(self) -> str | None:
        """How missing values in X are treated ("error" or "skip"), or None if not a choice."""
        return None

    def settings(self, schema: Schema, limit: int | None = None) -> Sequence[Setting]:
        """Return the settings to compare, simplest first.

        They go up to `limit` components, or else up to the model as given.
        """
        return [Setting()]

    def fit(self, data: Dataset, setting: Setting = Setting()) -> Fitted:
        """Fit one setting to the data. The default setting is the model as given."""
        raise NotImplementedError

    def refits(
        self, data: Dataset, resampling: Resampling, setting: Setting
    ) -> Iterator[tuple[int, Fitted]]:
        """Fit each training set of the resampling, and yield (index, fitted) in any order."""
        for fit in range(len(resampling)):
            yield fit, self.fit(resampling.training_data(data, fit), setting)

    def predict_held_out(
        self,
        data: Dataset,
        folds: Folds,
        settings: Sequence[Setting],
        progress: ProgressCallback = ignore_progress,
    ) -> HeldOut:
        """Fit each fold, and return every setting's predictions for the rows that it held out."""
        held = HeldOut.allocate(data, folds, len(settings))
        for fit, fitted in self.refits(data, folds, settings[-1]):
            slots = folds.slots(np.array([fit]))[0]
            for part in memory.batch_slices(len(slots), data.X.shape[1], memory.BLOCK_CELLS):
                rows = np.asarray(data.X[folds.rows[slots[part]]])
                held.decision_values[:, slots[part]] = fitted.staged_values(rows, settings)
                errors = fitted.indicator_squared_errors(
                    rows, settings, data.y[folds.rows[slots[part]]], data
                )
                held = held.with_indicator_errors(np.s_[:, slots[part]], errors)
            if fitted.n_components is not None:
                held.n_components[fit] = fitted.n_components
            progress(1)
        return held

    def predict_on_threads(
        self,
        data: Dataset,
        folds: Folds,
        settings: Sequence[Setting],
        progress: ProgressCallback = ignore_progress,
    ) -> HeldOut:
        """Return `predict_held_out`, with the folds shared between threads if that is faster."""
        if (n_threads := self.count_threads(data, folds)) == 1:
            return self.predict_held_out(data, folds, settings, progress)
        parts = np.array_split(np.arange(len(folds)), n_threads)
        pieces = threads.run(
            lambda fits: self.predict_held_out(data, folds.subset(fits), settings, progress), parts
        )
        return HeldOut.concatenate(folds, list(zip(parts, pieces)))

    def loss_curves(
        self, data: Dataset, folds: Folds, settings: Sequence[Setting]
    ) -> list[LossCurve]:
        """Cross-validate the settings, and return a loss curve for each partition of the folds."""
        values = self.predict_on_threads(data, folds, settings).decision_values
        loss = self.loss(data.task)
        ends = np.cumsum((folds.labels >= 0).sum(axis=1))[:-1]
        return [
            loss.curve(
                settings, partition_values, data.y, data.row_weights * (labels != IGNORED), labels
            )
            for labels, partition_values in zip(folds.labels, np.split(values, ends, axis=1))
        ]

    def loss(self, task: Task) -> Loss:
        """Return the loss by which inner cross-validation compares the settings."""
        return Brier() if isinstance(task, Classification) else SquaredError(standardised=True)

    def workload(self, data: Dataset, n_fits: int, n_partitions: int) -> Workload:
        """Return what this many fits to the data demand, as folds of this many partitions.

        By default nothing is known of them, so they are kept off threads.
        """
        return Workload(n_fits, cells=0, allows_threads=False)

    def workload_of_loop(self, data: Dataset, n_fits: int) -> Workload:
        """Return what this many fits demand if they are made one at a time, and share nothing."""
        one = self.workload(data, 1, 0)
        allows_threads = one.allows_threads and not blocks.is_lazy(data.X)
        return Workload.of_separate_fits(n_fits, max(one.cells, 4 * data.X.size), allows_threads)

    def count_threads(self, data: Dataset, resampling: Resampling) -> int:
        """Return over how many threads to spread the fits of a resampling."""
        if len(resampling) < 2 or blocks.is_lazy(data.X):  # Dask spreads each pass itself
            return 1
        n_partitions = len(resampling.labels) if isinstance(resampling, Folds) else 0
        return self.workload(data, len(resampling), n_partitions).count_threads(len(resampling))

    def initial_max_components(self, outputs: int) -> int:
        """Return the most components that tuning tries before it widens its search."""
        return 1

    def prefers_permutation_batches(self, data: Dataset) -> bool:
        """Return whether to batch all permutations of each fold, not all folds of a permutation."""
        return False

    def run_with_cell_check(
        self, X: Source, names: Names, work: Callable[..., T], *arguments: Any
    ) -> T:
        """Return `work(*arguments)`; if it meets a bad cell of X, raise a ValueError naming it.

        Whether NaN is bad, and the advice given, depend on how the learner treats missing values.
        """
        skips = self.missing == "skip"
        if skips:
            refuse_empty_rows(X)
        advice = _FILL_THEM + _SKIP_THEM if self.missing == "error" else _FILL_THEM
        return run_with_cell_check(X, names, work, *arguments, advice=advice, nan_allowed=skips)


@dataclass(frozen=True)
class LearnerWrapper(Learner):
    """A learner built round another, to which it delegates its loss, limits and missing values."""

    inner: Learner

    @property
    def requested_components(self) -> int | None:
        return self.inner.requested_components

    @property
    def missing(self) -> str | None:
        return self.inner.missing

    def loss(self, task: Task) -> Loss:
        return self.inner.loss(task)

    def initial_max_components(self, outputs: int) -> int:
        return self.inner.initial_max_components(outputs)

    def workload(self, data: Dataset, n_fits: int, n_partitions: int) -> Workload:
        return self.inner.workload_of_loop(data, n_fits)


@runtime_checkable
class StreamLearner(Protocol):
    """A learner that needs only the moments of its rows, which add up over chunks."""

    def update_moments(self, stream: Stream | None, chunk: Dataset, per_fold: bool = False) -> Any:
        """Return the moments of the stream and this chunk together.

        With `per_fold`, each of ten folds has its own moments, so the stream can be validated.
        """

    def solve(self, stream: Stream, setting: Setting = Setting()) -> Fitted:
        """Fit a model to the moments of the stream."""


@runtime_checkable
class TunableStreamLearner(StreamLearner, Protocol):
    """A stream learner with several settings, which it can compare from the moments alone."""

    def stream_curve(self, stream: Stream, settings: Sequence[Setting]) -> LossCurve:
        """Return the cross-validated loss of each setting, from the moments of each fold."""


def as_tunable_stream_learner(learner: Learner) -> TunableStreamLearner:
    """Return the learner inside a wrapper that streams, typed as one that streams too."""
    assert isinstance(learner, TunableStreamLearner)
    return learner
