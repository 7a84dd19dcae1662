"""Turning the user's `cv` into folds."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ..linalg import blocks, memory
from ..linalg.arrays import Array, Source
from .dataset import Dataset
from .parameters import is_count, require, require_count
from .plans import IGNORED, TRAINED, Folds
from .targets import as_groups, by_first_appearance

MOST_LEFT_OUT_SINGLY = 100
DEFAULT_FOLDS = 10
# A classifier keeps K × G logits for each held-out unit, and this many settle its two choices.
MOST_HELD_OUT_TO_CALIBRATE = 20_000
_FORMS = '"loo", a number of folds (2 or more), one fold label for each row, or a splitter'


def make_folds(
    cv: Any, data: Dataset, repeats: int = 1, seed: int = 0, stratify: bool = True
) -> Folds:
    require_count("repeats", repeats)
    require_count("seed", seed, least=0)
    expected = "1 unless cv is a number of folds, because other splits are the same each time"
    require(repeats == 1 or is_count(cv), "repeats", repeats, expected)
    if cv is None or isinstance(cv, str) or np.isscalar(cv):
        require(cv is None or cv == "loo" or is_count(cv, least=2), "cv", cv, _FORMS)
        memory.require_memory(repeats * data.n, f"{repeats:,} repeats", "ask for fewer")
        units = np.arange(data.n) if data.groups is None else data.groups
        codes = data.task.strata(data.y) if stratify else None
        dealt = [_deal(units, data.weights, codes, cv, [seed, repeat]) for repeat in range(repeats)]
        return Folds(np.stack(dealt))
    if _gives_pairs(cv):
        folds = Folds(_from_pairs(_pairs(cv, data), data.n))
    else:
        given = list(cv) if isinstance(cv, range) else cv
        folds = Folds(np.asarray(as_groups(given, data.n, "cv"))[None])
    for labels in folds.labels:
        _check_partition(labels, data)
    return folds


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


def inseparable(data: Dataset) -> Array:
    """Units for inner splits: the user's groups, joined wherever they share an identical row."""
    copies = by_first_appearance(row_hashes(data.X))
    return copies if data.groups is None else join(copies, data.groups)


def join(left: Array, right: Array) -> Array:
    """The coarsest grouping in which rows that share either label are together."""
    units = left
    while True:
        before = units
        for labels in (right, left):
            lowest = np.full(labels.max() + 1, len(units))
            np.minimum.at(lowest, labels, units)
            units = lowest[labels]
        if (units == before).all():
            return by_first_appearance(units)


def row_hashes(X: Source) -> Array:
    """(n,) integers that are equal for equal rows. Exact arithmetic, so position cannot matter."""
    odd = np.random.default_rng(0).integers(2**63, size=X.shape[1], dtype=np.uint64) * 2 + 1

    def of_block(block: Array) -> Array:
        bits = np.add(block, 0.0, dtype=float).view(np.uint64)  # adding zero turns -0.0 into 0.0
        bits ^= bits >> 31
        return np.asarray(np.einsum("ij,j->i", bits, odd))

    return blocks.stack_blocks(X, of_block, cells=memory.BLOCK // 8)


def _deal(
    units: Array, weights: Array | None, codes: Array | None, cv: Any, seed: list[int]
) -> Array:
    """Deal whole units (numbered as they first appear) round the folds, class by class."""
    leaders = np.arange(len(units)) if weights is None else np.flatnonzero(weights)
    total = int(units.max()) + 1
    if total != len(units):
        # The first row with weight stands for its unit.
        leaders = np.sort(leaders[np.unique(units[leaders], return_index=True)[1]])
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
                'or groups; ask for fewer, or pass cv="loo"'
            )
        order = np.random.default_rng(seed).permutation(len(leaders))
        if codes is not None:
            classes = by_first_appearance(codes[leaders])
            order = order[np.argsort(classes[order], kind="stable")]
        leaders = leaders[order]
    folds = np.zeros(total, np.int32)
    folds[units[leaders]] = np.arange(len(leaders), dtype=np.int32) % count
    return np.asarray(folds[units])


def _gives_pairs(cv: Any) -> bool:
    if isinstance(cv, (list, tuple)):
        return bool(cv) and isinstance(cv[0], (list, tuple)) and len(cv[0]) == 2
    splits = hasattr(cv, "split") and not hasattr(cv, "__len__")
    return splits or hasattr(cv, "get_n_splits") or hasattr(cv, "__next__")


def _pairs(cv: Any, data: Dataset) -> Iterable[tuple[Any, Any]]:
    pairs: Iterable[tuple[Any, Any]] = cv
    if hasattr(cv, "split"):
        strata = data.task.strata(data.y)
        y = data.task.decoded(data.y) if strata is None else strata
        pairs = cv.split(data.X, y, data.groups)
    return pairs


def _from_pairs(pairs: Iterable[tuple[Any, Any]], n: int) -> Array:
    """Pack consecutive (train, test) pairs into one partition for as long as they fit in it."""
    partitions: list[Array] = []
    fold = 0
    for train, test in pairs:
        train, test = np.arange(n)[train], np.arange(n)[test]
        uses = np.bincount(np.concatenate([train, test]), minlength=n)
        if uses.max() > 1 or not len(test):
            raise ValueError(
                "a split of cv tests no row, or uses a row twice, as in both its "
                "training and its test rows; give splits that keep them apart"
            )
        last = partitions[-1] if partitions else None
        if last is None or (last[test] != TRAINED).any() or ((last == IGNORED) == uses).any():
            partitions.append(np.where(uses, TRAINED, IGNORED).astype(np.int32))
            fold = 0
        partitions[-1][test] = fold
        fold += 1
    if not partitions:
        raise ValueError(f"cv gave no splits (a generator can be used once); pass {_FORMS}")
    return np.stack(partitions)


def _check_partition(labels: Array, data: Dataset) -> None:
    used = labels != IGNORED
    if len(np.unique(labels[used & (data.row_weights > 0)])) < 2:
        raise ValueError(
            "a fold of cv leaves no rows to train on, or has none to test; "
            "give at least two folds with weight"
        )
    if data.groups is not None:
        side = np.empty(data.groups.max() + 1, labels.dtype)
        side[data.groups[used]] = labels[used]
        straddles = used & (side[data.groups] != labels)
        if straddles.any():
            raise ValueError(
                f"cv splits the group of row {straddles.argmax()} between training and test "
                "rows; pass a number of folds, or a splitter that keeps groups whole"
            )
