"""What `identify` does with images, and with people, that were left out of the enrolment."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..core.dataset import Dataset
from ..core.progress import Tick, ignore
from ..core.splits import DEFAULT_FOLDS, make_folds
from ..core.targets import by_first_appearance
from ..linalg.arrays import Array
from .descriptors import describe
from .duplicates import copies
from .folder import FaceFiles, Progress
from .recogniser import FaceRecognizer

# Each costs an enrolment, and leaves four fifths of the people in it.
_FOLDS_OF_PEOPLE = 5


@dataclass(frozen=True, eq=False)
class Answers:
    """For each image, from an enrolment that never saw it."""

    nearest: Array  # (n,) people; -1 where nobody could be enrolled
    rates: Array  # (n,) the least false_accept that gives the name; NaN where none can be judged

    def named(self, false_accept: float | None) -> Array:
        """Where strangers cannot be judged, `identify` can only name everybody."""
        refused = self.rates > (np.inf if false_accept is None else false_accept)
        return np.asarray(~refused & (self.nearest >= 0))


@dataclass(frozen=True, eq=False)
class Outcomes:
    """(n,) masks. Each image is one of the first three while its person is enrolled."""

    right: Array
    wrong: Array
    turned_away: Array
    strangers: Array  # it was also tried as a stranger's
    accepted: Array  # and was then given a name

    def counts(self) -> dict[str, tuple[int, int]]:
        """How many images had each outcome, and out of how many."""
        n = len(self.right)
        masks = {
            "named rightly": (self.right, n),
            "named wrongly": (self.wrong, n),
            "turned away": (self.turned_away, n),
            "strangers accepted": (self.accepted, int(self.strangers.sum())),
        }
        return {name: (int(mask.sum()), total) for name, (mask, total) in masks.items() if total}


@dataclass(frozen=True, eq=False)
class Evaluation:
    files: FaceFiles
    enrolled: Answers
    as_strangers: Answers

    def outcomes(self, false_accept: float | None) -> Outcomes:
        named, known = self.enrolled.named(false_accept), self.enrolled.nearest == self.files.target
        tried = ~np.isnan(self.as_strangers.rates)
        accepted = tried & self.as_strangers.named(false_accept)
        return Outcomes(named & known, named & ~known, ~named, tried, accepted)

    def trade_off(self, false_accepts: Sequence[float | None]) -> dict[str, list[float]]:
        """The share of images with each outcome, at each rate."""
        counts = [self.outcomes(rate).counts() for rate in false_accepts]
        return {name: [one[name][0] / one[name][1] for one in counts] for name in counts[0]}


@dataclass(frozen=True, eq=False)
class Trial:
    """Described images, and their folds. Copies of one photograph never straddle a split.

    Images and people are held out of separate enrolments. One enrolment for both would test each
    image among fewer people than the user has, which flatters the naming.
    """

    files: FaceFiles
    model: FaceRecognizer
    data: Dataset
    image_folds: Array  # (n,)
    people_folds: Array  # (n,)

    @classmethod
    def of(
        cls, files: FaceFiles, cv: Any, descriptor: Any, progress: Progress | None = None
    ) -> "Trial":
        if np.bincount(files.target).max() < 2:
            raise ValueError(
                "every person has one image, so none can be recognised once it is "
                "held out; add a second image of each"
            )
        model = FaceRecognizer(descriptor)
        data = model.dataset(files.read(progress), files.target)
        groups = by_first_appearance(copies(describe(files.read(progress))))
        data = replace(data, groups=groups)
        folds = make_folds(cv or max(2, min(DEFAULT_FOLDS, int(groups.max()) + 1)), data)
        return cls(files, model, data, folds.labels[0], files.target % _FOLDS_OF_PEOPLE)

    @property
    def folds(self) -> int:
        return int(self.image_folds.max()) + 1

    @property
    def enrolments(self) -> int:
        return self.folds + int(self.people_folds.max()) + 1

    @property
    def duplicates(self) -> list[list[str]]:
        groups = np.asarray(self.data.groups)
        repeated = np.flatnonzero(np.bincount(groups) > 1)
        return [self.files.filenames[groups == group].tolist() for group in repeated]

    def run(self, tick: Tick = ignore) -> Evaluation:
        return Evaluation(
            self.files,
            self._answers(self.image_folds, tick),
            self._answers(self.people_folds, tick),
        )

    def _answers(self, folds: Array, tick: Tick) -> Answers:
        data, groups = self.data, np.asarray(self.data.groups)
        nearest, rates = np.full(data.n, -1), np.full(data.n, np.nan)
        for fold in range(folds.max() + 1):
            held = folds == fold
            trains = ~np.isin(groups, groups[held])  # a copy may be filed under another name
            if len(np.unique(data.y[trains])) > 1:
                enrolment = self.model.learner().fit(data.reweighted(trains * 1.0))
                match = enrolment.match(data.X[held])
                nearest[held], rates[held] = match.scores.argmax(axis=1), match.rates
            tick(1)
        return Answers(nearest, rates)
