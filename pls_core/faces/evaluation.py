"""How well the recogniser does on a folder of faces."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..core.dataset import Dataset
from ..core.plans import Folds
from ..core.progress import Tick, ignore
from ..core.splits import make_folds
from ..core.targets import by_first_appearance
from ..linalg.arrays import Array
from ..models.lda import LDA
from ..validation.cross_validation import held_out
from .descriptors import describe
from .duplicates import copies
from .folder import FaceFiles, Progress
from .gallery import SHRINKAGE
from .recogniser import FaceRecognizer


@dataclass(frozen=True, eq=False)
class Trial:
    """Described images and their folds. Copies of one photograph share a fold."""

    files: FaceFiles
    data: Dataset
    folds: Folds

    @classmethod
    def of(
        cls, files: FaceFiles, cv: Any, descriptor: Any, progress: Progress | None = None
    ) -> "Trial":
        data = FaceRecognizer(descriptor).dataset(files.read(progress), files.target)
        if np.bincount(files.target).max() < 2:
            raise ValueError(
                "every person has one image, so none can be recognised once it is "
                "held out; add a second image of each"
            )
        gradients = data.X if descriptor == "gradients" else describe(files.read(progress))
        data = replace(data, groups=by_first_appearance(copies(gradients)))
        return cls(files, data, make_folds(cv, data))

    @property
    def duplicates(self) -> list[list[str]]:
        groups = np.asarray(self.data.groups)
        repeated = np.flatnonzero(np.bincount(groups) > 1)
        return [self.files.filenames[groups == group].tolist() for group in repeated]

    def predict(self, model: Any, tick: Tick = ignore) -> Array:
        """(E, n) the person that each held-out image is taken for."""
        held = held_out(model.learner(), self.data, self.folds, tick)
        return np.asarray(held.values.argmax(axis=2))


def pipeline(kind: Any, n_components: int) -> Any:
    """The recogniser's settings for `PLSDA`, or for `PCADA` to compare with."""
    return kind(n_components, classifier=LDA(SHRINKAGE, "identity", "equal"), scale=False)
