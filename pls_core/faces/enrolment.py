"""The recogniser's learner, and what it learns: a gallery, and the gates that strangers meet."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..core.dataset import Dataset
from ..core.learner import Fitted, HeldOut, Learner
from ..core.losses import Setting
from ..core.parameters import require_level
from ..core.progress import ProgressCallback, ignore_progress
from ..core.resampling_schemes import Folds
from ..core.workload import Workload
from ..linalg.arrays import Array, rows_by_label, sum_of_squares
from .descriptors import ImageLike
from .gallery import Gallery, enrolment_cells
from .packed_rows import PackedRows
from .strangers import MIN_PEOPLE, RejectionGates, fit_gates
from .views import VIEWS, measure_images

# A squared distance, over the squared length of the features, that only copies fall under.
_SAME_PHOTOGRAPH = 1e-3

CANNOT_REJECT = (
    f"strangers cannot be told from fewer than {MIN_PEOPLE} people with one image each; add a "
    "second image of someone, or images of strangers, or name everybody with false_accept=None"
)


class CalibrationWarning(UserWarning):
    """There are too few people or images to turn strangers away as asked."""


@dataclass(frozen=True, eq=False)
class Match:
    """How well each of m images matches the G enrolled people."""

    scores: Array  # (m, G); the nearest person has the highest
    rates_by_gate: Array  # (2, m) the least false_accept that passes on score, and on distance
    shows_face: Array  # (m,) False for a blank or noise

    @property
    def rates(self) -> Array:
        """The (m,) least false_accept that gives each name; NaN if none can be judged."""
        return np.asarray(self.rates_by_gate.max(axis=0))

    def refusals(self, rate: float | None) -> Array:
        """Return what refuses each image a name at this rate, as (m,) text; empty if nothing."""
        by_score, by_distance = self.rates_by_gate > (rate or np.inf) + 1e-12
        return np.select(
            [by_distance & ~self.shows_face, by_score & by_distance, by_score, by_distance],
            ["no face", "score and distance", "score", "distance"],
            "",
        )


class EnrolledPeople(Fitted):
    """What `FaceRecognizer` needs from its fitted state."""

    @property
    def can_reject(self) -> bool:
        """Whether strangers can be told from the enrolled people."""
        raise NotImplementedError

    @property
    def n_directions(self) -> int:
        """The number of components in the metric by which faces are compared."""
        raise NotImplementedError

    def score_threshold(self, fitted_rate: float | None) -> float | None:
        """Return the score to exceed at the fitted false-accept rate, or None if there is none."""
        raise NotImplementedError

    def expected_rates(self, rate: float) -> tuple[float | None, float | None]:
        """Return the shares of strangers named and of the enrolled turned away, where known."""
        return None, None

    def recognise(
        self, images: Iterable[ImageLike], false_accept: Any, fitted_rate: float | None
    ) -> tuple[Array, Array]:
        """Return the images' scores for each person, and what refuses each image a name.

        The results are (m, G), and (m,) text that is empty for a named image. `false_accept` is a
        rate, or "fitted" for `fitted_rate`, or None to name everybody.
        """
        raise NotImplementedError

    def require_editable(self) -> "Enrolment":
        """Return the enrolment with the rows that it was fitted to, or raise if none are kept."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Enrolment(EnrolledPeople):
    """A fitted gallery, the gates that reject strangers, and the rows that both were fitted to."""

    gallery: Gallery
    gates: RejectionGates | None
    # What it was made from, so that people can be added and removed.
    packed_rows: PackedRows
    people: Array
    packed_strangers: PackedRows

    def __post_init__(self) -> None:
        """Raise ValueError unless the gates have one limit on distance for each person."""
        if self.gates and len(self.gates.limits) != len(self.gallery.present):
            raise ValueError("its limits on distance are not one for each person")

    @property
    def rows(self) -> Array:
        """The measured rows of the enrolled images."""
        return self.packed_rows[:]

    @property
    def strangers(self) -> Array:
        """The measured rows of the known strangers."""
        return self.packed_strangers[:]

    def decision_values(self, rows: Array, n_components: int | None = None) -> Array:
        """Return the (m, G) score of each measured row for each person."""
        return self.gallery.compare(self.packed_rows.round_alike(rows))[0]

    def match(self, rows: Array) -> Match:
        """Return each row's scores, and the lowest false-accept rate at which it is named."""
        scores, distances = self.gallery.compare(self.packed_rows.round_alike(rows))
        nearest = np.arange(len(rows)), scores.argmax(axis=1)
        rates = np.full((2, len(rows)), np.nan)
        if self.gates:
            rates = self.gates.rates_by_gate(nearest[1], scores[nearest], distances[nearest])
        return Match(scores, rates, np.isfinite(distances[nearest]))

    @property
    def can_reject(self) -> bool:
        return self.gates is not None

    @property
    def n_directions(self) -> int:
        return len(self.gallery.spaces[0].damping)

    def score_threshold(self, fitted_rate: float | None) -> float | None:
        """Return the score to exceed at the fitted false-accept rate, or None if there is none."""
        return self.gates.threshold(fitted_rate) if self.gates and fitted_rate else None

    def expected_rates(self, rate: float) -> tuple[float | None, float | None]:
        return self.gates.expected_rates(rate) if self.gates else (None, None)

    def recognise(
        self, images: Iterable[ImageLike], false_accept: Any, fitted_rate: float | None
    ) -> tuple[Array, Array]:
        """Return the images' scores for each person, and the gates that refuse each image."""
        rate = fitted_rate if false_accept == "fitted" else false_accept
        if rate is not None:
            require_level("false_accept", rate)
            if self.gates is None:
                raise ValueError(CANNOT_REJECT)
        match = self.match(measure_images(images, self.gallery.descriptor))
        return match.scores, match.refusals(rate)

    def require_editable(self) -> "Enrolment":
        """Return this enrolment, which keeps the rows that it was fitted to."""
        return self


