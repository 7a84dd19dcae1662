"""The head that classifies scores."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np

from ..core.dataset import Dataset
from ..core.learner import HeldOut
from ..core.losses import Brier, Curve, Entry, Loss
from ..core.plans import Folds
from ..core.tasks import Task
from ..discriminant import downdating, gathering
from ..discriminant.class_moments import ClassMoments, class_moments
from ..discriminant.coding import class_responses
from ..discriminant.gaussian import Discriminant, Gaussian
from ..discriminant.score_lda import Leftover, ScoreLda, with_noise
from ..discriminant.units import Units
from ..linalg import blocks
from ..linalg.arrays import Array
from ..reduction.engine.batches import Batch, ProjectedBatch, padded
from ..reduction.geometry import Geometry, left_within
from ..reduction.projection import Reduction
from ..reduction.reducer import Reducer
from .head import Head
from .indicators import indicator_misses, indicator_scales

_LEAST_GAP = 1e-3  # the share of a rival's gap that calibration must leave


@dataclass(frozen=True, eq=False, kw_only=True)
class ScoreClassifier(Reduction):
    classifier: Gaussian
    moments: ClassMoments  # of the scores
    temperatures: Array  # (K + 1,) for 0, 1, … K components
    anchor: Array  # (G,) the part of the logits that a temperature leaves alone

    @cached_property
    def discriminant(self) -> Discriminant:
        """With all the components."""
        with np.errstate(all="ignore"):
            return self.classifier.fit(self.moments)

    def values(self, rows: Array, n_components: int | None = None) -> Array:
        raw = self.each(rows, [Entry(n_components)])[0]
        raw -= raw.max(axis=1, keepdims=True)
        temperature = self.temperatures[n_components or -1]
        logits = (raw - self.anchor) / temperature + self.anchor
        logits -= np.take_along_axis(logits, raw.argmax(axis=1, keepdims=True), axis=1)
        # A rival may come close to the row's class, but calibration never changes that class.
        return np.asarray(np.minimum(logits, _LEAST_GAP * raw / max(temperature, 1)))

    def each(self, rows: Array, entries: Sequence[Entry]) -> Array:
        """Before calibration."""
        scores = _at_least_one(self.projection.scores(rows))
        K, logits = scores.shape[1], []
        for k in (min(entry.n_components or K, K) for entry in entries):
            fitted = self.discriminant if k == K else self.classifier.fit(self.moments.leading(k))
            logits.append(fitted.values(scores[:, :k]))
        return np.array(logits)

    def misses(self, rows: Array, entries: Sequence[Entry], codes: Array, data: Dataset) -> Array:
        scores, scales = _at_least_one(self.projection.scores(rows)), indicator_scales(data)
        counts = np.array([entry.n_components or scores.shape[1] for entry in entries])
        return indicator_misses(self.moments, scores[None], codes[None], scales, counts)[:, 0]

    def calibrated(self, curve: Curve) -> "ScoreClassifier":
        if curve.temperatures is None:
            return self
        counts = [entry.n_components or 0 for entry in curve.entries]
        logs = np.log(curve.temperatures)
        between = np.exp(np.interp(np.arange(1, len(self.temperatures)), counts, logs))
        return replace(self, temperatures=np.concatenate([[1.0], between]))


@dataclass(frozen=True)
class Discriminate(Head):
    classifier: Gaussian
    coding: str = "one-hot"
    supervised: bool = True  # whether the components are fitted to that coding
    needs_calibration: bool = True

    def responses(self, data: Dataset) -> Array:
        return class_responses(data.y, data.row_weights, self.coding)

    def recodes(self, data: Dataset, reducer: Reducer) -> bool:
        return data.task.outputs > 2 and (self.coding != "one-hot" or reducer.counts_responses)

    def loss(self, task: Task, reducer: Reducer) -> Loss:
        return Brier(self.classifier.for_task(task).log_priors)

    def fit(self, reduction: Reduction, data: Dataset) -> ScoreClassifier:
        scores, classifier = reduction.scores_of(data.X), self.classifier.for_task(data.task)
        batch = ProjectedBatch(
            np.zeros(1, int), [reduction.projection], data.X, max(scores.shape[1], 1)
        )
        units = Units.few_in(data) if self._hears_noise else None
        moments = self._moments(
            batch,
            batch.fits,
            _at_least_one(scores)[None],
            data.y[None],
            data.row_weights[None],
            data,
            units,
        )
        log_priors = classifier.log_priors(moments.counts)[0]
        return ScoreClassifier(
            reduction.projection,
            None if blocks.is_out_of_core(data.X) else scores,
            classifier=classifier,
            moments=moments,
            temperatures=np.ones(reduction.n_components + 1),
            anchor=np.where(np.isfinite(log_priors), log_priors, 0.0),
        )

    def filled(
        self, held: HeldOut, batches: Iterable[Batch], data: Dataset, folds: Folds, counts: Array
    ) -> HeldOut:
        classifier, scales = self.classifier.for_task(data.task), indicator_scales(data)
        misses = np.empty(held.values.shape[:2])
        for fits, moments, scores in self._scored(batches, data, folds, int(counts[-1])):
            slots, (rows, real) = folds.slots(fits)[0], folds.held_rows(fits)
            scores = scores[:, : real.shape[1]]
            for entry, k in enumerate(counts):
                discriminant = classifier.fit(moments.leading(k))
                held.values[entry, slots] = discriminant.batch_logits(scores[..., :k])[real]
            codes = np.take_along_axis(folds.targets(fits, data.y), rows, axis=1)
            misses[:, slots] = indicator_misses(moments, scores, codes, scales, counts)[:, real]
        return replace(held, misses=misses)

    def _scored(
        self, batches: Iterable[Batch], data: Dataset, folds: Folds, most: int
    ) -> Iterator[tuple[Array, ClassMoments, Array]]:
        """Some fits' numbers, the moments of their scores, and their held-out scores (B, h, K)."""
        totals: dict[int, ClassMoments] = {}  # the moments of the partition in hand
        units = Units.few_in(data, folds) if self._hears_noise else None
        for batch in batches:
            held = None if units else batch.scores_left_out()
            if held is not None:  # tall data in small folds: never score all the rows
                fits, models = batch.fits, batch.projections()
                if (partition := int(folds.partition[fits[0]])) not in totals:
                    rows = data.reweighted(folds.included(partition, data.weights))
                    totals = {partition: gathering.by_rows(rows, self.classifier.dense_form)}
                total = downdating.of_scores(totals[partition], models, most)
                moments, sound = downdating.without(total, held, fits, data, folds)
                if sound.any():
                    if self._hears_noise:
                        moments = self._with_noise(moments, batch.geometry[sound])
                    yield fits[sound], moments, held[sound]
                batch = ProjectedBatch(fits[~sound], list(compress(models, ~sound)), data.X, most)
            for fits, scores in batch.all_scores():
                codes, weights = folds.targets(fits, data.y), folds.weights(fits, data.weights)
                moments = self._moments(batch, fits, scores, codes, weights, data, units)
                held = scores[np.arange(len(fits))[:, None], folds.held_rows(fits)[0]]
                yield fits, moments, held

    @property
    def _hears_noise(self) -> bool:
        return isinstance(self.classifier, ScoreLda)

    def _moments(
        self,
        batch: Batch,
        fits: Array,
        scores: Array,
        codes: Array,
        weights: Array,
        data: Dataset,
        units: Units | None,
    ) -> ClassMoments:
        """Of some fits' scores (B, n, K), which are centred already. Codes are (B or 1, n)."""
        _, n, K = scores.shape
        codes = codes[0] if len(codes) == 1 else codes
        form = self.classifier.form(n, K, int(np.bincount(codes).max()) if codes.ndim == 1 else n)
        moments = class_moments(scores, np.zeros(K), codes, weights, data.task.outputs, form)
        if not self._hears_noise:
            return moments
        places = np.searchsorted(batch.fits, fits)
        geometry, inner = batch.geometry[places], np.zeros((len(fits), K))
        left = Leftover.of_rows(geometry, moments.counts)
        if units is None:
            return self._with_noise(moments, geometry)
        if units.replicates:
            X, models = np.asarray(data.X, dtype=float)[None], batch.projections()
            gaps = np.nan_to_num(X - units.means(X, data.row_weights[None]))[0]
            score_gaps, roots = scores - units.means(scores, weights), np.sqrt(weights)[..., None]
            for row, place in enumerate(places):
                inner[row] = left_within(
                    models[place], gaps * roots[row], score_gaps[row] * roots[row], K
                )
        return self._with_noise(
            moments, geometry, left.of_units(geometry, units, scores, codes, weights, inner)
        )

    def _with_noise(
        self, moments: ClassMoments, geometry: Geometry, left: Leftover | None = None
    ) -> ClassMoments:
        classes = np.arange(moments.counts.shape[1])
        coded = class_responses(classes, np.ones(len(classes)), self.coding)
        if coded.shape[1] != geometry.y_loadings.shape[2]:  # one fit, which lacks a class
            coded = class_responses(classes, moments.counts[0], self.coding)
        left = left or Leftover.of_rows(geometry, moments.counts)
        return with_noise(moments, geometry, left, coded if self.supervised else None)


def _at_least_one(scores: Array) -> Array:
    """With no components, a constant score leaves the classifier with its priors."""
    return scores if scores.shape[1] else padded(scores, 1)
