"""One temperature that makes posteriors as confident as held-out rows show they should be.

It divides the log densities and not the priors, so where the rows say nothing the priors remain.
"""

import numpy as np

from ..linalg import memory
from ..linalg.arrays import Array, squares

# Limits of the mean gap between classes' calibrated logits: no knowledge, and certainty.
_FLATTEST, _SHARPEST = 1e-7, 1e12
_MOST_STEPS = 80
_SETTLED = 1e-7  # Newton's next step would be its square


def calibrate(
    logits: Array, own_priors: Array, codes: Array, weights: Array, priors: Array
) -> tuple[Array, Array] | None:
    """Brier scores and temperatures (E,) from held-out logits (E, m, G).

    These include the logs `own_priors` (m, G) of their folds, for which `priors` (G,) stand in.

    A row whose fold lacked its class, or every other class, cannot tell. None if no row can.
    """
    possible = np.isfinite(logits[0])
    telling = possible[np.arange(len(codes)), codes] & (possible.sum(axis=1) > 1)
    if not telling.any():
        return None
    truth = codes[telling] == np.arange(logits.shape[2])[:, None]
    priors_of_rows = possible[telling].T * priors[:, None]
    temperatures, losses = np.empty((2, len(logits)))
    for part in memory.chunks(len(logits), logits[0].size, memory.BLOCK // 4):
        # Classes before rows: NumPy reduces short rows slowly.
        gaps = np.ascontiguousarray(logits[part, telling].mT)
        gaps -= own_priors[telling].T
        gaps = gaps.max(axis=1, keepdims=True) - gaps
        temperatures[part], losses[part] = _fit(gaps, truth, priors_of_rows, weights[telling])
    return losses, temperatures


def _fit(gaps: Array, truth: Array, priors: Array, weights: Array) -> tuple[Array, Array]:
    """Least log loss: the expected gap below the best class must equal the observed one.

    As in Platt's scaling, each row lends 1 / (n + 2) to its nearest rival, so that a run of
    right answers never yields certainty. Gaps are (E, G, m).
    """
    doubt, shares = 1 / (weights.sum() + 2), weights / weights.sum()
    rival = np.where(truth, np.inf, gaps).min(axis=1)
    gaps = np.where(priors > 0, gaps, 0.0)
    observed = ((1 - doubt) * (gaps * truth).sum(axis=1) + doubt * rival) @ shares
    typical = gaps.sum(axis=1) @ shares / len(truth)
    flat = typical == 0
    typical, observed = typical + flat, np.maximum(observed, np.finfo(float).tiny)
    low, high = np.log(_FLATTEST / typical), np.log(_SHARPEST / typical)
    # Where even the priors are too confident, the scores say nothing.
    useless = flat | (observed >= (gaps * priors).sum(axis=1) / priors.sum(axis=0) @ shares)
    level = np.where(useless, low, -np.log(rival @ shares + observed))  # log(1 / temperature)
    for _ in range(_MOST_STEPS):
        posteriors = _posteriors(gaps, np.exp(level), priors)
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
    errors = _posteriors(gaps, np.exp(level), priors) - truth
    return np.exp(-level), squares(errors * np.sqrt(shares)).sum(axis=1)


def _posteriors(gaps: Array, sharpness: Array, priors: Array) -> Array:
    odds: Array = gaps * -sharpness[:, None, None]
    np.exp(np.maximum(odds, -700, out=odds), out=odds)  # subnormal results are slow
    odds *= priors
    odds /= odds.sum(axis=1, keepdims=True)
    return odds
