"""A face recogniser that knows a stranger."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..discriminant.covariance import invert
from ..discriminant.lda import LDA
from ..discriminant.plsda import PLSDA
from ..estimator.dataset import Dataset
from ..estimator.errors import warn
from ..estimator.parameters import (
    is_auto,
    is_count,
    require,
    require_choice,
    require_count,
    require_level,
)
from ..estimator.registry import register
from ..estimator.roles import Labeller
from ..linalg.arrays import Array, ratio, squares
from ..validation.folds import Folds
from ..validation.protocol import HeldOut, Tick
from ..validation.tuning import tune
from .descriptors import DESCRIPTORS, ImageLike, describe

# Components past the number of people cost nothing on clean photographs and halve the error
# under occlusion and harsh light. Cross-validation on clean ones cannot see that.
COMPONENTS_PER_PERSON = 3
MOST_COMPONENTS = 200
# The closed form shrinks too little here, because the scores were fitted to the names.
SHRINKAGE = 0.1
FOLDS_OF_PEOPLE = 4
FEWEST_PEOPLE_TO_CALIBRATE = 5


class CalibrationWarning(UserWarning):
    """There are too few people or images to set the threshold for strangers as asked."""


@dataclass(frozen=True)
class Candidate:
    name: Any
    score: float


@dataclass(frozen=True)
class Identification:
    """`name` is None for a stranger, whose nearest person is then the first of the runners-up."""

    name: Any
    score: float  # the cosine to the nearest person, from -1 to 1
    runners_up: tuple[Candidate, ...]


@register
@dataclass(frozen=True)
class Gallery:
    """People as directions in the space of whitened PLS scores."""

    mean: Array  # (p,)
    whitening: Array  # (p, K)
    people: Array  # (G, K) of unit length; zero for someone left out of the fit

    def cosines(self, features: Array) -> Array:
        """(m, G)"""
        cosines = _unit_rows((features - self.mean) @ self.whitening) @ self.people.T
        cosines[:, ~self.people.any(axis=1)] = -1
        return np.asarray(cosines)


@register
@dataclass(frozen=True)
class Enrolment:
    descriptor: str
    gallery: Gallery
    rejects: bool  # whether strangers were to be turned away
    threshold: float | None


class FaceRecognizer(Labeller[Enrolment]):
    """Names cropped, roughly frontal faces. It is not an access control.

    Images are grey or colour arrays, or paths, of any sizes. Each is described, reduced by
    `PLSDA`, and compared with each person by a cosine in the discriminant's own metric.

    descriptor
        "gradients", or "pixels" for raw grey levels.
    false_accept
        The share of strangers' images that `identify` may give a name. None names everybody.
    n_components
        None for three a person, up to 200; a number; or "auto" to cross-validate.
    """

    def __init__(
        self,
        descriptor: str = "gradients",
        false_accept: float | None = 0.05,
        n_components: int | str | None = None,
    ) -> None:
        self.descriptor = descriptor
        self.false_accept = false_accept
        self.n_components = n_components

    def fit(self, images: Iterable[ImageLike], names: Any) -> "FaceRecognizer":
        """Enrol these people, from one image each or more."""
        return self._fit_checked(images, names, None)

    def identify(self, images: Iterable[ImageLike], runners_up: int = 3) -> list[Identification]:
        """For each image its person, or None for a stranger, and the next nearest people."""
        require_count("runners_up", runners_up, least=0)
        state, names = self._state, self.classes_.tolist()
        if state.rejects and state.threshold is None:
            warn(_too_few_people(len(names)))
        found = []
        for cosines in self.decision_function(images):
            ranked = [
                Candidate(names[person], float(cosines[person]))
                for person in np.argsort(-cosines, kind="stable")[: runners_up + 1]
            ]
            known = state.threshold is None or ranked[0].score > state.threshold
            found.append(
                Identification(
                    ranked[0].name if known else None,
                    ranked[0].score,
                    tuple(ranked[known:][:runners_up]),
                )
            )
        return found

    def predict(self, images: Iterable[ImageLike]) -> Array:
        """The nearest person to each image, stranger or not."""
        return np.asarray(self.classes_[self.decision_function(images).argmax(axis=1)])

    def decision_function(self, images: Iterable[ImageLike]) -> Array:
        """(m, G) the cosine of each image to each of `classes_`."""
        state = self._state
        features = describe(images, state.descriptor)
        # A blank image is no one, though it lies in some direction from the mean face.
        return np.where(
            np.ptp(features, axis=1, keepdims=True) > 0, state.gallery.cosines(features), -1.0
        )

    @property
    def threshold_(self) -> float | None:
        """The score that `identify` must pass to give a name, if there is one."""
        return self._state.threshold

    @property
    def n_components_(self) -> int:
        return int(self._state.gallery.people.shape[1])

    def _check_parameters(self) -> None:
        require_choice("descriptor", self.descriptor, DESCRIPTORS)
        if self.false_accept is not None:
            require_level("false_accept", self.false_accept)
        count = self.n_components
        require(
            count is None or is_auto(count) or is_count(count),
            "n_components",
            count,
            'None, "auto" or a whole number',
        )

    def _dataset(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, whole: bool = True
    ) -> Dataset:
        self._check_parameters()
        features = describe(X, self.descriptor)
        if y is None or len(y) != len(features):
            raise ValueError(
                f"there are {len(features)} images but {0 if y is None else len(y)} "
                "names; give one name for each image"
            )
        if len(set(np.asarray(y).ravel().tolist())) < 2:
            raise ValueError("all the images are of one person; enrol at least two")
        return super()._dataset(features, y, sample_weight, groups)

    def _fit(self, data: Dataset) -> Enrolment:
        count = self._count(data)
        return Enrolment(
            self.descriptor,
            _gallery(data, count),
            self.false_accept is not None,
            self._threshold(data, count),
        )

    def _count(self, data: Dataset) -> int | None:
        if isinstance(self.n_components, str):
            return tune(pipeline(PLSDA, 1), data).best
        return self.n_components

    def _threshold(self, data: Dataset, count: int | None) -> float | None:
        """From the best scores of whole people held out of the fit, who stand in for strangers."""
        if self.false_accept is None:
            return None
        if data.n_classes < FEWEST_PEOPLE_TO_CALIBRATE:
            warn(_too_few_people(data.n_classes))
            return None
        folds = Folds(data.codes[None] % FOLDS_OF_PEOPLE)
        scores = np.sort(
            np.concatenate(
                [
                    _gallery(data.reweighted(weights), count).cosines(data.X[slots]).max(axis=1)
                    for _, weights, slots in folds.each(None)
                ]
            )
        )
        accepted = int((len(scores) + 1) * self.false_accept + 1e-9)
        if not accepted:
            warn(
                CalibrationWarning(
                    f"{len(scores)} images are too few for false_accept={self.false_accept:g}; "
                    f"expect about {1 / (len(scores) + 1):.2g}, or enrol more images"
                )
            )
        return float(scores[-max(accepted, 1)])

    def _held_out(self, data: Dataset, folds: Folds, tick: Tick) -> HeldOut:
        values = np.empty((1, len(folds.rows), data.n_classes))
        for _, weights, slots in folds.each(data.weights):
            training = data.reweighted(weights)
            values[0, slots] = _gallery(training, self._count(training)).cosines(
                data.X[folds.rows[slots]]
            )
            tick(1)
        return HeldOut(values)


def pipeline(kind: Any, n_components: int) -> Any:
    """The recogniser's settings for `PLSDA`, or for `PCADA` to compare with."""
    return kind(n_components, classifier=LDA(SHRINKAGE, "identity", "equal"), scale=False)


