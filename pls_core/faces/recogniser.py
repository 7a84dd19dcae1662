"""A face recogniser that knows a stranger."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from ..core import arguments
from ..core.dataset import Dataset, Schema
from ..core.errors import warn
from ..core.names import quoted
from ..core.parameters import (
    is_count,
    require,
    require_choice,
    require_count,
    require_level,
)
from ..core.targets import as_labels
from ..core.tasks import Classification
from ..linalg.arrays import Array
from ..models import attributes
from ..models.model import Model, Snapshot
from ..models.roles import accuracy
from .descriptors import ImageLike, describe
from .enrolment import CalibrationWarning, Enrolling, Enrolment
from .gallery import MOST_COMPONENTS
from .strangers import FEWEST_PEOPLE
from .version1 import Cosines
from .views import VIEWS, survey

if TYPE_CHECKING:
    from typing_extensions import Self


_CANNOT_REJECT = (
    f"strangers cannot be told from fewer than {FEWEST_PEOPLE} people with one image each; add a "
    "second image of someone, or images of strangers, or name everybody with false_accept=None"
)


@dataclass(frozen=True)
class Candidate:
    name: Any
    score: float


@dataclass(frozen=True)
class Identification:
    """What `FaceRecognizer.identify` finds in one image.

    Fields
    ------
    name
        The nearest person if the image is near enough to them; otherwise None, for a stranger.
    score
        The cosine to the nearest person, from -1 to 1.
    runners_up
        The next nearest, each with a `name` and a `score`. A stranger's begin with the nearest.

    Example
    -------
    >>> from pls_core.faces import FaceRecognizer, make_faces
    >>> faces = make_faces(n_people=3, n_images=4, size=(32, 32))
    >>> model = FaceRecognizer(false_accept=None).fit(faces.images[1:], faces.target[1:])
    >>> (found,) = model.identify(faces.images[:1], runners_up=1)
    >>> bool(found.name == faces.target[0]), found.score > found.runners_up[0].score
    (True, True)
    """

    name: Any
    score: float
    runners_up: tuple[Candidate, ...]


@dataclass(eq=False, repr=False)
class FaceRecognizer(Model):
    """Names cropped, roughly frontal faces. It is not an access control.

    Images are arrays, paths or Pillow images, of any sizes. Each is described in two views, one
    for pose and one for harsh light, and compared with each person by a cosine, u'v / (‖u‖ ‖v‖),
    in the metric of a shrunk LDA.

    Arguments
    ---------
    descriptor
        "gradients", or "pixels" for raw grey levels.
    false_accept
        The share of strangers' images that `identify` may give a name. None names everybody.
    n_components
        How many of the ways in which a person's images vary are damped. None and "auto" mean 100.

    Attributes
    ----------
    classes_
        (G,) the people's names, sorted.
    threshold_
        The score that `identify` must pass, beside its gate on distance. None if there is none.
    can_reject_
        Whether strangers can be told from the enrolled.
    n_components_, n_features_in_
        The number of components, and the length of a descriptor. Images have no column names,
        so there is no `feature_names_in_`.

    Example
    -------
    >>> from pls_core.faces import FaceRecognizer, make_faces
    >>> faces = make_faces(n_people=3, n_images=4, size=(32, 32))
    >>> model = FaceRecognizer(false_accept=None).fit(faces.images[1:], faces.target[1:])
    >>> bool(model.predict(faces.images[:1])[0] == faces.target[0])
    True
    """

    task = Classification
    classes_ = attributes.classes
    score = accuracy

    descriptor: Literal["gradients", "pixels"] = "gradients"
    false_accept: float | None = 0.05
    n_components: int | Literal["auto"] | None = None

    def fit(  # type: ignore[override]
        self, images: Iterable[ImageLike], names: Any, strangers: Iterable[ImageLike] | None = None
    ) -> "Self":
        """Enrol these people, from one image each or more. `strangers` are images of others."""
        settings = arguments.unfitted(self)
        settings.learner()  # before any image is read
        data = self.dataset(images, names)
        return self._enrol(
            settings, data, data.X[:0] if strangers is None else survey(strangers, self.descriptor)
        )

    def add(self, images: Iterable[ImageLike], names: Any) -> "Self":
        """Enrol more people, or more images of some, as if they had been given to `fit`."""
        old = self._changeable()
        rows = survey(images, old.gallery.descriptor)
        _require_a_name_each(rows, names)
        labels = [*self.classes_[old.people].tolist(), *as_labels(names, len(rows)).tolist()]
        return self._enrol_again(np.vstack([old.rows, rows]), labels)

    def remove(self, names: Any) -> "Self":
        """Forget these people, and all that was learned from their images."""
        old, gone = self._changeable(), np.atleast_1d(np.asarray(names, dtype=object)).tolist()
        if unknown := [name for name in gone if name not in self.classes_.tolist()]:
            enrolled = quoted(self.classes_.tolist())
            raise ValueError(f"{quoted(unknown)} is not enrolled; choose from {enrolled}")
        labels = self.classes_[old.people]
        kept = np.array([name not in gone for name in labels.tolist()])
        if len(set(labels[kept].tolist())) < 2:
            raise ValueError("fewer than two people would be left; add someone first")
        return self._enrol_again(old.rows[kept], labels[kept])

    def identify(
        self,
        images: Iterable[ImageLike],
        runners_up: int = 3,
        false_accept: float | Literal["fitted"] | None = "fitted",
    ) -> list[Identification]:
        """For each image its person, or None for a stranger, and the next nearest people."""
        require_count("runners_up", runners_up, least=0)
        names, found = self.classes_.tolist(), []
        for scores, known in zip(*self._judged(images, false_accept)):
            nearest = np.argsort(-scores, kind="stable")[: runners_up + 1]
            ranked = [Candidate(names[person], float(scores[person])) for person in nearest]
            name, others = (ranked[0].name, ranked[1:]) if known else (None, ranked[:runners_up])
            found.append(Identification(name, ranked[0].score, tuple(others)))
        return found

    def predict(self, images: Iterable[ImageLike]) -> Array:
        """The nearest person to each image, stranger or not."""
        return np.asarray(self.classes_[self.decision_function(images).argmax(axis=1)])

    def decision_function(self, images: Iterable[ImageLike]) -> Array:
        """(m, G) the score of each image for each of `classes_`."""
        return self._judged(images, None)[0]

    @property
    def threshold_(self) -> float | None:
        state, rate = self._state, self._rate
        if isinstance(state, Cosines):
            return state.threshold
        return state.gates.threshold(rate) if state.gates and rate else None

    @property
    def can_reject_(self) -> bool:
        state = self._state
        return (state.threshold if isinstance(state, Cosines) else state.gates) is not None

    @property
    def n_components_(self) -> int:
        state = self._state
        return len(
            state.people.T if isinstance(state, Cosines) else state.gallery.spaces[0].damping
        )

    def learner(self) -> Enrolling:
        require_choice("descriptor", self.descriptor, VIEWS)
        if self.false_accept is not None:
            require_level("false_accept", self.false_accept)
        count = MOST_COMPONENTS if self.n_components in (None, "auto") else self.n_components
        require(is_count(count), "n_components", count, 'None, "auto" or a whole number')
        return Enrolling(self.descriptor, int(count or 0))

    def dataset(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Dataset:
        rows = survey(X, self.descriptor)
        _require_a_name_each(rows, y)
        if len(set(np.asarray(y).ravel().tolist())) < 2:
            raise ValueError("all the images are of one person; enrol at least two")
        return super().dataset(rows, y, sample_weight, groups)

    @property
    def _state(self) -> Enrolment | Cosines:
        assert isinstance(self.snapshot.fitted, (Enrolment, Cosines))
        return self.snapshot.fitted

    @property
    def _rate(self) -> float | None:
        rate: float | None = self.snapshot.settings.get_params()["false_accept"]
        return rate

    def _changeable(self) -> Enrolment:
        if isinstance(self._state, Cosines):
            raise ValueError(
                "this model was saved by pls_core 0.1 and keeps too little to be changed; "
                "enrol everybody once more"
            )
        return self._state

    def _enrol_again(self, rows: Array, labels: Any) -> "Self":
        settings = self.snapshot.settings
        assert isinstance(settings, FaceRecognizer)
        return self._enrol(
            settings, Dataset.of(self.task, rows, labels), self._changeable().strangers
        )

    def _enrol(self, settings: "FaceRecognizer", data: Dataset, strangers: Array) -> "Self":
        learner, rate = settings.learner(), settings.false_accept
        state = replace(learner, strangers=strangers).fit(data)
        if rate and state.gates is None:
            warn(CalibrationWarning(_CANNOT_REJECT))
        elif rate and state.gates and 0 < (tried := len(state.gates.scores)) < 1 / rate - 1 - 1e-9:
            fault = f"{tried} images are too few for false_accept={rate:g}"
            warn(
                CalibrationWarning(
                    f"{fault}; expect about {1 / (tried + 1):.2g}, or enrol more images"
                )
            )
        return self.restore(Snapshot(settings, learner, Schema(data.columns, data.task), state))

    def _judged(self, images: Iterable[ImageLike], false_accept: Any) -> tuple[Array, Array]:
        """Scores (m, G), and whether each image is given its name."""
        state, rate = self._state, self._rate if false_accept == "fitted" else false_accept
        if isinstance(state, Cosines):
            scores = state.values(describe(images, state.descriptor))
            if false_accept not in ("fitted", None, self._rate):
                raise ValueError(
                    "a model saved by pls_core 0.1 has one rate; enrol again for others"
                )
            if false_accept and state.rejects and state.threshold is None:
                warn(
                    CalibrationWarning("this model has too few people to reject; enrol them again")
                )
            bar = -np.inf if state.threshold is None or not false_accept else state.threshold
            return scores, scores.max(axis=1) > bar
        if rate is not None:
            require_level("false_accept", rate)
            if state.gates is None:
                raise ValueError(_CANNOT_REJECT)
        match = state.match(survey(images, state.gallery.descriptor))
        known = match.rates <= rate + 1e-12 if rate else np.ones(len(match.rates), bool)
        return match.scores, known


def _require_a_name_each(rows: Array, names: Any) -> None:
    if (count := 0 if names is None else len(names)) != len(rows):
        raise ValueError(
            f"there are {len(rows)} images but {count} names; give one name for each image"
        )
