"""Evaluation of the recogniser, on held-out images and people or on other photographs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from os.path import realpath
from typing import Any

import numpy as np

from ..core.dataset import Dataset
from ..core.progress import ProgressCallback, ignore_progress
from ..core.splits import DEFAULT_FOLDS, make_folds
from ..core.targets import number_by_first_appearance
from ..linalg import memory, threads
from ..linalg.arrays import Array, sum_of_squares
from .descriptors import describe
from .enrolment import Enrolment
from .folder import FaceFiles, ReadProgress
from .gallery import enrolment_cells
from .recogniser import FaceRecognizer
from .views import measure_images

# Each fold costs an enrolment, and leaves four fifths of the people in it.
_FOLDS_OF_PEOPLE = 5


@dataclass(frozen=True, eq=False)
class HeldOutMatches:
    """Each image's nearest person, in an enrolment that never saw the image."""

    files: FaceFiles  # the n images; their names begin with those of the enrolled
    nearest: Array  # (n,) people; -1 where nobody could be enrolled
    rates: Array  # (n,) the least false_accept that gives the name; NaN where none can be judged

    def is_named(self, false_accept: float | None) -> Array:
        """Return an (n,) mask of the images that are given a name at this false-accept rate.

        Where strangers cannot be judged, every image is named.
        """
        refused = self.rates > (np.inf if false_accept is None else false_accept)
        return np.asarray(~refused & (self.nearest >= 0))


@dataclass(frozen=True, eq=False)
class Outcomes:
    """What became of each image at one false-accept rate, as masks.

    An enrolled person's image is exactly one of `right`, `wrong` and `turned_away`. The other two
    masks are over the strangers' images.
    """

    right: Array
    wrong: Array
    turned_away: Array
    strangers: Array  # it could be judged
    accepted: Array  # and was then given a name

    def counts(self) -> dict[str, tuple[int, int]]:
        """Return, for each outcome, how many images had it and out of how many."""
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
    """The held-out matches of every image, from which the outcomes at any rate follow."""

    files: FaceFiles  # the images that were enrolled
    enrolled: HeldOutMatches  # of images that were not enrolled, while their person was
    as_strangers: HeldOutMatches  # of images whose person was not enrolled

    def outcomes(self, false_accept: float | None) -> Outcomes:
        """Return which images are named rightly, named wrongly or turned away at this rate.

        The result also says which strangers' images were accepted.
        """
        named, is_right_person = (
            self.enrolled.is_named(false_accept),
            self.enrolled.nearest == self.enrolled.files.target,
        )
        tried = ~np.isnan(self.as_strangers.rates)
        accepted = tried & self.as_strangers.is_named(false_accept)
        return Outcomes(named & is_right_person, named & ~is_right_person, ~named, tried, accepted)

    def trade_off(self, false_accepts: Sequence[float | None]) -> dict[str, list[float]]:
        """Return the share of images with each outcome, at each false-accept rate."""
        counts = [self.outcomes(rate).counts() for rate in false_accepts]
        return {name: [one[name][0] / one[name][1] for one in counts] for name in counts[0]}


@dataclass(frozen=True, eq=False)
class Probes:
    """Measured images to identify, each with the fold that is left out of its enrolment."""

    files: FaceFiles
    rows: Array
    folds: Array  # (n,); -1 where nothing is left out

    def select(self, mask: Array) -> "Probes":
        """Return the probes in an (n,) mask."""
        return Probes(_select_files(self.files, mask), self.rows[mask], self.folds[mask])


