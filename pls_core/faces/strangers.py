"""Telling strangers from the enrolled. An image is given a name only if it passes two gates.

Its score must beat those of strangers: known ones, or else whole people held out of the gallery.
But a cosine about the gallery's mean flatters anyone who is unlike the gallery. So it must also be
near the person: about as near as their own held-out images are, or nearer than other people's.
Where there are too few scores to set a threshold, distance does the work alone: the image must be
nearer, by a margin, than the enrolled people are to one another.

The gate on scores is the usual threshold of open-set identification, at a quantile of impostors'
scores. The gate on distance is our own, for the reason above.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..linalg import memory, threads
from ..linalg.arrays import Array, ranks_within_groups, safe_divide
from .gallery import Gallery, enrolment_cells
from .packed_rows import MeasuredRows

MIN_PEOPLE = 5  # needed for the scores of people held out to stand for those of strangers
REFERENCE_RATE = 0.05  # the false-accept rate for which the limits on distance are set
_FOLDS_OF_PEOPLE, _FOLDS_OF_IMAGES = 4, 5
_MAX_PEOPLE_LEFT_OUT_SINGLY, _MAX_STRANGER_IMAGES = 10, 1000
_OWN_SHARE = 0.8  # the weight of a person's own spread, against everybody's
# A limit on distance, as a multiple of that spread: beside a gate on scores, for someone isolated,
# and at most where there is no such gate.
_SLACK, _SLACK_ISOLATED, _MAX_SLACK = 1.38, 1.24, 2.5
# Isolation begins, and is complete, at these excesses of log distance from the other people.
_ISOLATION = 0.15, 0.35
# Alone, a limit lies this far below strangers' median log distance, over the root of the number of
# people: the fewer they are, the more they may differ from one another by chance.
_MARGIN = 0.62
# The share of strangers within a distance grows as about this power of it.
_DISTANCE_POWER = 8


@dataclass(frozen=True, eq=False)
class RejectionGates:
    """The two tests that an image must pass to be named: one on its score, one on its distance."""

    scores: Array  # strangers' best scores, sorted; empty if there are too few people
    limits: Array  # (G,) the greatest distance accepted for each person, at REFERENCE_RATE
    crowding: float  # the gallery's size, over that of the galleries that gave those scores
    # The lowest false-accept rates that name the enrolled people's held-out images. It is empty if
    # nobody has two images, and None in an older file.
    own_rates: Array | None = None

    def rates_by_gate(self, people: Array, scores: Array, distances: Array) -> Array:
        """Return the lowest false-accept rates at which each image passes each gate, as (2, m).

        All three arguments are (m,): each image's nearest person, and its score and distance to
        them. The gate on scores comes first.
        """
        above = len(self.scores) - np.searchsorted(self.scores, scores)
        by_score = self.crowding * (above + (above > 0)) / (len(self.scores) + 1)
        by_distance = (
            REFERENCE_RATE * safe_divide(distances, self.limits[people], np.inf) ** _DISTANCE_POWER
        )
        return np.asarray(np.minimum([by_score, by_distance], 1))

    def expected_rates(self, rate: float) -> tuple[float | None, float | None]:
        """Return the shares of strangers named, and of the enrolled turned away, at this rate.

        The first is the rate that the gates aim at. Counting the held-out people who pass would
        flatter them, since those people set the gates.
        """
        if self.own_rates is None:
            return None, None
        turned_away = float(np.mean(self.own_rates > rate)) if len(self.own_rates) else None
        return rate, turned_away

    def threshold(self, rate: float) -> float | None:
        """Return the score to exceed at this false-accept rate; None without strangers' scores."""
        accepted = int((len(self.scores) + 1) * rate / self.crowding + 1e-9)
        return float(self.scores[-max(accepted, 1)]) if len(self.scores) else None


