"""A table as a study takes it: the task, the rows that can be used, and which belong together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..core.copies import find_copies
from ..core.dataset import Dataset
from ..core.errors import warn
from ..core.targets import by_first_appearance
from ..core.tasks import Task
from ..linalg.arrays import Array
from .frame import Frame, Series
from .replicates import by_likeness, by_name, joined
from .wording import counted, named

TASKS = REGRESSION, CLASSIFICATION, EXPLORATION = "regression", "classification", "exploration"

_MOST_CODES = 10  # more whole numbers than this are amounts
_LEAST_IN_A_CLASS = 3  # one to hold out, and two to learn its spread from
_LEAST_SAMPLES = 6


@dataclass(frozen=True, eq=False)
class Samples:
    X: Frame
    names: Array  # (n,)
    axis: Array | None
    targets: tuple[str, ...]
    y: Any  # (n,) text for classes; (n,) or (n, q) amounts; or None
    replicates: Array  # (n,) shared by the rows of one sample
    units: Array  # (n,) shared by rows that must stay in one fold
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.names)

    @property
    def groups(self) -> Array | None:
        return None if self.units.max() + 1 == len(self) else self.units

    @property
    def has_classes(self) -> bool:
        return self.y is not None and self.y.dtype.kind == "U"

    @property
    def named_y(self) -> Any:
        """y as a model should be given it, so that it knows what it predicts."""
        if self.has_classes:
            return self.y
        return Series(self.y, self.targets[0]) if self.y.ndim == 1 else Frame(self.y, self.targets)

    def noting(self, note: str) -> "Samples":
        return replace(self, notes=(*self.notes, note))

    def without(self, rows: Any, why: str) -> "Samples":
        """Less these rows, which a warning names."""
        if not rows.any():
            return self
        if rows.all():
            raise ValueError(f"every row has {why}; check the target and the table")
        count, kept = int(rows.sum()), ~rows
        warn(
            UserWarning(
                f"left out {counted(count, 'row')} with {why}: {named(self.names[rows], 50)}"
            )
        )
        return replace(
            self,
            X=self.X.rows(kept),
            names=self.names[kept],
            y=None if self.y is None else self.y[kept],
            replicates=by_first_appearance(self.replicates[kept]),
            units=by_first_appearance(self.units[kept]),
        )


def infer_task(y: Any, targets: Sequence[str]) -> tuple[str, str]:
    """The task, and why."""
    if y is None:
        return EXPLORATION, "no --target was given"
    if y.dtype.kind not in "fiu":
        return CLASSIFICATION, f"{named(targets)} holds text"
    if len(targets) > 1:
        return REGRESSION, f"{named(targets)} hold numbers"
    values = np.unique(y[~np.isnan(y)])
    if not 1 < len(values) <= min(_MOST_CODES, len(y) / 2) or (values % 1).any():
        return REGRESSION, f"{named(targets)} holds numbers"
    few = f"{named(targets)} holds only the whole numbers {', '.join(f'{v:g}' for v in values)}"
    if len(values) == 2 or (values[0] in (0, 1) and (np.diff(values) == 1).all()):
        return CLASSIFICATION, f"{few}; if they are amounts, pass --task regression"
    return REGRESSION, f"{few}; if they are classes, pass --task classification"


def samples_of(table: Any, task: str, groups: str | None = None) -> Samples:
    """The rows of a `Table` that have measurements and, unless it is explored, a target."""
    X, names = Frame(table.X, tuple(table.variable_names)), np.array(table.sample_names, object)
    notes, labels = list(table.notes), None
    if groups is not None:
        X, labels = _group_labels(table, X, groups)
    _require_finite(X.cells, X.columns, names)
    copies = find_copies(Dataset.of(Task, X.cells, None, None, None, False))
    replicates = joined(_codes(names), np.arange(len(X)) if copies is None else copies)
    if (count := int(replicates.max()) + 1) < len(X):
        notes.append(
            f"Rows that share a name, or are copies, count as replicates and stay in one fold: "
            f"{len(X):,} rows of {counted(count, 'sample')}."
        )
    units = replicates if labels is None else joined(replicates, _codes(labels))
    if labels is not None:
        notes.append(
            f'Rows with the same "{groups}" stay in one fold: '
            f"{counted(int(units.max()) + 1, 'group')}."
        )
    targets = tuple(table.target_names or ())
    y = _target(table.y, targets, task)
    if y is not None and y.dtype.kind == "f":
        _require_finite(y.reshape(len(y), -1), targets, names)
    samples = Samples(X, names, table.axis, targets, y, replicates, units, tuple(notes))
    samples = samples.without(np.isnan(X.cells).all(axis=1), "no measurements")
    if task == EXPLORATION:
        return samples
    blank = samples.y == "" if samples.has_classes else np.isnan(samples.y)
    return samples.without(blank.reshape(len(samples), -1).all(axis=1), f"no {named(targets)}")


def with_hidden_replicates(samples: Samples) -> Samples:
    """With the rows of one sample in one fold, although their names differ."""
    stems = joined(samples.replicates, by_name(samples.names, samples.y))
    samples = _regrouped(samples, stems, "whose names are blank or differ only in a suffix")
    alike = by_likeness(samples.X.cells, samples.y, stems, samples.axis is not None)
    return _regrouped(samples, alike, "that are far more alike than other rows")


def _regrouped(samples: Samples, replicates: Array, which: str) -> Samples:
    if replicates.max() == samples.replicates.max():
        return samples
    grown = (
        np.bincount(replicates)[replicates] > np.bincount(samples.replicates)[samples.replicates]
    )
    example = named(samples.names[replicates == replicates[grown.argmax()]], 4)
    return replace(samples, replicates=replicates, units=joined(replicates, samples.units)).noting(
        f"Rows with the same target {which}, such as {example}, count as replicates and stay in "
        f"one fold: {len(samples):,} rows of {counted(int(replicates.max()) + 1, 'sample')}."
    )


def _require_finite(cells: Array, columns: Sequence[str], names: Array) -> None:
    rows, places = np.nonzero(np.isinf(cells))
    if len(rows):
        raise ValueError(
            f"there is an infinite value for {named(names[rows])}, in "
            f"{named(columns[place] for place in places.tolist())}; correct it, or empty the cell"
        )


def fit_for_validation(samples: Samples) -> Samples:
    """Less any class too small to validate. What cannot be validated at all is refused."""
    if (count := int(samples.replicates.max()) + 1) < _LEAST_SAMPLES:
        raise ValueError(
            f"there are only {counted(count, 'usable sample')} (replicates count "
            f"once), too few to validate a model; measure at least {_LEAST_SAMPLES}"
        )
    if samples.units.max() == 0:
        raise ValueError(
            "all the rows are in one group, so none can be held out; choose another column for "
            "--groups, and give different samples different names"
        )
    if samples.has_classes:
        return _without_small_classes(samples)
    for name, column in zip(samples.targets, samples.y.reshape(len(samples), -1).T):
        if len(np.unique(column[~np.isnan(column)])) < 2:
            raise ValueError(
                f'"{name}" does not vary, so there is nothing to predict; check --target'
            )
    return samples


def _without_small_classes(samples: Samples) -> Samples:
    def is_small(rows: Array) -> bool:
        too_few = len(set(samples.replicates[rows])) < _LEAST_IN_A_CLASS
        return too_few or len(set(samples.units[rows])) < 2

    classes = np.unique(samples.y)
    small = [label for label in classes if is_small(samples.y == label)]
    rule = f"each needs {_LEAST_IN_A_CLASS} samples, not all in one group"
    rows = np.isin(samples.y, small)
    if len(classes) == 1:
        raise ValueError(f"every sample is {named(classes)}, so there is one class; check --target")
    if len(classes) - len(small) < 2 or rows.mean() > 0.5:
        raise ValueError(
            f"of the {len(classes)} classes of {named(samples.targets)}, these are too small to "
            f"validate ({rule}): {named(small)}; merge classes, add samples, or check --target "
            "and --groups"
        )
    why = f"a class too small to validate or ever predict ({named(small)}; {rule})"
    return samples.without(rows, why)


def _target(y: Any, targets: tuple[str, ...], task: str) -> Any:
    if y is None:
        if task != EXPLORATION:
            raise ValueError(f"{task} needs something to predict; name it with --target")
        return None
    y, numeric = y[:, 0] if y.shape[1:] == (1,) else y, y.dtype.kind in "fiu"
    if numeric and task != CLASSIFICATION:
        return y.astype(float)
    if y.ndim > 1:
        raise ValueError(
            f"classes are fitted one target at a time, not {named(targets)}; run fit once for each"
        )
    if task == REGRESSION:
        raise ValueError(
            f"{named(targets)} holds text, such as {named(filter(None, map(_label, y)), 3)}, and "
            "regression needs numbers; list text that means no value in --missing-values"
        )
    return np.array([_label(cell) for cell in y])


def _label(cell: Any) -> str:
    if cell is None or cell != cell:
        return ""
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)


def _group_labels(table: Any, X: Frame, name: str) -> tuple[Frame, Any]:
    """X without that column, which is no predictor, and the column."""
    if name in table.info:
        return X, table.info[name]
    if name not in X.columns:
        raise ValueError(
            f'there is no column "{name}" for --groups; the other columns are '
            f"{named(table.info) or 'none'}. Rows that share a sample name need no --groups"
        )
    place = X.columns.index(name)
    others = X.columns[:place] + X.columns[place + 1 :]
    return Frame(np.delete(X.cells, place, axis=1), others), X.cells[:, place]


def _codes(labels: Any) -> Array:
    """A number for each label. Blank ones have nothing in common."""
    numbers: dict[object, int] = {}
    keys = (_label(label) or row for row, label in enumerate(labels))
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])
