"""Turning the user's `cv` into folds."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..linalg import memory
from ..linalg.arrays import Array, first_rows
from .copies import identical_rows
from .dataset import Dataset
from .errors import warn
from .given_splits import FORMS, lists_splits, partitions_of
from .parameters import is_count, require, require_count
from .plans import IGNORED, TRAINED, Folds
from .targets import as_groups, by_first_appearance

MOST_LEFT_OUT_SINGLY = 100
DEFAULT_FOLDS = 10
# A classifier keeps K × G logits for each held-out unit, and this many settle its two choices.
MOST_HELD_OUT_TO_CALIBRATE = 20_000
# Fewer folds hold more pairs; more leave more rows to train on.
_FOLDS_FOR_PAIRS = 5


def make_folds(
    cv: Any,
    data: Dataset,
    repeats: int = 1,
    seed: int = 0,
    stratify: bool = True,
    *,
    copies: Array | None = None,
    groups: Any = None,
) -> Folds:
    """`copies` are from `find_copies`. `groups` are the labels as the user gave them."""
    require_count("repeats", repeats)
    require_count("seed", seed, least=0)
    expected = "1 unless cv is a number of folds, because other splits are the same each time"
    require(repeats == 1 or is_count(cv), "repeats", repeats, expected)
    if cv is None or isinstance(cv, str) or np.isscalar(cv):
        require(cv is None or cv == "loo" or is_count(cv, least=2), "cv", cv, FORMS)
        memory.require_memory(repeats * data.n, f"{repeats:,} repeats", "ask for fewer")
        units = units_of(data, None if cv == "loo" else copies)
        codes = data.task.strata(data.y) if stratify else None
        dealt = [_deal(units, data.weights, codes, cv, [seed, repeat]) for repeat in range(repeats)]
        folds = Folds(np.stack(dealt))
    else:
        if lists_splits(cv, data.n):
            folds = Folds(partitions_of(cv, data, groups))
        else:
            given = list(cv) if isinstance(cv, range) else cv
            folds = Folds(np.asarray(as_groups(given, data.n, "cv"))[None])
        for labels in folds.labels:
            _check_partition(labels, data)
    if copies is not None:
        _warn_of_parted_copies(folds, copies)
    return folds


def units_of(data: Dataset, copies: Array | None) -> Array:
    """(n,) what counts as one independent sample: a group, a row with its copies, or a row."""
    if data.groups is not None:
        return data.groups
    return np.arange(data.n) if copies is None else copies


def merged_folds(folds: Folds, data: Dataset, seed: int, stratify: bool = True) -> Folds | None:
    """A few large folds made of whole small ones, so that classes are held out together.

    None if there are too few, or if they are no partition, as in a time series.
    """
    units = folds.labels[0] if folds.labels[0].min() >= 0 else data.groups
    if units is None:
        return None
    units, used = by_first_appearance(units), data.row_weights > 0
    leaders = first_rows(units[used])
    most = len(leaders) // 2
    if stratify:
        most = min(most, max(2, np.sort(np.bincount(data.y[used][leaders], minlength=2))[-2]))
    if most < 2:
        return None
    count, codes = min(most, _FOLDS_FOR_PAIRS), data.y if stratify else None
    return Folds(_deal(units, data.weights, codes, count, [seed, 0])[None])


def inner_labels(units: Array, weights: Array, codes: Array | None) -> Array:
    """The default split of the rows that have weight. With one unit, nothing can be held out."""
    used = weights > 0
    labels = np.full(len(units), IGNORED, np.int8)
    units = units if used.all() else by_first_appearance(units[used])
    if count := int(units.max()):
        dealt = _deal(units, None, None if codes is None else codes[used], None, [0, 0])
        if codes is not None and count >= MOST_HELD_OUT_TO_CALIBRATE:
            spare = np.random.default_rng(0).permutation(count + 1) >= MOST_HELD_OUT_TO_CALIBRATE
            dealt[spare[units]] = TRAINED
        labels[used] = dealt
    return labels


def tuning_labels(data: Dataset, trainings: Array) -> Array:
    """(B, n) an inner split for each row of weights. A lone group is split by its rows."""
    units, strata = inseparable(data), data.task.strata(data.y)
    labels = np.stack([inner_labels(units, weights, strata) for weights in trainings])
    if data.groups is not None and (lone := (labels == IGNORED).all(axis=1)).any():
        labels[lone] = tuning_labels(replace(data, groups=None), trainings[lone])
    return labels


def inseparable(data: Dataset) -> Array:
    """Units for inner splits: the user's groups, or else identical rows.

    Whether those are copies is not asked: the answer for a fold would depend on other rows.
    """
    return identical_rows(data.X) if data.groups is None else data.groups


def _deal(
    units: Array, weights: Array | None, codes: Array | None, cv: Any, seed: list[int]
) -> Array:
    """Deal whole units (numbered as they first appear) round the folds, class by class."""
    leaders = np.arange(len(units)) if weights is None else np.flatnonzero(weights)
    total = int(units.max()) + 1
    if total != len(units):
        # The first row with weight stands for its unit.
        leaders = np.sort(leaders[first_rows(units[leaders])])
    if len(leaders) < 2:
        raise ValueError(
            "all the rows are in one group, so none can be held out; give at least two groups"
        )
    if cv == "loo":
        return units
    if cv is None and len(leaders) <= MOST_LEFT_OUT_SINGLY:
        count = len(leaders)
    else:
        count = cv or DEFAULT_FOLDS
        if count > len(leaders):
            raise ValueError(
                f"cv asks for {count} folds but there are only {len(leaders)} rows "
                'or groups (copies of a row count once); ask for fewer, or pass cv="loo"'
            )
        order = np.random.default_rng(seed).permutation(len(leaders))
        if codes is not None:
            classes = by_first_appearance(codes[leaders])
            order = order[np.argsort(classes[order], kind="stable")]
        leaders = leaders[order]
    folds = np.zeros(total, np.int32)
    folds[units[leaders]] = np.arange(len(leaders), dtype=np.int32) % count
    return np.asarray(folds[units])


def _check_partition(labels: Array, data: Dataset) -> None:
    used = labels != IGNORED
    weighted = labels[used if data.weights is None else used & (data.weights > 0)]
    if not (weighted != weighted[:1]).any():
        raise ValueError(
            "a fold of cv leaves no rows to train on, or has none to test; "
            "give at least two folds with weight"
        )
    if data.groups is not None and (parted := _parted(labels, data.groups)).any():
        raise ValueError(
            f"cv splits the group of row {parted.argmax()} between training and test "
            "rows; pass a number of folds, or a splitter that keeps groups whole"
        )


def _warn_of_parted_copies(folds: Folds, copies: Array) -> None:
    for labels in folds.labels:
        if (parted := _parted(labels, copies)).any():
            message = (
                f"row {parted.argmax()} has copies in X, and cv trains on one while it tests "
                "another, which flatters the model; leave cv out or pass a number of folds. "
                "If they are separate samples, pass groups=np.arange(len(X))"
            )
            return warn(UserWarning(message))


def _parted(labels: Array, units: Array) -> Array:
    """(n,) True for some row of each unit that straddles a split."""
    used = labels != IGNORED
    side = np.empty(units.max() + 1, labels.dtype)
    side[units[used]] = labels[used]
    return np.asarray(used & (side[units] != labels))
