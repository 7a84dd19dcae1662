"""The recogniser's learner, and what it learns: a gallery, and the gates that strangers meet."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..core.dataset import Dataset
from ..core.learner import Fitted, HeldOut, Learner
from ..core.losses import Entry
from ..core.plans import Folds
from ..core.progress import Tick, ignore
from ..linalg.arrays import Array, rows_by_label, squares
from .gallery import Gallery
from .strangers import Gates, calibrate
from .views import VIEWS

# A squared distance, over the squared length of the features, that only copies fall under.
_SAME_PHOTOGRAPH = 1e-3


class CalibrationWarning(UserWarning):
    """There are too few people or images to turn strangers away as asked."""


@dataclass(frozen=True, eq=False)
class Match:
    scores: Array  # (m, G); the nearest person has the highest
    rates: Array  # (m,) the least false_accept that gives that name; NaN if none can be judged


@dataclass(frozen=True, eq=False)
class Enrolment(Fitted):
    gallery: Gallery
    gates: Gates | None
    # What it was made from, so that people can be added and removed.
    rows: Array
    people: Array
    strangers: Array

    def __post_init__(self) -> None:
        if self.gates and len(self.gates.limits) != len(self.gallery.present):
            raise ValueError("its limits on distance are not one for each person")

    def values(self, rows: Array, n_components: int | None = None) -> Array:
        return self.gallery.nearness(rows)[0]

    def match(self, rows: Array) -> Match:
        scores, distances = self.gallery.nearness(rows)
        nearest = np.arange(len(rows)), scores.argmax(axis=1)
        if self.gates is None:
            return Match(scores, np.full(len(rows), np.nan))
        return Match(scores, self.gates.rates(nearest[1], scores[nearest], distances[nearest]))


@dataclass(frozen=True, eq=False)
class Enrolling(Learner):
    descriptor: str
    most: int  # components
    strangers: Array = field(default_factory=lambda: np.empty(0))
    calibrates: bool = True

    def fit(self, data: Dataset, entry: Entry = Entry()) -> Enrolment:
        used = data.weighted_rows()
        order = self._distinct_in_order(used.X, used.y)
        rows, people = np.asarray(used.X[order], np.float32), used.y[order]
        if people[0] != people[-1] and not np.ptp(rows, axis=0).any():
            raise ValueError("the images are all alike; enrol different photographs")

        def enrol(some: Array | slice) -> Gallery:
            return Gallery.of(
                self.descriptor, rows[some], people[some], data.task.outputs, self.most
            )

        gallery, strangers = enrol(slice(None)), self.strangers.reshape(-1, rows.shape[1])
        gates = calibrate(enrol, gallery, rows, people, strangers) if self.calibrates else None
        return Enrolment(gallery, gates, rows, people, strangers)

    def held_out(
        self, data: Dataset, folds: Folds, entries: Sequence[Entry], tick: Tick = ignore
    ) -> HeldOut:
        return Learner.held_out(replace(self, calibrates=False), data, folds, entries, tick)

    def _distinct_in_order(self, rows: Array, people: Array) -> Array:
        """One row for each photograph, ordered by content: names and file order cannot matter."""
        features, kept = VIEWS[self.descriptor][0].features(rows)[:, 0].astype(float), []
        keys = features @ np.sin(np.arange(features.shape[1]) ** 2)
        for own in rows_by_label(people).values():
            own = own[np.argsort(keys[own], kind="stable")]
            lengths = squares(features[own])
            apart = lengths[:, None] + lengths - 2 * features[own] @ features[own].T
            kept.append(own[~np.tril(apart <= _SAME_PHOTOGRAPH * lengths, -1).any(axis=1)])
        return np.concatenate(sorted(kept, key=lambda own: keys[own].mean()))
