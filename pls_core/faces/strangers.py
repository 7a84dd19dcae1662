"""Telling strangers from the enrolled. An image is given a name only if it passes two gates.

Its score must beat those of strangers: known ones, or else whole people held out of the gallery.
But a cosine about the gallery's mean flatters anyone who is unlike the gallery. So it must also be
near the person: about as near as their own held-out images are, or nearer than other people's.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..linalg.arrays import Array, padded_ranks, ratio
from .gallery import Gallery

FEWEST_PEOPLE = 5  # for some of them to play strangers
USUAL_RATE = 0.05  # of false accepts, at which the limits on distance stand
_FOLDS_OF_PEOPLE, _FOLDS_OF_IMAGES = 4, 5
_MOST_LEFT_OUT_SINGLY, _MOST_PLAYING_STRANGERS = 10, 1000
_OWN_SHARE = 0.8  # of a person's spread; the rest is everybody's
# A limit, over that spread: beside the gate on scores, and where it is the only gate.
_SLACK, _SLACK_ALONE = 1.38, 1.12
# A few people's distances from one another overstate those of strangers.
_CAUTION, _MOST_SLACK = 0.75, 2.0
# The share of strangers within a distance grows as about this power of it.
_GROWTH = 8


@dataclass(frozen=True, eq=False)
class Gates:
    scores: Array  # of strangers, sorted; none where there are too few people
    limits: Array  # (G,) of the distance to each person
    crowding: float  # how many more people a stranger meets than those scores were against

    def rates(self, people: Array, scores: Array, distances: Array) -> Array:
        """The least rate of false accepts at which each image would be given this name."""
        above = len(self.scores) - np.searchsorted(self.scores, scores)
        by_score = self.crowding * (above + (above > 0)) / (len(self.scores) + 1)
        by_distance = USUAL_RATE * ratio(distances, self.limits[people], np.inf) ** _GROWTH
        return np.asarray(np.minimum(np.maximum(by_score, by_distance), 1))

    def threshold(self, rate: float) -> float | None:
        """The score to pass."""
        accepted = int((len(self.scores) + 1) * rate / self.crowding + 1e-9)
        return float(self.scores[-max(accepted, 1)]) if len(self.scores) else None


def calibrate(
    enrol: Callable[[Array], Gallery], whole: Gallery, rows: Array, people: Array, known: Array
) -> Gates | None:
    """`enrol(mask)` is the gallery of some rows. They come person by person, in a fixed order."""
    places = np.concatenate([[0], np.cumsum(np.diff(people) != 0)])
    count, ranks = int(places[-1]) + 1, padded_ranks(places)[0]
    (scores, others), crowding = _nearest(*whole.nearness(known)), 1.0
    if count >= FEWEST_PEOPLE and len(known) + 1 < 1 / USUAL_RATE:
        folds = places % (count if count <= _MOST_LEFT_OUT_SINGLY else _FOLDS_OF_PEOPLE)
        crowding = 1 + 1 / folds.max()
        asked = ranks < max(_MOST_PLAYING_STRANGERS // count, 1)
        for fold in range(folds.max() + 1):
            found = _nearest(*enrol(folds != fold).nearness(rows[asked & (folds == fold)]))
            scores, others = np.append(scores, found[0]), np.append(others, found[1])
    own, among = np.full((2, len(rows)), np.nan)
    for fold in range(_FOLDS_OF_IMAGES):
        if (held := (ranks == fold) & (np.bincount(places)[places] > 1)).any():
            distances, mine = enrol(~held).nearness(rows[held])[1], people[held, None]
            own[held] = np.take_along_axis(distances, mine, axis=1)[:, 0]
            np.put_along_axis(distances, mine, np.inf, axis=1)
            among[held] = distances.min(axis=1)
    measured = np.isfinite(own) & (own > 0)
    if not measured.any():
        if not len(scores):
            return None
        return Gates(np.sort(scores), np.full(len(whole.present), np.median(others)), crowding)
    spread = _spreads(people[measured], own[measured], len(whole.present))
    if len(scores):
        limits = np.maximum(_SLACK * spread, np.quantile(others, USUAL_RATE))
    else:
        bar = _CAUTION * np.quantile(among[measured], USUAL_RATE, method="lower")
        limits = np.clip(bar, _SLACK_ALONE * spread, _MOST_SLACK * spread)
    return Gates(np.sort(scores), limits, crowding)


def _nearest(scores: Array, distances: Array) -> tuple[Array, Array]:
    faces = np.isfinite(distances).any(axis=1)  # what is no face says nothing of strangers
    return scores[faces].max(axis=1), distances[faces].min(axis=1)


def _spreads(people: Array, distances: Array, count: int) -> Array:
    """(G,) each person's typical distance from their other images: a geometric mean."""
    logs = np.log(distances)
    excess = ratio(np.bincount(people, logs - logs.mean(), count), np.bincount(people, None, count))
    return np.asarray(np.exp(logs.mean() + _OWN_SHARE * excess))
