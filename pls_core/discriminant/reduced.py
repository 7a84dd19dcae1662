"""What PLSDA and PCADA share: reduce, then classify the scores."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np

from ..estimator.dataset import Dataset
from ..estimator.parameters import is_count, require
from ..estimator.registry import register
from ..estimator.roles import Classifier
from ..linalg import blocks
from ..linalg.arrays import Array
from ..reduction.base import Reduction
from ..reduction.batches import Batch, ProjectedBatch
from ..reduction.supervised import Supervised
from ..validation.folds import IGNORED, Folds
from ..validation.protocol import ignore
from ..validation.tuning import Curve, tune
from . import downdating, gathering
from .calibration import calibrated_curve
from .class_moments import ClassMoments, class_moments
from .coding import class_responses
from .gaussian import Discriminant, Gaussian
from .lda import LDA


@register
@dataclass(frozen=True)
class Classification:
    reduction: Reduction
    classifier: Gaussian[Any]  # its settings, to classify with fewer components
    moments: ClassMoments  # of the scores
    discriminant: Discriminant[Any]  # with all the components
    temperatures: Array  # (K + 1,) for 0, 1, … K components


def score_moments(
    classifier: Gaussian[Any], scores: Array, codes: Array, weights: Array | None, classes: int
) -> ClassMoments:
    """Of scores (B, n, K), which are centred already."""
    _, n, K = scores.shape
    form = classifier._form(n, K, int(np.bincount(codes).max()) if codes.ndim == 1 else n)
    return class_moments(scores, np.zeros(K), codes, weights, classes, form)


def classify_folds(
    values: Array,
    classifier: Gaussian[Any],
    scores: Array,
    fits: Array,
    data: Dataset,
    folds: Folds,
    counts: Array,
) -> None:
    """Refit the classifier to each fit's scores (B, n, K), and write its held-out logits."""
    moments = score_moments(
        classifier, scores, data.codes, folds.weights(fits, data.weights), data.n_classes
    )
    held = scores[np.arange(len(fits))[:, None], folds.held_rows(fits)[0]]
    _classify_held(values, classifier, moments, held, fits, folds, counts)


def _classify_held(
    values: Array,
    classifier: Gaussian[Any],
    moments: ClassMoments,
    held: Array,
    fits: Array,
    folds: Folds,
    counts: Array,
) -> None:
    slots, real = folds.slots(fits)[0], folds.held_rows(fits)[1]
    for entry, k in enumerate(counts):
        discriminant = classifier._discriminant(moments.leading(k))
        values[entry, slots] = discriminant.batch_logits(held[:, : real.shape[1], :k])[real]