def usual_count(people: int) -> int:
    return min(COMPONENTS_PER_PERSON * people, MOST_COMPONENTS)


def _gallery(data: Dataset, count: int | None) -> Gallery:
    people = int(np.count_nonzero(np.bincount(data.codes, data.row_weights)))
    fitted = pipeline(PLSDA, 1)._fit_components(data, count or usual_count(people))
    projection, moments = fitted.reduction.projection, fitted.moments
    if not len(projection) and people > 1:
        raise ValueError("the images are all alike; enrol different photographs")
    inverse = invert(
        moments.pooled(),
        moments.total_variance,
        moments.freedom,
        SHRINKAGE,
        "identity",
        with_determinant=False,
    ).precision
    K = len(projection)
    root = np.linalg.cholesky(
        inverse.solve(np.eye(K, moments.means.shape[2])[None, None])[0, 0, :, :K]
    )
    return Gallery(
        (projection.x.shift + projection.x.mean)[0, 0],
        (projection.rotations * projection.x.multiplier[0]).T @ root,
        _unit_rows(moments.means[0, :, :K] @ root),
    )


def _unit_rows(rows: Array) -> Array:
    return ratio(rows, np.sqrt(squares(rows))[:, None])


def _too_few_people(people: int) -> CalibrationWarning:
    return CalibrationWarning(
        f"{people} people are too few to calibrate the rejection of strangers, so every face is "
        f"given a name; enrol at least {FEWEST_PEOPLE_TO_CALIBRATE}, or ask for no rejection"
    )
