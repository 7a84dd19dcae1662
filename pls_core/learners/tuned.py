"""Choosing a setting, and a temperature, by cross-validation inside the training rows.

Cross-validating a `Tuned` learner is nested cross-validation, which keeps the choice from
flattering the error: Stone (1974), "Cross-validatory choice and assessment of statistical
predictions", JRSS B.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..core.dataset import Dataset, Schema, Stream
from ..core.learner import Fitted, HeldOut, LearnerWrapper, as_tunable_stream_learner
from ..core.losses import LossCurve, Setting
from ..core.progress import ProgressCallback, ignore_progress
from ..core.resampling_schemes import Folds, Resampling
from ..core.splits import DEFAULT_FOLDS, SampleCounter, tuning_fold_labels
from ..core.tasks import Regression
from ..core.workload import Workload
from ..linalg import memory
from ..linalg.arrays import Array
from ..linalg.tolerances import STANDARD_PRECISION, TUNING_PRECISION

# A search triples its limit while the best setting lies in the last fifth.
_NEAR_THE_LIMIT, _WIDENING = 0.8, 3


@dataclass(frozen=True)
class Tuned(LearnerWrapper):
    """Fits the inner learner with the setting whose cross-validated loss is least.

    A regression's loss is penalised for its components, as `LossCurve.penalised_losses` says.
    """

    def fit(self, data: Dataset, setting: Setting = Setting()) -> Fitted:
        """Choose the best setting by cross-validation, and fit it to all the rows."""
        curve = self.loss_curve(data)
        return self.inner.fit(data, self.choose(curve, data)).with_temperature(curve)

    def choose(self, curve: LossCurve, schema: Schema) -> Setting:
        """Return the setting to fit, given the cross-validated loss of each."""
        return curve.best

    def loss_curve(self, data: Dataset) -> LossCurve:
        """Return the cross-validated loss of each setting that the search tries."""
        return self._inner_curves(data, data.row_weights[None])[0]

    def refits(
        self, data: Dataset, resampling: Resampling, setting: Setting
    ) -> Iterator[tuple[int, Fitted]]:
        """Yield the number and the model of each fit, tuned afresh unless a setting is given.

        With a setting given, no temperature is fitted either.
        """
        if setting == Setting():
            return super().refits(data, resampling, setting)
        return self.inner.refits(data, resampling, setting)

    def predict_held_out(
        self,
        data: Dataset,
        folds: Folds,
        settings: Sequence[Setting],
        progress: ProgressCallback = ignore_progress,
    ) -> HeldOut:
        """Return nested cross-validated predictions, in which each fold chooses its own setting.

        The inner folds of many outer fits run together, as one batch.
        """
        outputs = data.task.n_outputs
        cells_per_fit = max(
            4 * data.n * outputs * self.initial_max_components(outputs), memory.batch_budget() / 16
        )
        choices = []  # of each outer fit
        for fits in memory.batch_indices(0, len(folds), cells_per_fit):
            curves = self._inner_curves(data, folds.weights(fits, data.weights))
            choices += [self.choose(curve, data) for curve in curves]
            progress(len(fits))

        # Predict with every setting that some fold chose, and keep each fold's own.
        distinct = sorted(set(choices), key=lambda one: (one.n_components or 0, one.candidate))
        held = self.inner.predict_held_out(data, folds, distinct)
        positions = np.array([distinct.index(choice) for choice in choices])
        own = positions[folds.fits][None], np.arange(len(folds.rows))
        n_components = np.minimum(
            held.n_components, [choice.n_components or -1 for choice in choices]
        )
        return HeldOut(
            held.decision_values[own],
            n_components,
            indicator_squared_errors=None
            if held.indicator_squared_errors is None
            else held.indicator_squared_errors[own],
        )

    def workload(self, data: Dataset, n_fits: int, n_partitions: int) -> Workload:
        """Return the demands of these fits' inner folds, which are most of their work."""
        return self.inner.workload(data, n_fits * DEFAULT_FOLDS, n_fits)

    def update_moments(self, stream: Stream | None, chunk: Dataset, per_fold: bool = False) -> Any:
        """Return the stream's moments with a chunk added, always split by fold for tuning."""
        return as_tunable_stream_learner(self.inner).update_moments(stream, chunk, per_fold=True)

    def solve(self, stream: Stream, setting: Setting = Setting()) -> Fitted:
        """Choose the best setting from the folds of a stream, and fit it from the moments."""
        (curve,) = self.search_components(
            stream,
            [stream.task.n_outputs],
            lambda _, tried: [as_tunable_stream_learner(self.inner).stream_curve(stream, tried)],
        )
        return as_tunable_stream_learner(self.inner).solve(stream, curve.best)

    def _inner_curves(self, data: Dataset, training_weights: Array) -> list[LossCurve]:
        """Return an inner cross-validation's loss curve for each row of (B, n) training weights."""
        labels = tuning_fold_labels(data, training_weights)
        outputs = [data.task.count_present_outputs(data.y, weights) for weights in training_weights]
        if isinstance(data.task, Regression):
            precision, counter = TUNING_PRECISION, SampleCounter(data)
            penalties = [
                component_penalty(counter.count(data.y, weights), partition.max() + 1)
                for weights, partition in zip(training_weights, labels)
            ]
        else:
            # A classifier's temperature needs all its digits, and its components are not penalised.
            precision, penalties = STANDARD_PRECISION, [0.0] * len(training_weights)

        def compute_curves(indices: list[int], settings: Sequence[Setting]) -> list[LossCurve]:
            """Return the loss curves of these settings, for the training sets at `indices`."""
            curves = self.inner.loss_curves(data, Folds(labels[indices], precision), settings)
            return [replace(curve, penalty=penalties[i]) for i, curve in zip(indices, curves)]

        return self.search_components(data, outputs, compute_curves)

    def search_components(
        self,
        schema: Schema,
        outputs: list[int],
        compute_curves: Callable[[list[int], Sequence[Setting]], list[LossCurve]],
    ) -> list[LossCurve]:
        """Return a loss curve for each fit, trying more components while the best is near the end.

        `outputs` holds each fit's number of responses or classes. `compute_curves(indices,
        settings)` cross-validates some of the fits. The widening is our own: most data need few
        components, so a high limit for all would waste time.
        """
        pending = defaultdict(list)  # for each limit, the fits that are to be tried with it
        for index, count in enumerate(outputs):
            pending[self.requested_components or self.initial_max_components(count)].append(index)
        curves = {}
        while pending:
            limit, indices = pending.popitem()
            tried = self.inner.settings(schema, limit)
            can_widen = (
                not self.requested_components and self.inner.settings(schema, limit + 1) != tried
            )
            for index, curve in zip(indices, compute_curves(indices, tried)):
                curves[index] = curve
                if (
                    can_widen
                    and curve.settings == tried
                    and curve.still_falls_beyond(_NEAR_THE_LIMIT * limit)
                ):
                    pending[_WIDENING * limit].append(index)
        return [curves[index] for index in range(len(outputs))]