class ReducedClassifier(Classifier[Classification], Supervised[Classification]):
    classifier: Gaussian[Any] | None

    @property
    def _classifier(self) -> Gaussian[Any]:
        # Scores of unit directions share one unit, so the identity is a fair target.
        return LDA(target="identity") if self.classifier is None else self.classifier

    @property
    def _reduction(self) -> Reduction:
        return self._state.reduction

    def _check_parameters(self) -> None:
        super()._check_parameters()
        require(
            isinstance(self._classifier, Gaussian),
            "classifier",
            self.classifier,
            "None, LDA(…) or QDA(…); put any other in a scikit-learn Pipeline after this model",
        )
        self._classifier._check_parameters()

    def _responses(self, data: Dataset) -> Array:
        return class_responses(data.codes, data.row_weights, "one-hot")

    def _fit(self, data: Dataset) -> Classification:
        fixed = self.n_components if is_count(self.n_components) else None
        curve = tune(self, data, fixed)
        state = self._fit_components(data, fixed or curve.best, curve)
        self._warn_if_short(state.reduction.projection)
        return state

    def _fit_components(
        self, data: Dataset, count: int, curve: Curve | None = None
    ) -> Classification:
        """Without a curve, the posteriors are left uncalibrated."""
        reduction = self._reduce(data, count, with_scores=True)
        classifier = self._classifier._fresh()
        moments = score_moments(
            classifier,
            _at_least_one(np.asarray(reduction.scores))[None],
            data.codes,
            data.row_weights[None],
            data.n_classes,
        )
        temperatures = np.ones(len(reduction.projection) + 1)
        if curve is not None and curve.temperatures is not None:
            temperatures[1:] = np.exp(
                np.interp(np.arange(1, len(temperatures)), curve.counts, np.log(curve.temperatures))
            )
        if blocks.is_out_of_core(data.X):
            reduction = Reduction(reduction.projection)
        return Classification(
            reduction, classifier, moments, classifier._discriminant(moments), temperatures
        )

    def _logits(self, n_components: int | None) -> Callable[[Array], Array]:
        state, k = self._state, self._checked_count(n_components)
        projection = state.reduction.projection
        discriminant = (
            state.discriminant
            if k is None
            else state.classifier._discriminant(state.moments.leading(k))
        )
        temperature = state.temperatures[-1 if k is None else k]

        def logits(rows: Array) -> Array:
            raw = discriminant.logits(_at_least_one(projection.scores(rows, k)))
            return np.asarray((raw - raw.max(axis=1, keepdims=True)) / temperature)

        return logits

    @property
    def temperature_(self) -> float:
        """What the log posteriors are divided by. Above 1, the raw ones were too confident."""
        return float(self._state.temperatures[-1])

    def _fill(
        self, values: Array, batches: Iterable[Batch], data: Dataset, folds: Folds, counts: Array
    ) -> None:
        classifier, most = self._classifier, int(counts[-1])
        totals: dict[int, ClassMoments] = {}  # of the partition in hand
        for batch in batches:
            held = batch.scores_left_out()
            if held is not None:  # tall data in small folds: never score all the rows
                partition = int(folds.partition[batch.fits[0]])
                if partition not in totals:
                    rows = replace(data, X=batch.X, weights=folds.included(partition, data.weights))
                    totals = {partition: gathering.by_rows(rows, classifier._dense_form)}
                fits, models = batch.fits, batch.projections()
                moments, sound = downdating.without(
                    downdating.of_scores(totals[partition], models, most), held, fits, data, folds
                )
                if sound.any():
                    _classify_held(
                        values, classifier, moments, held[sound], fits[sound], folds, counts
                    )
                batch = ProjectedBatch(fits[~sound], list(compress(models, ~sound)), batch.X, most)
            for fits, scores in batch.all_scores():
                classify_folds(values, classifier, scores, fits, data, folds, counts)

    def _curves(self, data: Dataset, folds: Folds, counts: Array) -> list[Curve]:
        trainings = data.row_weights * (folds.labels != IGNORED)
        logits = self._predictions(data, folds, counts, ignore).values
        ends = np.cumsum((folds.labels >= 0).sum(axis=1))[:-1]
        curves = []
        for weights, own, rows in zip(
            trainings, np.split(logits, ends, axis=1), np.split(folds.rows, ends)
        ):
            classes = np.count_nonzero(np.bincount(data.codes, weights))
            curves.append(
                calibrated_curve(counts, own, data.codes[rows], weights[rows])
                or Curve(np.array([max(classes - 1, 1)]), np.ones(1))
            )
        return curves

    def _predict_shuffled(self, data: Dataset, orders: Array, rows: Array) -> Array:
        values = np.empty((len(orders), len(rows), data.n_classes))
        for batch in self._shuffled_batches(data, orders):
            for fits, scores in batch.all_scores():
                moments = score_moments(
                    self._classifier,
                    scores,
                    data.codes[orders[fits]],
                    data.row_weights[None],
                    data.n_classes,
                )
                values[fits] = self._classifier._discriminant(moments).batch_logits(scores[:, rows])
        return values


def _at_least_one(scores: Array) -> Array:
    """With no components, a constant score leaves the classifier with its priors."""
    return scores if scores.shape[1] else np.zeros((len(scores), 1))
