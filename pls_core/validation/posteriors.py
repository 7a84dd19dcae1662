"""Held-out probabilities. A temperature must come from the fold's own training rows."""

import numpy as np

from ..core.dataset import Dataset
from ..core.learner import HeldOut, Learner, Wrapper
from ..core.plans import Folds
from ..core.progress import Tick
from ..discriminant.score_lda import ScoreLda
from ..learners.discriminate import Discriminate
from ..learners.reduced import Reduced
from ..learners.tuned import Tuned
from ..linalg.arrays import Array
from ..reduction.pca import Pca
from ..reduction.pls import Pls


def needs_temperature(learner: Learner) -> bool:
    """`ScoreLda` allows for the fitting of plain components, but not for a choice of variables."""
    if not isinstance(learner, Tuned):
        return False
    while isinstance(learner, Wrapper):
        learner = learner.inner
    return not (
        isinstance(learner, Reduced)
        and isinstance(learner.reducer, Pls | Pca)
        and isinstance(learner.head, Discriminate)
        and isinstance(learner.head.classifier, ScoreLda)
    )


def calibrated_scores(learner: Learner, data: Dataset, folds: Folds, tick: Tick) -> Array:
    """(E, M, G) from a whole fit for each fold, its inner folds included."""
    entries = learner.entries(data)
    values = HeldOut.blank(data, folds, len(entries)).values
    for fit in range(len(folds)):
        fitted, slots = learner.fit(folds.training(data, fit)), folds.slots(np.array([fit]))[0]
        rows, most = np.asarray(data.X[folds.rows[slots]]), fitted.n_components or 0
        for place, (count, _) in enumerate(entries):
            values[place, slots] = fitted.values(rows, count if count and count < most else None)
        tick(1)
    return values