@dataclass(frozen=True, eq=False)
class Trial:
    """An evaluation that is ready to run: measured images to enrol, their folds, and the probes.

    Copies of one photograph never straddle a split.

    Images and people are held out of separate enrolments. One enrolment for both would test each
    image among fewer people than the user has, which flatters the naming.
    """

    files: FaceFiles
    model: FaceRecognizer
    data: Dataset
    image_folds: Array  # (n,); all 0 if there are test images, for which nothing is left out
    people_folds: Array  # (n,)
    enrolled: Probes
    strangers: Probes
    copies: list[str]  # test or strangers' images that were dropped, as copies of enrolled ones

    @classmethod
    def from_files(
        cls,
        files: FaceFiles,
        cv: Any,
        descriptor: Any,
        progress: ReadProgress | None = None,
        test: FaceFiles | None = None,
        strangers: Sequence[str] = (),
    ) -> "Trial":
        """Read and measure the images, and assign both images and people to folds.

        The images in `test` are identified in place of held-out ones; anyone there who is not in
        `files` is a stranger. The images at `strangers` take the place of held-out people.
        """
        if test is None and np.bincount(files.target).max() < 2:
            raise ValueError(
                "every person has one image, so none can be recognised once it is "
                "held out; add a second image of each, or pass --test"
            )
        model, n, n_people = FaceRecognizer(descriptor), len(files.target), len(files.target_names)
        every = _join_files(files, test, strangers)
        data = model.dataset(files.read(progress), files.target)
        originals = group_duplicates(describe(every.read(progress)))
        groups = number_by_first_appearance(originals[:n])
        data, people_folds = replace(data, groups=groups), files.target % _FOLDS_OF_PEOPLE
        others = _select_files(every, originals >= n)
        copies = every.filenames[n:][originals[n:] < n].tolist()
        is_enrolled = others.target < n_people
        if test is not None and not is_enrolled.any():
            raise ValueError(
                "--test has no new photograph of anyone in DIR; give it other photographs of the "
                "same people, under the same names"
            )
        if strangers and set(strangers) <= set(copies):
            raise ValueError("every image in --strangers is a copy of one in DIR; give others")

        rows = measure_images(others.read(progress), descriptor) if len(is_enrolled) else data.X[:0]
        probes = Probes(others, rows, np.full(len(rows), -1))
        if test is None:
            n_folds = cv or max(2, min(DEFAULT_FOLDS, int(groups.max()) + 1))
            image_folds = make_folds(n_folds, data).labels[0]
            enrolled = Probes(files, data.X, image_folds)
        else:
            image_folds, enrolled = np.zeros(n, int), probes.select(is_enrolled)
        if strangers:
            unknown = probes.select(~is_enrolled)
        elif test is None:
            unknown = Probes(files, data.X, people_folds)
        else:
            folds = np.where(is_enrolled, others.target % _FOLDS_OF_PEOPLE, -1)
            unknown = replace(probes, folds=folds)
        return cls(files, model, data, image_folds, people_folds, enrolled, unknown, copies)

    @property
    def n_folds(self) -> int:
        """The number of folds of images: 0 if there are test images."""
        return int(self.enrolled.folds.max()) + 1

    @property
    def n_enrolments(self) -> int:
        """The number of enrolments that `run` fits: one for each fold of either set of probes."""
        return len(np.unique(self.enrolled.folds)) + len(np.unique(self.strangers.folds))

    @property
    def duplicates(self) -> list[list[str]]:
        """The file names in each set of copies of one photograph."""
        groups = np.asarray(self.data.groups)
        repeated = np.flatnonzero(np.bincount(groups) > 1)
        return [self.files.filenames[groups == group].tolist() for group in repeated]

    def run(self, progress: ProgressCallback = ignore_progress) -> Evaluation:
        """Identify the enrolled people's probes, and then the strangers'."""
        return Evaluation(
            self.files,
            self._match_held_out(self.enrolled, self.image_folds, progress),
            self._match_held_out(self.strangers, self.people_folds, progress),
        )

    def _match_held_out(
        self, probes: Probes, folds: Array, progress: ProgressCallback
    ) -> HeldOutMatches:
        """Match each fold of probes against an enrolment of the images in the other `folds`."""
        nearest, rates = np.full(len(probes.rows), -1), np.full(len(probes.rows), np.nan)

        def match_fold(fold: int) -> None:
            """Store the nearest person and the rate of each of this fold's probes."""
            if enrolment := self._enrol_without(folds == fold):
                tried = probes.folds == fold
                match = enrolment.match(probes.rows[tried])
                nearest[tried], rates[tried] = match.scores.argmax(axis=1), match.rates
            progress(1)

        n_threads = memory.max_threads(enrolment_cells(self.data.n))
        threads.run(match_fold, np.unique(probes.folds), n_threads)
        return HeldOutMatches(probes.files, nearest, rates)

    def _enrol_without(self, held_out: Array) -> Enrolment | None:
        """Enrol all but the masked images and their copies; None if under two people are left."""
        groups = np.asarray(self.data.groups)
        is_training = ~np.isin(groups, groups[held_out])  # a copy may be filed under another name
        if len(np.unique(self.data.y[is_training])) < 2:
            return None
        return self.model.learner().fit(self.data.with_weights(is_training * 1.0))


def _select_files(files: FaceFiles, mask: Array) -> FaceFiles:
    """Return the masked files, with all the names."""
    return replace(files, target=files.target[mask], filenames=files.filenames[mask])


def _join_files(files: FaceFiles, test: FaceFiles | None, strangers: Sequence[str]) -> FaceFiles:
    """Return the enrolled, test and strangers' files in one list, with test people matched by name.

    The enrolled keep their numbers. All the strangers share the last one. A test file that is
    among the strangers is listed only as a stranger's.
    """
    numbers = {name: number for number, name in enumerate(files.target_names.tolist())}
    target, paths = files.target.tolist(), files.filenames.tolist()
    if test is not None:
        strangers_files = set(map(realpath, strangers))
        for path, name in zip(test.filenames.tolist(), test.target_names[test.target].tolist()):
            if realpath(path) not in strangers_files:
                target.append(numbers.setdefault(name, len(numbers)))
                paths.append(path)
    return FaceFiles(
        np.array(target + [len(numbers)] * len(strangers)),
        np.array([*numbers, "a stranger"]),
        np.array([*paths, *strangers]),
    )


# Squared distance between gradient descriptors: half that of the closest two ORL photographs.
# Saving one of them again as a JPEG, or at another size, moves it less than this.
SAME_PHOTOGRAPH = 0.005


def group_duplicates(features: Array) -> Array:
    """Return an (n,) group number for each image, shared by all copies of one photograph.

    Copies on both sides of a split would flatter a cross-validated error.
    """
    n, squared_lengths = len(features), sum_of_squares(features)
    earliest = np.empty(n, np.intp)
    for part in memory.batch_slices(n, 3 * n):
        distances = squared_lengths[part, None] + squared_lengths - 2 * features[part] @ features.T
        earliest[part] = (distances < SAME_PHOTOGRAPH).argmax(axis=1)
    while (earliest[earliest] != earliest).any():  # a copy of a copy
        earliest = earliest[earliest]
    return earliest