@dataclass(frozen=True)
class TemperatureScaled(Tuned):
    """Keeps the setting as given, and fits only a temperature by inner cross-validation.

    A temperature changes the probabilities, but never the predicted class.
    """

    def settings(self, schema: Schema, limit: int | None = None) -> Sequence[Setting]:
        return self.inner.settings(schema, limit)

    def fit(self, data: Dataset, setting: Setting = Setting()) -> Fitted:
        """Fit the inner learner, and scale its probabilities by a cross-validated temperature."""
        return self.inner.fit(data, setting).with_temperature(self.loss_curve(data))

    def predict_held_out(
        self,
        data: Dataset,
        folds: Folds,
        settings: Sequence[Setting],
        progress: ProgressCallback = ignore_progress,
    ) -> HeldOut:
        """Return the inner learner's cross-validated predictions, with no temperature."""
        return self.inner.predict_held_out(data, folds, settings, progress)

    def workload(self, data: Dataset, n_fits: int, n_partitions: int) -> Workload:
        return self.inner.workload(data, n_fits, n_partitions)

    def prefers_permutation_batches(self, data: Dataset) -> bool:
        return self.inner.prefers_permutation_batches(data)


def component_penalty(n_samples: int, n_folds: int) -> float:
    """Return the share of a regression's RMSECV that each component adds: 1/n, with ten folds.

    A few batches make fewer folds. Those train on fewer rows, which already favours few components,
    so the penalty shrinks in proportion.
    """
    return int(n_folds) / min(DEFAULT_FOLDS, n_samples) / n_samples