def fit_gates(
    enrol: Callable[[Array], Gallery],
    gallery: Gallery,
    rows: MeasuredRows,
    people: Array,
    strangers: Array,
) -> RejectionGates | None:
    """Fit the thresholds that reject strangers, or return None if there are too few images.

    `gallery` holds all the `rows`, and `enrol(mask)` fits one to some of them. The rows come
    person by person, in a fixed order. `strangers` are the rows of any known strangers.
    """
    # 1. Strangers' best matches: the known ones, and if they are few, people held out in turn.
    n_people, crowding = len(np.unique(people)), 1.0
    scores, distances = _best_matches(*gallery.compare(strangers))
    if n_people > 1 and len(strangers) + 1 < 1 / REFERENCE_RATE:
        more_scores, more_distances, n_folds = _hold_out_people(enrol, rows, people)
        distances = np.append(distances, more_distances)
        if n_people >= MIN_PEOPLE:  # a cosine about the mean of fewer says little of the whole
            scores, crowding = np.append(scores, more_scores), n_folds / (n_folds - 1)

    # 2. The enrolled people's own matches.
    own = _hold_out_images(enrol, rows, people)
    if not len(distances) or not (len(scores) or own):
        return None

    # 3. Each person's limit on distance. It takes on the share of the work that the scores are too
    # few to do.
    beside_scores, alone = _distance_limits(distances, own, n_people, len(gallery.present))
    share_alone = max(1 - REFERENCE_RATE * (len(scores) + 1) / crowding, 0) if len(scores) else 1
    limits = alone**share_alone * beside_scores ** (1 - share_alone)
    gates = RejectionGates(np.sort(scores), limits, crowding, np.empty(0))
    return replace(gates, own_rates=own.lowest_rates(gates)) if own else gates


@dataclass(frozen=True, eq=False)
class _OwnMatches:
    """How each of h images matched a gallery that held only the other images of its person."""

    people: Array  # (h,)
    counts: Array  # (h,) t, the number of images that its person has in all
    to_own: Array  # (h,) its distance to its own person
    to_others: Array  # (h,) and to the nearest other
    nearest: Array  # (h,) the person with the best score
    scores: Array  # (h,) that score
    distances: Array  # (h,) and the distance to that person

    def lowest_rates(self, gates: RejectionGates) -> Array:
        """Return the lowest false-accept rates at which new images like these would be named.

        A new image meets t images, not t - 1. Its squared distance from their mean goes as
        1 + 1/t, and so is less by a factor of 1 - 1/t². Its cosine is less attenuated to match.
        """
        factor = 1 - 1 / self.counts**2
        rates = gates.rates_by_gate(
            self.nearest, self.scores / np.sqrt(factor), self.distances * factor
        )
        return np.sort(rates.max(axis=0))

    def mean_by_person(self, values: Array, n_people: int) -> Array:
        """Return each person's mean value as (G,), or everybody's for a person with none."""
        counts = np.bincount(self.people, minlength=n_people)
        return safe_divide(np.bincount(self.people, values, n_people), counts, values.mean())


