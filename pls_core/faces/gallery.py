"""The recogniser's learner: a gallery of people, and a threshold for strangers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..core.dataset import Dataset
from ..core.errors import warn
from ..core.learner import Fitted, HeldOut, Learner
from ..core.losses import Entry
from ..core.plans import Folds
from ..core.progress import Tick, ignore
from ..discriminant.covariance import invert
from ..discriminant.lda import Lda
from ..learners.discriminate import Discriminate, ScoreClassifier
from ..learners.reduced import Reduced
from ..learners.tuned import Tuned
from ..linalg.arrays import Array, ratio, squares
from ..linalg.standardise import Scale
from ..reduction.pls import Pls

# Components past the number of people cost nothing on clean photographs and halve the error
# under occlusion and harsh light. Cross-validation on clean ones cannot see that.
COMPONENTS_PER_PERSON = 3
MOST_COMPONENTS = 200
# The closed form shrinks too little here, because the scores were fitted to the names.
SHRINKAGE = 0.1
_CLASSIFIER = Reduced(Pls(Scale(0, 0)), Discriminate(Lda(SHRINKAGE, "identity", "equal")))
FOLDS_OF_PEOPLE = 4
FEWEST_PEOPLE_TO_CALIBRATE = 5


class CalibrationWarning(UserWarning):
    """There are too few people or images to set the threshold for strangers as asked."""


@dataclass(frozen=True)
class Gallery(Fitted):
    """People as directions in the space of whitened PLS scores."""

    mean: Array  # (p,)
    whitening: Array  # (p, K)
    people: Array  # (G, K) of unit length; zero for someone left out of the fit

    def values(self, rows: Array, n_components: int | None = None) -> Array:
        """(m, G) cosines."""
        cosines = _unit_rows((rows - self.mean) @ self.whitening) @ self.people.T
        cosines[:, ~self.people.any(axis=1)] = -1
        return np.asarray(cosines)


@dataclass(frozen=True)
class Galleries(Learner):
    n_components: int | str | None

    def fit(self, data: Dataset, entry: Entry = Entry()) -> Gallery:
        people, count = data.task.present(data.y, data.row_weights), entry.n_components
        fitted = _CLASSIFIER.fit(data, Entry(count or self.count(data) or usual_count(people)))
        assert isinstance(fitted, ScoreClassifier)
        projection, moments = fitted.projection, fitted.moments
        if not len(projection) and people > 1:
            raise ValueError("the images are all alike; enrol different photographs")
        S, K = moments.pooled(), len(projection)
        inverse = invert(S, moments.total_variance, moments.freedom, SHRINKAGE, "identity")
        identity = np.eye(K, moments.means.shape[2])[None, None]
        root = np.linalg.cholesky(inverse.precision.solve(identity)[0, 0, :, :K])
        whitening = (projection.rotations * projection.x.multiplier[0]).T @ root
        return Gallery(projection.x_mean, whitening, _unit_rows(moments.means[0, :, :K] @ root))

    def count(self, data: Dataset) -> int | None:
        if isinstance(self.n_components, str):
            return Tuned(_CLASSIFIER).curve(data).best.n_components
        return self.n_components


@dataclass(frozen=True)
class Enrolment(Fitted):
    descriptor: str
    gallery: Gallery
    rejects: bool  # whether strangers were to be turned away
    threshold: float | None

    def values(self, rows: Array, n_components: int | None = None) -> Array:
        return self.gallery.values(rows)


@dataclass(frozen=True)
class Enrolling(Learner):
    galleries: Galleries
    descriptor: str
    false_accept: float | None

    def fit(self, data: Dataset, entry: Entry = Entry()) -> Enrolment:
        entry, rejects = Entry(self.galleries.count(data)), self.false_accept is not None
        gallery = self.galleries.fit(data, entry)
        return Enrolment(self.descriptor, gallery, rejects, self._threshold(data, entry))

    def held_out(
        self, data: Dataset, folds: Folds, entries: Sequence[Entry], tick: Tick = ignore
    ) -> HeldOut:
        return self.galleries.held_out(data, folds, entries, tick)

    def _threshold(self, data: Dataset, entry: Entry) -> float | None:
        """From the best scores of whole people held out of the fit, who stand in for strangers."""
        if self.false_accept is None:
            return None
        if data.task.outputs < FEWEST_PEOPLE_TO_CALIBRATE:
            warn(too_few_people(data.task.outputs))
            return None
        held = self.held_out(data, Folds(data.y[None] % FOLDS_OF_PEOPLE), [entry])
        scores = np.sort(held.values[0].max(axis=1))
        accepted = int((len(scores) + 1) * self.false_accept + 1e-9)
        if not accepted:
            fault = f"{len(scores)} images are too few for false_accept={self.false_accept:g}"
            remedy = f"expect about {1 / (len(scores) + 1):.2g}, or enrol more images"
            warn(CalibrationWarning(f"{fault}; {remedy}"))
        return float(scores[-max(accepted, 1)])


def usual_count(people: int) -> int:
    return min(COMPONENTS_PER_PERSON * people, MOST_COMPONENTS)


def _unit_rows(rows: Array) -> Array:
    return ratio(rows, np.sqrt(squares(rows))[:, None])


def too_few_people(people: int) -> CalibrationWarning:
    return CalibrationWarning(
        f"{people} people are too few to calibrate the rejection of strangers, so every face is "
        f"given a name; enrol at least {FEWEST_PEOPLE_TO_CALIBRATE}, or ask for no rejection"
    )
