"""Sparse PLS (Lê Cao and others 2008): NIPALS, with each weight vector soft-thresholded.

From the leading singular pair of C = Z'Y, it alternates w ∝ soft(C v) and v ∝ soft(C'w) until they
settle. soft takes from each entry the size of the largest that is not kept.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..linalg import tolerances
from ..linalg.arrays import Array, Source, ratio, squares
from ..linalg.costs import Job
from ..linalg.eigen import dominant_vectors
from ..linalg.gram import Gram
from ..linalg.operator import Operator
from .engine.components import Components
from .engine.cross_product import CrossProduct
from .engine.extraction import Extraction
from .engine.linear import Linear

_MOST_ITERATIONS, _MOST_SHORTLISTS = 500, 10
_SETTLED = 1e-12  # the change in the unit vector v
# The iteration runs on the strongest variables: this many times those kept, and this many more.
_SHORTLIST, _SPARE = 3, 100


@dataclass(frozen=True)
class SparsePls(Linear):
    """Counts are for each component; the last one serves all that follow."""

    counts_responses = True
    keep: tuple[int, ...]
    keep_y: tuple[int, ...] | None = None

    def job(self, X: Source, q: int, most: int) -> Job:
        return replace(super().job(X, q, most), kept=1)  # a threshold needs the variables

    def run(
        self, operator: Operator, most: int, careful: bool = False, floor: float = 0.0
    ) -> tuple[Operator, Components]:
        operator = operator.through if isinstance(operator, Gram) else operator
        run, leeways = Extraction(operator, most, careful, floor), []
        weights: list[Array] = []
        C = CrossProduct(run.columns)
        varying = np.count_nonzero(operator.x.multiplier[:, 0], axis=1)
        while not run.full:
            k = len(weights)
            keep = self.keep[: k + 1][-1]
            keep_y = self.keep_y[: k + 1][-1] if self.keep_y else C.columns.shape[1]
            strengths = _strengths(C.columns, keep, keep_y)  # C v
            w = _soft(strengths, keep)
            p, Yt = run.add(run.orthogonalised(w), C)
            C.subtract(p, Yt)  # C - (t't) p q'
            if careful and not run.full:
                C = CrossProduct(run.columns)
            weights.append(w)
            leeways.append(_leeway(np.abs(strengths[:, 0]), np.abs(w[:, 0]), keep, varying))
        found, short = run.components(), most - len(weights)
        weights, leeways = weights + weights[-1:] * short, leeways + leeways[-1:] * short
        return operator, replace(found, weights=np.hstack(weights), leeway=np.transpose(leeways))


def _leeway(x: Array, w: Array, keep: int, p: Array) -> Array:
    """(B,) the noise that w fits, over that of a dense vector. Both are given as sizes (B, p).

    With noise of variance s² in x, Stein's lemma puts k s² / ‖soft(x)‖ of it into x'w, for k kept;
    and p s² / x'w for a dense w. Nor can it be more than the k largest of p noises would give.
    """
    kept, along, total = np.minimum(keep, p), np.vecdot(x, w), w.sum(axis=1)
    by_stein = ratio(kept, along - (x * (w == 0)).max(axis=1) * total, np.inf)
    largest = np.sqrt(ratio((2 * np.log(ratio(p, kept, 1.0)) + 1) * p, squares(x)))
    return np.asarray(np.minimum(ratio(np.minimum(by_stein, total * largest) * along, p), 1))


def _strengths(C: Array, keep: int, keep_y: int) -> Array:
    """(B, 1, p) C v once v has settled, from C (B, q, p)."""
    if C.shape[1] == 1:
        return C
    v, size = dominant_vectors(np.nan_to_num(C @ C.mT)), _SHORTLIST * keep + _SPARE
    if size >= C.shape[2]:
        return np.asarray(_settled(C, v, keep, keep_y) @ C)
    strengths, active = v @ C, np.arange(len(C))
    for _ in range(_MOST_SHORTLISTS):
        listed = np.argpartition(np.abs(strengths[active]), -size)[..., -size:]
        v = _settled(np.take_along_axis(C, listed, axis=2), v, keep, keep_y)
        strengths[active] = others = v @ C
        # Done once no variable off the list would be kept, or would set the threshold.
        np.abs(others, out=others)
        least = np.partition(np.take_along_axis(others, listed, axis=2), -keep - 1)[:, 0, -keep - 1]
        np.put_along_axis(others, listed, 0, axis=2)
        if not (going := others.max(axis=(1, 2)) > least).any():
            break
        C, v, active = C[going], v[going], active[going]
    return np.asarray(strengths)


def _settled(C: Array, v: Array, keep: int, keep_y: int) -> Array:
    """Each fit stops on its own, so its answer does not depend on the rest of the batch."""
    settled, active = v.copy(), np.arange(len(C))
    for _ in range(_MOST_ITERATIONS):
        before, v = v, _soft(_soft(v @ C, keep) @ C.mT, keep_y)
        settled[active] = v
        if not (going := squares(v - before)[:, 0] > _SETTLED**2).all():
            if not going.any():
                break
            C, v, active = C[going], v[going], active[going]
    return settled


def _soft(values: Array, keep: int) -> Array:
    """Thresholded to `keep` entries along the last axis, and of unit length."""
    if keep < values.shape[2]:
        sizes = np.abs(values)
        top = np.partition(sizes, -keep - 1)[..., -keep - 1 :]
        tie = tolerances.TIE * (largest := top.max(axis=2, keepdims=True))
        # Where the largest tie with the threshold, as copies of a column do, they share the place.
        sizes -= np.minimum(top[..., :1], largest - 1e3 * tie)
        sizes *= sizes > tie
        values = np.copysign(sizes, values, out=sizes)
    return np.asarray(values / np.sqrt(squares(values) + np.finfo(float).tiny)[..., None])
