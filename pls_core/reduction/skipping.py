"""The reducer behind missing="skip", and its fast path for many fits with few missing values."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..core.dataset import Dataset
from ..core.resampling_schemes import Folds, Resampling
from ..linalg import blocks, memory, tolerances
from ..linalg.arrays import Array, Source, rows_by_label, safe_divide, sum_of_squares
from ..linalg.moments import Moments
from ..linalg.shifted import multiply_vectors
from ..linalg.standardise import SAMPLE_ROWS, ScalePowers, standardise
from .engine.batches import Batch, ProjectedBatch
from .missing import IncompleteData, scaling_from_moments
from .pls_reducer import PLSReducer
from .projection import Projection, Reduction
from .reducer import LinearReducer, ReducerWrapper

# With more than this share of the cells missing, deflating X is as quick, and keeps more digits.
_FEW_MISSING = 0.1


@dataclass(frozen=True)
class SkipMissingReducer(ReducerWrapper):
    """The reducer `inner`, fitted to the observed cells alone where X has missing values."""

    missing = "skip"
    inner: LinearReducer

    def fit(self, data: Dataset, max_components: int) -> Reduction:
        """Fit a reduction that skips missing values, both in training and in new rows."""
        if not has_missing_values(data.X):
            reduction = self.inner.fit(data, max_components)
        elif has_missing_values(data.drop_unweighted_rows().X):
            incomplete = IncompleteData.from_arrays(data.X, data.y, data.row_weights, self.scale)
            reduction = Reduction(self.inner.fit_incomplete(incomplete, max_components))
            reduction.projection.fix_signs(None)
        else:  # only rows of zero weight have missing values, so any number will do for them
            X = np.nan_to_num(data.X, posinf=np.inf, neginf=-np.inf)
            reduction = Reduction(self.inner.fit(replace(data, X=X), max_components).projection)
        return Reduction(_allow_missing(reduction.projection), reduction.scores)

    def batches(self, data: Dataset, plan: Resampling, max_components: int) -> Iterator[Batch]:
        """Yield the fits of a resampling of data that may have missing values.

        Plain PLS of one response, with few values missing, runs in batches. Any other case with
        missing values is refitted one fit at a time.
        """
        if not has_missing_values(data.X):
            yield from self.inner.batches(data, plan, max_components)
            return
        X, (n, p) = np.asarray(data.X), data.X.shape
        rows, columns = np.divmod(np.flatnonzero(~np.isfinite(X)), p)
        n_missing, is_small = len(rows), X.size <= memory.MAX_COPY_FOR_FOLDS
        few = is_small and n_missing <= _FEW_MISSING * X.size and np.isnan(X[rows, columns]).all()
        if not (few and type(self.inner) is PLSReducer and data.y.shape[1] == 1):
            yield from super().batches(data, plan, max_components)
            return
        for fits in memory.batch_indices(
            0, len(plan), 7 * max_components * (n + p) + 6 * n_missing
        ):
            weights = plan.weights(fits, data.weights)
            y = plan.targets(fits, data.y)
            models = _fit_pls1_batch(X, (rows, columns), y, weights, self.scale, max_components)
            valid = np.array([model is not None for model in models])
            # The fits of a `ProjectedBatch` must belong to one partition.
            partition = (
                plan.partition[fits] if isinstance(plan, Folds) else np.zeros(len(fits), int)
            )
            for members in rows_by_label(np.where(valid, partition, -1)).values():
                if valid[members[0]]:
                    projections = [model for j in members if (model := models[j])]
                    yield ProjectedBatch(fits[members], projections, X, max_components)
            yield from self.refit_each(data, plan, fits[~valid], max_components)

    def fit_from_moments(self, moments: Moments, p: int, max_components: int) -> Projection:
        """Fit a projection from the moments of complete rows. New rows may have missing values."""
        return _allow_missing(self.inner.fit_from_moments(moments, p, max_components))


def has_missing_values(X: Source) -> bool:
    """Return whether X has any NaN. Raise if it does and is a Dask array."""
    has_nan = bool(np.isnan(X.max()))  # one pass, and no copy
    if has_nan and blocks.is_lazy(X):
        raise ValueError(
            'X has NaN, and missing="skip" needs all of X in memory; '
            "pass X.compute(), or fill in the missing cells"
        )
    return has_nan


def _allow_missing(projection: Projection) -> Projection:
    """Return a copy of the projection that accepts new rows with missing values."""
    return replace(projection, allows_missing=True)


def _fit_pls1_batch(
    X: Array,
    missing_cells: tuple[Array, Array],
    y: Array,
    weights: Array,
    scale: ScalePowers,
    max_components: int,
) -> list[Projection | None]:
    """Fit one-response PLS over the observed cells of X, once for each row of `weights` (B, n).

    `missing_cells` holds the rows and columns of the NaNs, and y is (B or 1, n, 1). A fit that is
    not well conditioned gives None. The others equal `IncompleteData.nipals`.

    The method is our own, so that all the fits share each product with X and the extra cost
    follows the number of missing cells. Z is never deflated. Its residual is A - TP' - E, where A
    is the standardised X as if it were complete, and E holds what makes each missing cell zero.
    """
    (B, n), p, K = weights.shape, X.shape[1], max_components
    rows, columns = missing_cells
    sample = X[:: -(-n // SAMPLE_ROWS)]
    shift = np.nan_to_num(np.fmax.reduce(sample, dtype=float))
    D = X - shift
    D[missing_cells] = 0
    row_bins = np.arange(B)[:, None] * n + rows
    column_bins = np.arange(B)[:, None] * p + columns

    def sum_by_row(values: Array) -> Array:
        """Sum values of the missing cells within each row, giving (B, n)."""
        return np.bincount(row_bins.ravel(), values.ravel(), B * n).reshape(B, n)

    def sum_by_column(values: Array) -> Array:
        """Sum values of the missing cells within each column, giving (B, p)."""
        return np.bincount(column_bins.ravel(), values.ravel(), B * p).reshape(B, p)

    # Each fit's scaling, from the observed cells.
    total = weights.sum(axis=1, keepdims=True)
    counts = total - sum_by_column(weights[:, rows])
    counts *= counts > tolerances.TIE * total
    sums, raw_ss = multiply_vectors(weights, D), multiply_vectors(weights, D**2)
    mean = safe_divide(sums, counts)
    centred_ss = raw_ss - sums * mean
    well_conditioned = (centred_ss >= tolerances.CANCELLATION * raw_ss).all(axis=1)
    x = scaling_from_moments(total, shift[None], mean, centred_ss, counts, scale.x)
    standardised_y, y_scaling = standardise(y, weights[:, None], scale.y)
    multiplier, u = x.multiplier[:, 0], standardised_y[..., 0]

    # Scores, loadings, weights and rotations. u is the residual of y.
    T, (P, W, R) = np.empty((B, K, n)), np.empty((3, B, K, p))
    score_ss, slopes, explained_ss = np.empty((3, B, K))
    E = -(mean * multiplier)[:, columns]

    def regression_sums(v: Array, k: int) -> tuple[Array, Array]:
        """Return the numerators and denominators (B, p) of the slopes of Z's columns on v.

        Z is deflated by k components, and each column's sums run over its observed cells.
        """
        wv = weights * v
        Zv = (multiply_vectors(wv, D) - wv.sum(axis=1, keepdims=True) * mean) * multiplier
        Zv -= (wv[:, None] @ T[:, :k].mT @ P[:, :k])[:, 0]
        Zv -= sum_by_column(E * wv[:, rows])
        wv *= v
        return Zv, wv.sum(axis=1, keepdims=True) - sum_by_column(wv[:, rows])

    for k in range(K):
        w = safe_divide(*regression_sums(u, k))
        W[:, k] = w = w / np.sqrt(sum_of_squares(w))[:, None]
        # t is the slope of each row's observed cells on w: (A - TP' - E) w over their share of w'w.
        overlaps, scaled = w[:, None] @ P[:, :k].mT, w * multiplier
        t = (
            multiply_vectors(scaled, D.T)
            - np.vecdot(scaled, mean)[:, None]
            - (overlaps @ T[:, :k])[:, 0]
        )
        t -= sum_by_row(E * w[:, columns])
        T[:, k] = t = safe_divide(t, 1 - sum_by_row(w[:, columns] ** 2))
        Zt, observed_tt = regression_sums(t, k)
        P[:, k], R[:, k] = safe_divide(Zt, observed_tt), w - (overlaps @ R[:, :k])[:, 0]
        E -= t[:, rows] * P[:, k, columns]
        score_ss[:, k], explained_ss[:, k] = np.vecdot(weights, t * t), np.vecdot(Zt, P[:, k])
        slopes[:, k] = np.vecdot(weights, t * u) / score_ss[:, k]
        u = u - slopes[:, k, None] * t

    y_ss = y_scaling.trace[:, 0]
    # A held-out row with a missing cell is scored on each w in turn, however little that predicts.
    holds_out_missing = (weights[:, rows] == 0).any(axis=1, keepdims=True)
    influence = np.maximum(slopes**2 * sum_of_squares(T) / y_ss, holds_out_missing)
    y_left = np.vecdot(weights, u * u) / y_ss[:, 0]
    well_conditioned &= _has_enough_digits(explained_ss / x.trace[:, 0], influence, y_left)
    lengths = np.sqrt(sum_of_squares(R))[..., None]
    R, P, Q = R / lengths, P * lengths, slopes[..., None] * lengths
    score_ss /= lengths[..., 0] ** 2

    def projection(b: int) -> Projection:
        """Return the projection of fit b."""
        scalings = x.select_fit(b), y_scaling.select_fit(b)
        whole = Projection(
            *scalings, R[b], P[b], Q[b], score_ss[b], W[b], explained_ss[b], allows_missing=True
        )
        # Missing cells keep the residual from vanishing at the rank, so the loop can run past it.
        rank = min(np.count_nonzero(weights[b]) - 1, np.count_nonzero(multiplier[b]))
        return whole if rank >= K else whole.first_components(int(rank))

    return [projection(b) if well_conditioned[b] else None for b in range(B)]


def _has_enough_digits(x_explained: Array, influence: Array, y_left: Array) -> Array:
    """Return whether each fit (B,) of a batch is as accurate as the loop's.

    The arguments are shares of sums of squares: the X that each component (B, K) explains, the y
    that it predicts, and the y that is left at the end. A component's error is the rounding of X
    over its own size, and counts as far as it has influence. Nothing is squared in the batch, so
    the limit on these shares is the square of the usual one.
    """
    limit = tolerances.MIN_RESOLUTION**2
    is_resolved = x_explained > np.maximum(limit * influence, tolerances.MAX_STORAGE_NOISE**2)
    return np.asarray(is_resolved.all(axis=1) & (y_left > limit))
