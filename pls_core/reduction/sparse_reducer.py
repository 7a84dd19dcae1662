"""Sparse PLS: NIPALS, with each weight vector soft-thresholded.

From the leading singular pair of C = Z'Y, it alternates w ∝ soft(C v) and v ∝ soft(C'w) until they
converge. soft shrinks every entry by the size of the largest one that is not kept.

Two parts are our own. The iteration runs on a shortlist of variables, because nearly all its time
would go on entries that are thresholded to zero. And `_dof_ratio` tells a classifier of the scores
how much less noise a sparse weight has fitted than a dense one.

References
----------
Lê Cao, Rossouw, Robert-Granié and Besse (2008), "A sparse PLS for variable selection when
integrating omics data", Statistical Applications in Genetics and Molecular Biology 7(1), 35.

Stein (1981), "Estimation of the mean of a multivariate normal distribution", Annals of
Statistics 9, 1135-1151.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..linalg import tolerances
from ..linalg.arrays import Array, Source, safe_divide, sum_of_squares
from ..linalg.costs import Job
from ..linalg.eigen import dominant_eigenvectors
from ..linalg.gram import Gram
from ..linalg.operator import Operator
from ..linalg.tolerances import Precision
from .engine.extraction import CrossProduct, Extraction
from .projection import Components
from .reducer import LinearReducer

_MAX_ITERATIONS = 500
_CONVERGED = 1e-12  # the change in the unit vector v
_STEPS_BETWEEN_EXTRAPOLATIONS = 4
# Extrapolating from a longer step, or from slower convergence, could reach another fixed point.
_NEAR_THE_LIMIT, _MAX_RATIO = 1e-4, 0.99
_MAX_SHORTLISTS = 10
# A shortlist holds this many times the number of variables kept, and this many more.
_SHORTLIST_FACTOR, _SHORTLIST_EXTRA = 3, 100


@dataclass(frozen=True)
class SparsePLSReducer(LinearReducer):
    """Sparse PLS, with `keep` variables and `keep_y` responses in each component.

    Each tuple has a count for each component. Its last count serves all later components.
    """

    depends_on_response_count = True
    keep: tuple[int, ...]
    keep_y: tuple[int, ...] | None = None

    def describe_job(self, X: Source, q: int, max_components: int) -> Job:
        """Return a job for the cost model that rules out Gram operators."""
        return replace(super().describe_job(X, q, max_components), needs_variables=True)

    def run(
        self, operator: Operator, max_components: int, precision: Precision
    ) -> tuple[Operator, Components]:
        """Return the operator that was used, and the sparse PLS components of each of its fits."""
        operator = operator.row_operator if isinstance(operator, Gram) else operator
        extraction = Extraction(operator, max_components, precision)
        weights: list[Array] = []
        dof_ratios: list[Array] = []
        C = CrossProduct(extraction.cross_columns())
        n_varying = np.count_nonzero(operator.x.multiplier[:, 0], axis=1)
        while not extraction.is_complete:
            k = len(weights)
            keep = self.keep[: k + 1][-1]
            keep_y = self.keep_y[: k + 1][-1] if self.keep_y else C.columns.shape[1]
            dense = _unthresholded_weights(C.columns, keep, keep_y)  # C v
            w = _soft_threshold(dense, keep)
            p, Yt = extraction.add_component(extraction.orthogonalise(w), C)
            C.deflate(p, Yt)  # C - (t't) p q'
            if precision.high_precision and not extraction.is_complete:
                C = CrossProduct(extraction.cross_columns())
            weights.append(w)
            dof_ratios.append(_dof_ratio(np.abs(dense[:, 0]), np.abs(w[:, 0]), keep, n_varying))
        components = extraction.finish()
        # An extraction that ended early was padded with copies of its last component.
        n_padded = max_components - len(weights)
        weights += weights[-1:] * n_padded
        dof_ratios += dof_ratios[-1:] * n_padded
        return operator, replace(
            components, weights=np.hstack(weights), dof_ratio=np.transpose(dof_ratios)
        )


def _dof_ratio(dense: Array, sparse: Array, keep: int, n_variables: Array) -> Array:
    """Return the degrees of freedom of a soft-thresholded weight over those of a dense one, (B,).

    `dense` and `sparse` (B, p) are the absolute values of x = C v and of the unit vector
    w ∝ soft(x). With noise of variance s² in x, Stein's lemma puts k s² / ‖soft(x)‖ of it into x'w,
    for k variables kept; and p s² / x'w for a dense w. Nor can the first be more than the k largest
    of p noises would give.
    """
    n_kept = np.minimum(keep, n_variables)
    covariance, l1_norm = np.vecdot(dense, sparse), sparse.sum(axis=1)
    threshold = (dense * (sparse == 0)).max(axis=1)
    by_stein = safe_divide(n_kept, covariance - threshold * l1_norm, np.inf)  # k / ‖soft(x)‖
    largest_noise_squared = 2 * np.log(safe_divide(n_variables, n_kept, 1.0)) + 1
    by_largest = l1_norm * np.sqrt(
        safe_divide(largest_noise_squared * n_variables, sum_of_squares(dense))
    )
    fitted_noise = np.minimum(by_stein, by_largest)
    return np.asarray(np.minimum(safe_divide(fitted_noise * covariance, n_variables), 1))


def _unthresholded_weights(C: Array, keep: int, keep_y: int) -> Array:
    """Return the X weights C v before thresholding, once the Y weights v have converged.

    C is (B, q, p) and the result is (B, 1, p). The iteration runs on a shortlist of the largest
    entries, which is drawn again if a variable outside it turns out to matter.
    """
    if C.shape[1] == 1:
        return C
    v = dominant_eigenvectors(np.nan_to_num(C @ C.mT))
    size = _SHORTLIST_FACTOR * keep + _SHORTLIST_EXTRA
    if size >= C.shape[2]:
        return np.asarray(_iterate_y_weights(C, v, keep, keep_y) @ C)
    dense, active = v @ C, np.arange(len(C))
    for _ in range(_MAX_SHORTLISTS):
        shortlist = np.argpartition(np.abs(dense[active]), -size)[..., -size:]
        v = _iterate_y_weights(np.take_along_axis(C, shortlist, axis=2), v, keep, keep_y)
        dense[active] = magnitudes = v @ C
        # A fit is done once no variable off the list would be kept, or would set the threshold.
        np.abs(magnitudes, out=magnitudes)
        listed = np.take_along_axis(magnitudes, shortlist, axis=2)
        threshold = np.partition(listed, -keep - 1)[:, 0, -keep - 1]
        np.put_along_axis(magnitudes, shortlist, 0, axis=2)
        unfinished = magnitudes.max(axis=(1, 2)) > threshold
        if not unfinished.any():
            break
        C, v, active = C[unfinished], v[unfinished], active[unfinished]
    return np.asarray(dense)


def _iterate_y_weights(C: Array, v: Array, keep: int, keep_y: int) -> Array:
    """Iterate v ∝ soft(C' soft(C v)) to convergence, and return the Y weights v (B, 1, q).

    Each fit stops on its own, so its answer does not depend on the rest of the batch. Near the
    limit the steps shrink geometrically, and Aitken extrapolation skips about half of them.
    """
    result, active, step = v.copy(), np.arange(len(C)), np.zeros_like(v)
    for iteration in range(1, _MAX_ITERATIONS + 1):
        previous, v = v, _soft_threshold(_soft_threshold(v @ C, keep) @ C.mT, keep_y)
        result[active] = v
        previous_step, step = step, v - previous
        step_ss = sum_of_squares(step)
        if iteration % _STEPS_BETWEEN_EXTRAPOLATIONS == 0:
            ratio = np.vecdot(step, previous_step) / sum_of_squares(previous_step)
            is_near = (step_ss < _NEAR_THE_LIMIT**2) & (np.abs(ratio) < _MAX_RATIO)
            v = v + np.where(is_near, ratio / (1 - ratio), 0)[..., None] * step
        unfinished = step_ss[:, 0] > _CONVERGED**2
        if not unfinished.all():
            if not unfinished.any():
                break
            C, v, step, active = C[unfinished], v[unfinished], step[unfinished], active[unfinished]
    return result


def _soft_threshold(values: Array, keep: int) -> Array:
    """Soft-threshold each vector so that `keep` entries stay nonzero, and scale it to unit length.

    The vectors lie along the last of three axes.
    """
    if keep < values.shape[2]:
        magnitudes = np.abs(values)
        top = np.partition(magnitudes, -keep - 1)[..., -keep - 1 :]
        largest = top.max(axis=2, keepdims=True)
        tie = tolerances.TIE * largest
        # Where the largest tie with the threshold, as copies of a column do, they all stay.
        magnitudes -= np.minimum(top[..., :1], largest - 1e3 * tie)
        magnitudes *= magnitudes > tie
        values = np.copysign(magnitudes, values, out=magnitudes)
    return np.asarray(values / np.sqrt(sum_of_squares(values) + np.finfo(float).tiny)[..., None])
