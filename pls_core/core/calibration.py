"""One temperature that makes posteriors as confident as held-out rows show they should be."""

import numpy as np

from ..linalg import memory
from ..linalg.arrays import Array, squares

# Limits of the mean gap between classes' calibrated logits: no knowledge, and certainty.
_FLATTEST, _SHARPEST = 1e-7, 1e12
_MOST_STEPS = 80
_SETTLED = 1e-7  # Newton's next step would be its square


def calibrate(logits: Array, codes: Array, weights: Array) -> tuple[Array, Array] | None:
    """Brier scores and temperatures (E,) from held-out logits (E, m, G).

    A row whose fold lacked its class, or every other class, cannot tell. None if no row can.
    """
    possible = np.isfinite(logits[0])
    telling = possible[np.arange(len(codes)), codes] & (possible.sum(axis=1) > 1)
    if not telling.any():
        return None
    truth = codes[telling] == np.arange(logits.shape[2])[:, None]
    temperatures, losses = np.empty((2, len(logits)))
    for part in memory.chunks(len(logits), logits[0].size, memory.BLOCK // 4):
        # Classes before rows: NumPy reduces short rows slowly.
        gaps = np.ascontiguousarray(logits[part, telling].mT)
        gaps = gaps.max(axis=1, keepdims=True) - gaps
        temperatures[part], losses[part] = _fit(gaps, truth, possible[telling].T, weights[telling])
    return losses, temperatures


def _fit(gaps: Array, truth: Array, possible: Array, weights: Array) -> tuple[Array, Array]:
    """Least log loss: the expected gap below the best class must equal the observed one.

    As in Platt's scaling, each row lends 1 / (n + 2) to its nearest rival, so that a run of
    right answers never yields certainty. Gaps are (E, G, m).
    """
    doubt, shares = 1 / (weights.sum() + 2), weights / weights.sum()
    rival = np.where(truth, np.inf, gaps).min(axis=1)
    gaps = np.where(possible, gaps, 0.0)
    observed = ((1 - doubt) * (gaps * truth).sum(axis=1) + doubt * rival) @ shares
    typical = gaps.sum(axis=1) @ shares / len(truth)
    flat = typical == 0
    typical, observed = typical + flat, np.maximum(observed, np.finfo(float).tiny)
    low, high = np.log(_FLATTEST / typical), np.log(_SHARPEST / typical)
    # Where even flat posteriors are too confident, the scores say nothing.
    useless = flat | (observed >= gaps.sum(axis=1) / possible.sum(axis=0) @ shares)
    level = np.where(useless, low, -np.log(rival @ shares + observed))  # log(1 / temperature)
    for _ in range(_MOST_STEPS):
        posteriors = _posteriors(gaps, np.exp(level), possible)
        posteriors *= gaps
        mean = posteriors.sum(axis=1)
        spread = (np.einsum("cgm,cgm->cm", posteriors, gaps) - mean**2) @ shares
        expected = mean @ shares
        excess = np.log(expected / observed)
        low, high = np.where(excess > 0, level, low), np.where(excess > 0, high, level)
        newton = level + np.log1p(excess * expected / (spread * np.exp(level)))
        bracketed = (newton >= low) & (newton <= high)
        bisected = np.clip((low + high) / 2, level - 3, level + 3)
        step = np.where(bracketed, newton, bisected) - level
        step[useless] = 0
        level += step
        if np.abs(step).max() < _SETTLED:
            break
    errors = _posteriors(gaps, np.exp(level), possible) - truth
    return np.exp(-level), squares(errors * np.sqrt(shares)).sum(axis=1)


def _posteriors(gaps: Array, sharpness: Array, possible: Array) -> Array:
    odds: Array = gaps * -sharpness[:, None, None]
    np.exp(np.maximum(odds, -700, out=odds), out=odds)  # subnormal results are slow
    odds *= possible
    odds /= odds.sum(axis=1, keepdims=True)
    return odds
