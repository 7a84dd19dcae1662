"""`cross_validate`."""

from typing import Any

import numpy as np

from ..estimator.dataset import Dataset
from ..estimator.errors import FewerComponentsWarning, warn
from ..linalg import blocks, memory
from .folds import Folds
from .foreign import validatable
from .progress import Progress
from .protocol import HeldOut, Tick, Validatable
from .results import ClassificationResult, RegressionResult, Result
from .splits import make_folds
from .tasks import PIECES, run_pieces


def cross_validate(
    model: Any,
    X: Any,
    y: Any,
    cv: Any = None,
    groups: Any = None,
    *,
    sample_weight: Any = None,
    repeats: int = 1,
    seed: int = 0,
    executor: Any = None,
    progress: bool = True,
) -> Any:
    """Held-out predictions and errors, for every number of components at once.

    Everything is refitted in every fold, and `model` itself is left unchanged.

    model
        A pls_core model, or any scikit-learn estimator or pipeline. With
        ``n_components="auto"`` this is nested cross-validation.
    cv
        "loo", a number of folds (shuffled by `seed`, stratified for classifiers), one fold
        label for each row, a scikit-learn splitter, or (train, test) pairs. The default leaves
        out one group or row at a time up to 100 of them, and takes 10 folds beyond.
    groups
        A label for each row. Rows of one group never straddle a split, inner splits included.
    sample_weight
        How often each row occurs. Used in the fits and in the errors.
    repeats
        How many times to deal the folds afresh.
    executor
        A `concurrent.futures` executor to spread the folds over.
    progress
        Whether a slow run shows a bar when standard error is a terminal.

    Returns a `RegressionResult` or a `ClassificationResult`.
    """
    checked = validatable(model)
    data = checked._dataset(X, y, sample_weight, groups)
    folds = make_folds(cv, data, repeats, seed)
    with Progress("cross-validating", len(folds), progress) as bar:
        if executor is None or blocks.is_dask(data.X):
            held = held_out(checked, data, folds, bar.advance)
        else:
            held = _spread(checked, data, folds, executor, bar.advance)
    if held.asked and held.reached is not None and held.reached.min() < held.asked:
        least, most = held.reached.min(), held.reached.max()
        warn(
            FewerComponentsWarning(
                f"asked for {held.asked} components, but the folds hold "
                f"{least if least == most else f'{least} to {most}'}; beyond that a fold repeats "
                "its last prediction"
            )
        )
    return summarise(repr(model), data, folds, held)


def held_out(model: Validatable, data: Dataset, folds: Folds, tick: Tick) -> HeldOut:
    return model._guarded(data.X, data.schema.names, model._held_out, data, folds, tick)


def summarise(model: str, data: Dataset, folds: Folds, held: HeldOut) -> Result:
    kind = ClassificationResult if data.n_classes else RegressionResult
    return kind.of(model, data, folds, held)


def _spread(model: Validatable, data: Dataset, folds: Folds, executor: Any, tick: Tick) -> HeldOut:
    parts = list(memory.chunks(len(folds), 1, -(-len(folds) // PIECES)))
    pieces = run_pieces(
        held_out,
        [(model, data, folds.only(part)) for part in parts],
        [part.stop - part.start for part in parts],
        executor,
        tick,
    )
    first = pieces[0]
    values = np.empty((len(first.values), len(folds.rows), first.values.shape[2]))
    codes = None if first.codes is None else np.empty(values.shape[:2], np.intp)
    for part, piece in zip(parts, pieces):
        slots = (folds.fits >= part.start) & (folds.fits < part.stop)
        values[:, slots] = piece.values
        if codes is not None:
            codes[:, slots] = piece.codes
    reached = [piece.reached for piece in pieces if piece.reached is not None]
    return HeldOut(values, np.concatenate(reached) if reached else None, first.asked, codes)
