"""The head that classifies scores."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np

from ..core.dataset import Dataset
from ..core.losses import Curve, Entry
from ..core.plans import Folds
from ..discriminant import downdating, gathering
from ..discriminant.class_moments import ClassMoments, class_moments
from ..discriminant.coding import class_responses
from ..discriminant.gaussian import Discriminant, Gaussian
from ..linalg import blocks
from ..linalg.arrays import Array
from ..reduction.engine.batches import Batch, ProjectedBatch, padded
from ..reduction.projection import Reduction
from ..reduction.reducer import Reducer
from .head import Head


@dataclass(frozen=True, eq=False, kw_only=True)
class ScoreClassifier(Reduction):
    classifier: Gaussian
    moments: ClassMoments  # of the scores
    temperatures: Array  # (K + 1,) for 0, 1, … K components

    @cached_property
    def discriminant(self) -> Discriminant:
        """With all the components."""
        with np.errstate(all="ignore"):
            return self.classifier.fit(self.moments)

    def values(self, rows: Array, n_components: int | None = None) -> Array:
        raw = self.each(rows, [Entry(n_components)])[0]
        temperature = self.temperatures[n_components or -1]
        return np.asarray((raw - raw.max(axis=1, keepdims=True)) / temperature)

    def each(self, rows: Array, entries: Sequence[Entry]) -> Array:
        """Before calibration."""
        scores = _at_least_one(self.projection.scores(rows))
        K, logits = scores.shape[1], []
        for k in (min(entry.n_components or K, K) for entry in entries):
            fitted = self.discriminant if k == K else self.classifier.fit(self.moments.leading(k))
            logits.append(fitted.values(scores[:, :k]))
        return np.array(logits)

    def calibrated(self, curve: Curve) -> "ScoreClassifier":
        if curve.temperatures is None:
            return self
        counts = [entry.n_components or 0 for entry in curve.entries]
        logs = np.log(curve.temperatures)
        between = np.exp(np.interp(np.arange(1, len(self.temperatures)), counts, logs))
        return replace(self, temperatures=np.concatenate([[1.0], between]))


@dataclass(frozen=True)
class Discriminate(Head):
    needs_calibration = True
    classifier: Gaussian
    coding: str = "one-hot"

    def responses(self, data: Dataset) -> Array:
        return class_responses(data.y, data.row_weights, self.coding)

    def recodes(self, data: Dataset, reducer: Reducer) -> bool:
        return data.task.outputs > 2 and (self.coding != "one-hot" or reducer.counts_responses)

    def fit(self, reduction: Reduction, data: Dataset) -> ScoreClassifier:
        scores = reduction.scores_of(data.X)
        self.classifier.log_priors(np.ones((1, data.task.outputs)))  # bad priors fail in `fit`
        batch = _at_least_one(scores)[None]
        moments = self._moments(batch, data.y[None], data.row_weights[None], data)
        return ScoreClassifier(
            reduction.projection,
            None if blocks.is_out_of_core(data.X) else scores,
            classifier=self.classifier,
            moments=moments,
            temperatures=np.ones(reduction.n_components + 1),
        )

    def write(
        self, values: Array, batches: Iterable[Batch], data: Dataset, folds: Folds, counts: Array
    ) -> None:
        most, totals = int(counts[-1]), {}  # the moments of the partition in hand
        for batch in batches:
            held = batch.scores_left_out()
            if held is not None:  # tall data in small folds: never score all the rows
                fits, models = batch.fits, batch.projections()
                if (partition := int(folds.partition[fits[0]])) not in totals:
                    rows = data.reweighted(folds.included(partition, data.weights))
                    totals = {partition: gathering.by_rows(rows, self.classifier.dense_form)}
                total = downdating.of_scores(totals[partition], models, most)
                moments, sound = downdating.without(total, held, fits, data, folds)
                if sound.any():
                    self._classify(values, moments, held[sound], fits[sound], folds, counts)
                batch = ProjectedBatch(fits[~sound], list(compress(models, ~sound)), data.X, most)
            for fits, scores in batch.all_scores():
                self.write_scores(values, scores, fits, data, folds, counts)

    def write_scores(
        self, values: Array, scores: Array, fits: Array, data: Dataset, folds: Folds, counts: Array
    ) -> None:
        """Refit the classifier to each fit's scores (B, n, K), and write its held-out logits."""
        weights = folds.weights(fits, data.weights)
        moments = self._moments(scores, folds.targets(fits, data.y), weights, data)
        held = scores[np.arange(len(fits))[:, None], folds.held_rows(fits)[0]]
        self._classify(values, moments, held, fits, folds, counts)

    def _moments(self, scores: Array, codes: Array, weights: Array, data: Dataset) -> ClassMoments:
        """Of scores (B, n, K), which are centred already. Codes are (B or 1, n)."""
        _, n, K = scores.shape
        codes = codes[0] if len(codes) == 1 else codes
        form = self.classifier.form(n, K, int(np.bincount(codes).max()) if codes.ndim == 1 else n)
        return class_moments(scores, np.zeros(K), codes, weights, data.task.outputs, form)

    def _classify(
        self,
        values: Array,
        moments: ClassMoments,
        held: Array,
        fits: Array,
        folds: Folds,
        counts: Array,
    ) -> None:
        slots, real = folds.slots(fits)[0], folds.held_rows(fits)[1]
        for entry, k in enumerate(counts):
            discriminant = self.classifier.fit(moments.leading(k))
            values[entry, slots] = discriminant.batch_logits(held[:, : real.shape[1], :k])[real]


def _at_least_one(scores: Array) -> Array:
    """With no components, a constant score leaves the classifier with its priors."""
    return scores if scores.shape[1] else padded(scores, 1)
