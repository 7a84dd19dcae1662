"""How well the recogniser does on a folder of faces."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..estimator.dataset import Dataset, by_first_appearance
from ..linalg.arrays import Array
from ..validation.cross_validation import held_out
from ..validation.folds import Folds
from ..validation.protocol import Tick, ignore
from ..validation.splits import make_folds
from .descriptors import describe
from .duplicates import copies
from .folder import FaceFiles, Progress
from .recogniser import FaceRecognizer


@dataclass(frozen=True, eq=False)
class Trial:
    """Described images and their folds. Copies of one photograph share a fold."""

    files: FaceFiles
    data: Dataset
    folds: Folds

    @classmethod
    def of(
        cls, files: FaceFiles, cv: Any, descriptor: str, progress: Progress | None = None
    ) -> "Trial":
        data = FaceRecognizer(descriptor)._dataset(files.read(progress), files.target)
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
        return [
            self.files.filenames[groups == group].tolist()
            for group in np.flatnonzero(np.bincount(groups) > 1)
        ]

    def predict(self, model: Any, tick: Tick = ignore) -> Array:
        """(C, n) the person that each held-out image is taken for."""
        return np.asarray(held_out(model, self.data, self.folds, tick).values.argmax(axis=2))