@dataclass(frozen=True, eq=False)
class EnrolmentLearner(Learner):
    """The learner that enrols people from measured rows. `strangers` are rows of other people."""

    descriptor: str
    max_components: int
    strangers: Array = field(default_factory=lambda: np.empty(0))
    fits_gates: bool = True

    def fit(self, data: Dataset, setting: Setting = Setting()) -> Enrolment:
        """Fit a gallery to the distinct rows of `data`, and the gates that reject strangers."""
        used = data.drop_unweighted_rows()
        # All is learned from the rows as they are kept, so that a later refit agrees with this one.
        packed = PackedRows.pack(np.asarray(used.X))
        order = self._order_distinct_rows(packed, used.y)
        packed, people = packed.take(order), used.y[order]
        known = PackedRows.pack(self.strangers.reshape(-1, used.X.shape[1]))
        if people[0] != people[-1] and packed.are_all_alike():
            raise ValueError("the images are all alike; enrol different photographs")

        def enrol(selection: Array | slice) -> Gallery:
            """Fit a gallery to the selected rows."""
            return Gallery.fit(
                self.descriptor,
                packed.take(selection),
                people[selection],
                data.task.n_outputs,
                self.max_components,
            )

        gallery = enrol(slice(None))
        gates = fit_gates(enrol, gallery, packed, people, known[:]) if self.fits_gates else None
        return Enrolment(gallery, gates, packed, people, known)

    def predict_held_out(
        self,
        data: Dataset,
        folds: Folds,
        settings: Sequence[Setting],
        progress: ProgressCallback = ignore_progress,
    ) -> HeldOut:
        """Return cross-validated scores, without fitting the gates, which do not affect them."""
        return Learner.predict_held_out(
            replace(self, fits_gates=False), data, folds, settings, progress
        )

    def workload(self, data: Dataset, n_fits: int, n_partitions: int) -> Workload:
        return Workload(n_fits, enrolment_cells(data.n))

    def _order_distinct_rows(self, rows: PackedRows, people: Array) -> Array:
        """Return the indices of the rows without duplicates, grouped by person.

        Rows and people are ordered by content, so that names and file order cannot matter.
        """
        features, kept = VIEWS[self.descriptor][0].unwarped_features(rows).astype(float), []
        # A fixed, irregular projection gives each row a sort key that depends on content alone.
        keys = features @ np.sin(np.arange(features.shape[1]) ** 2)
        for person_rows in rows_by_label(people).values():
            person_rows = person_rows[np.argsort(keys[person_rows], kind="stable")]
            lengths = sum_of_squares(features[person_rows])
            distances = (
                lengths[:, None] + lengths - 2 * features[person_rows] @ features[person_rows].T
            )
            repeats_earlier = np.tril(distances <= _SAME_PHOTOGRAPH * lengths, -1).any(axis=1)
            kept.append(person_rows[~repeats_earlier])
        return np.concatenate(sorted(kept, key=lambda person_rows: keys[person_rows].mean()))
