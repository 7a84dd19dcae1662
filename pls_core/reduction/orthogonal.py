"""OPLS, as a rotation of PLS with one response (Trygg and Wold 2002; Kemsley and Tapp 2009).

The first weight w is along Z'y, so every later one has scores that are uncorrelated with y.
Those are regressed out of Z first, in turn, and w goes last. The scores span what they did
before, so the model predicts the same, and all that it knows of y is in one component.
"""

from dataclasses import replace

import numpy as np

from ..linalg.arrays import Array, ratio
from .projection import Projection


def turn(pls: Projection) -> Array:
    """(K, K) takes PLS's scores to the predictive score, rising with y, and the orthogonal ones."""
    lengths = np.sqrt(pls.energy)[:, None]
    # Z w_j = Σ_k t_k (p_k'w_j), so Gram–Schmidt on the scores is a QR of K by K numbers.
    basis, triangle = np.linalg.qr(lengths * pls.loadings @ np.roll(_weights(pls), -1, axis=0).T)
    return np.asarray(np.roll(basis * triangle.diagonal() / lengths, 1, axis=1))


def rotated(pls: Projection) -> Projection:
    """The same model, with its predictive component first."""
    mix = turn(pls).T
    energy = mix**2 @ pls.energy
    slopes = mix * pls.energy / energy[:, None]  # of the old scores on the new
    return replace(
        pls,
        rotations=mix @ pls.rotations,
        loadings=slopes @ pls.loadings,
        y_loadings=slopes @ pls.y_loadings,
        energy=energy,
        iterated=_weights(pls),
    )


def predictive_vip(opls: Projection) -> Array:
    """(p,) the size of the predictive loading, with a mean square of 1 over the variables used."""
    squares = (opls.loadings[:1] ** 2).sum(axis=0)
    return np.asarray(np.sqrt(ratio(np.count_nonzero(opls.x.multiplier) * squares, squares.sum())))


def s_plot(opls: Projection) -> Array:
    """(p, 2) the covariance and the correlation of each column of Z with the predictive score."""
    products, energy = opls.energy[:1] @ opls.loadings[:1], opls.energy[:1].sum()
    count, squares = opls.x.count.item(), (opls.x.squares * opls.x.multiplier**2)[0, 0]
    correlations = np.clip(ratio(products, np.sqrt(squares * energy)), -1, 1)
    return np.column_stack([products / (count - (count > 1)), correlations])


def _weights(pls: Projection) -> Array:
    weights = pls.weights.copy()
    weights[:1] *= np.sign(pls.y_loadings[:1])
    return weights