def _hold_out_people(
    enrol: Callable[[Array], Gallery], rows: MeasuredRows, people: Array
) -> tuple[Array, Array, int]:
    """Return the best scores and least distances of people held out, and the number of folds."""
    order = _number_in_order(people)
    n_people = int(order[-1]) + 1
    n_folds = n_people if n_people <= _MAX_PEOPLE_LEFT_OUT_SINGLY else _FOLDS_OF_PEOPLE
    folds = order % n_folds
    is_probe = ranks_within_groups(order)[0] < max(_MAX_STRANGER_IMAGES // n_people, 1)
    splits = [(folds != fold, is_probe & (folds == fold)) for fold in range(n_folds)]
    matches = [_best_matches(*compared) for compared in _compare_splits(enrol, rows, splits)]
    scores, distances = map(np.concatenate, zip(*matches))
    return scores, distances, n_folds


def _hold_out_images(
    enrol: Callable[[Array], Gallery], rows: MeasuredRows, people: Array
) -> _OwnMatches | None:
    """Match one image of each person at a time to the rest; None if nobody has two of a face."""
    ranks, counts = ranks_within_groups(_number_in_order(people))[0], np.bincount(people)[people]
    masks = ((ranks == fold) & (counts > 1) for fold in range(_FOLDS_OF_IMAGES))
    splits, parts = [(~held_out, held_out) for held_out in masks if held_out.any()], []
    for (_, held_out), (scores, distances) in zip(splits, _compare_splits(enrol, rows, splits)):
        each, own, nearest = np.arange(len(scores)), people[held_out], scores.argmax(axis=1)
        to_own, to_nearest = distances[each, own], distances[each, nearest]
        distances[each, own] = np.inf
        part = own, counts[held_out], to_own, distances.min(axis=1)
        part_of_nearest = nearest, scores[each, nearest], to_nearest
        parts.append([column[np.isfinite(to_own)] for column in part + part_of_nearest])
    columns = [np.concatenate(column) for column in zip(*parts)]
    return _OwnMatches(*columns) if columns and len(columns[0]) else None


def _compare_splits(
    enrol: Callable[[Array], Gallery], rows: MeasuredRows, splits: list[tuple[Array, Array]]
) -> list[tuple[Array, Array]]:
    """Return the scores and distances of each split's probes, in a gallery of its other rows.

    A split is a mask of the rows to enrol, and a mask of the probes.
    """
    return threads.run(
        lambda split: enrol(split[0]).compare(rows[split[1]]),
        splits,
        memory.max_threads(enrolment_cells(len(rows))),
    )


def _distance_limits(
    strangers: Array, own: _OwnMatches | None, n_enrolled: int, n_people: int
) -> tuple[Array, Array]:
    """Return each person's limit on distance beside a gate on scores, and alone. Both are (G,).

    `strangers` are strangers' least distances, and `n_enrolled` of the `n_people` have images.
    """
    typical = np.full(n_people, np.median(strangers))
    alone = typical * np.exp(-_MARGIN / np.sqrt(min(n_enrolled, MIN_PEOPLE)))
    if own is None:
        return typical, alone

    # A person's spread is their typical distance from their own images, shrunk toward everybody's.
    logs = np.log(own.to_own)
    spread = np.exp(logs.mean() + _OWN_SHARE * own.mean_by_person(logs - logs.mean(), n_people))
    # A few people may happen to be far apart, so a limit well beyond the spread meets it halfway.
    alone = np.minimum(alone, np.sqrt(alone * _SLACK * spread))
    # Holding out one of very few images overstates the spread.
    share_left = own.mean_by_person(1 - 1 / own.counts, n_people)
    spread *= np.minimum(share_left / (1 - 1 / _FOLDS_OF_IMAGES), 1)

    # Someone far from all the others is probably from another camera. Its strangers are as far,
    # and score well for that person, so nothing but the person's own spread can refuse them.
    gaps = own.mean_by_person(np.log(own.to_others), n_people)
    isolation = np.interp(gaps - np.median(gaps[np.unique(own.people)]), _ISOLATION, (0, 1))
    slack, max_slack = (
        usual * (_SLACK_ISOLATED / usual) ** isolation for usual in (_SLACK, _MAX_SLACK)
    )
    beside_scores = np.maximum(slack * spread, np.quantile(strangers, REFERENCE_RATE))
    return beside_scores, np.minimum(alone, max_slack * spread)


def _number_in_order(people: Array) -> Array:
    """Number the rows' people in the order that they come, so that no fold depends on names."""
    return np.concatenate([[0], np.cumsum(np.diff(people) != 0)])


def _best_matches(scores: Array, distances: Array) -> tuple[Array, Array]:
    """Return each probe's highest score and least distance, dropping probes that show no face."""
    is_face = np.isfinite(distances).any(axis=1)  # what is no face says nothing of strangers
    return scores[is_face].max(axis=1), distances[is_face].min(axis=1)
