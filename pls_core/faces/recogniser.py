"""A face recogniser that knows a stranger."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from ..core.dataset import Dataset
from ..core.errors import warn
from ..core.learner import Learner
from ..core.parameters import (
    is_auto,
    is_count,
    require,
    require_choice,
    require_count,
    require_level,
)
from ..core.tasks import Classification
from ..linalg.arrays import Array
from ..models import attributes
from ..models.model import Model
from ..models.roles import accuracy
from .descriptors import DESCRIPTORS, ImageLike, describe
from .gallery import Enrolling, Enrolment, Galleries, too_few_people

if TYPE_CHECKING:
    from typing_extensions import Self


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
        The nearest person if `score` is above the threshold; otherwise None, for a stranger.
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

    Images are grey or colour arrays, or paths, of any sizes. Each is described, reduced by
    `PLSDA`, and compared with each person by a cosine, u'v / (‖u‖ ‖v‖), in the discriminant's
    own metric.

    Arguments
    ---------
    descriptor
        "gradients", or "pixels" for raw grey levels.
    false_accept
        The share of strangers' images that `identify` may give a name. None names everybody.
    n_components
        None for three a person, up to 200; a number; or "auto" to cross-validate.

    Attributes
    ----------
    classes_
        (G,) the people's names, sorted.
    threshold_
        The cosine that `identify` must pass to give a name, or None if it names everybody.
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

    def fit(self, images: Iterable[ImageLike], names: Any) -> "Self":  # type: ignore[override]
        """Enrol these people, from one image each or more."""
        return super().fit(images, names)

    def identify(self, images: Iterable[ImageLike], runners_up: int = 3) -> list[Identification]:
        """For each image its person, or None for a stranger, and the next nearest people."""
        require_count("runners_up", runners_up, least=0)
        state, names = self._state, self.classes_.tolist()
        if state.rejects and state.threshold is None:
            warn(too_few_people(len(names)))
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
        return np.where(np.ptp(features, axis=1, keepdims=True) > 0, state.values(features), -1.0)

    @property
    def threshold_(self) -> float | None:
        """The score that `identify` must pass to give a name, if there is one."""
        return self._state.threshold

    @property
    def n_components_(self) -> int:
        return int(self._state.gallery.people.shape[1])

    @property
    def _state(self) -> Enrolment:
        assert isinstance(self.snapshot.fitted, Enrolment)
        return self.snapshot.fitted

    def learner(self) -> Learner:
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
        return Enrolling(Galleries(count), self.descriptor, self.false_accept)

    def dataset(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Dataset:
        features = describe(X, self.descriptor)
        if y is None or len(y) != len(features):
            raise ValueError(
                f"there are {len(features)} images but {0 if y is None else len(y)} "
                "names; give one name for each image"
            )
        if len(set(np.asarray(y).ravel().tolist())) < 2:
            raise ValueError("all the images are of one person; enrol at least two")
        return super().dataset(features, y, sample_weight, groups)
