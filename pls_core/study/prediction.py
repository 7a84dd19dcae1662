"""Applying a saved model to a new table: matching its columns, and tabulating the predictions."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..core.columns import is_invented_name
from ..core.dataframes import normalise_names
from ..core.errors import warn
from ..core.tasks import Classification, Regression
from ..inspection.diagnostics import Diagnostics
from ..inspection.simca import SIMCA
from ..linalg.arrays import Array
from ..models.model import Model, accepts_missing_values
from ..models.pca import PCA
from ..models.roles import Classifier, Regressor
from ..models.search import Search
from ..tables.grids import find_positions
from ..tables.headings import label_and_unit
from .samples import Frame
from .wording import format_names

Cell = str | float | bool | None
Column = tuple[str, Array]  # a heading, and a value for each row
ReadingOptions = dict[str, str | bool | list[str]]  # keyword arguments of `read_table`

_UNITS = frozenset({"nm", "um", "μm", "cm", "ppm", "ev", "kev", "hz"})
# These say that a number is a position, and nothing of what was measured there.
_NEUTRAL_WORDS = frozenset({"x", "wl", "wn", "wavelength", "wavenumber", "lambda"})


class OtherMeasurementError(ValueError):
    """Raised if a table's columns lie on the model's axis, but are named for something else."""

    def __init__(self, wanted: str, given: str) -> None:
        super().__init__(
            f'the model was fitted to columns such as "{wanted}", and the table has "{given}"; if '
            "they are the same measurement, rename them"
        )
        self.glob = "*".join(label_and_unit(given) or ())  # matches the table's columns


@dataclass(frozen=True, eq=False)
class ControlLevel:
    """What the pooled controls of a corrected training run read; later runs are brought to it."""

    variables: tuple[str, ...] = field(repr=False)
    values: Array = field(repr=False)  # (p,)
    order: str | None  # the names of the columns that described that run
    batch: str | None


@dataclass(frozen=True, eq=False)
class Calibration(Diagnostics):
    """What `pls-core fit` saves: a model and its limits, with the layout of its training table."""

    targets: tuple[str, ...]
    axis: Array | None = field(repr=False)
    reading: ReadingOptions  # how that table was read, which a new file may need too
    controls: ControlLevel | None = None

    @property
    def has_spectra(self) -> bool:
        """Whether the table had an axis, which genes or peaks that are numbered in order lack."""
        return self.axis is not None


@dataclass(frozen=True, eq=False)
class Authenticator:
    """What `pls-core fit --model simca` saves: a SIMCA, with the layout of its training table."""

    model: SIMCA
    targets: tuple[str, ...]  # empty if all the samples were one class, with no name
    axis: Array | None = field(repr=False)
    reading: ReadingOptions


Saved = Model | Diagnostics | Authenticator  # what a file may hold, faces apart
WITH_LAYOUT = (Calibration, Authenticator)  # these have `targets`, `axis` and `reading`


@dataclass(frozen=True, eq=False)
class ColumnMatch:
    """The columns of a new table, lined up with a model's variables."""

    X: Frame  # under the model's own names, and in its order
    unused: tuple[str, ...] = ()  # the names of the columns that the model does not have


def match_columns(
    model: Model, X: Frame, model_axis: Array | None, axis: Array | None, chosen: bool = False
) -> ColumnMatch:
    """Line up the columns of X with a model's variables, by name or else by axis position.

    Nothing is interpolated. Raise ValueError if a variable that the model needs is absent.
    Columns named for another measurement are refused too, unless the user has `chosen` them.
    """
    columns = model.snapshot.schema.columns
    if columns.names is None:
        return _match_in_order(columns.count, X)
    if _is_headerless(columns.names) and _is_headerless(X.columns):
        match = _match_in_order(columns.count, X)
        return ColumnMatch(Frame(match.X.cells, columns.names))
    invented = np.array(list(map(is_invented_name, columns.names)))
    if invented.any():
        model_axis = None
    elif model_axis is None and columns.axis is not None:
        model_axis = columns.axis.positions
    given, wanted = normalise_names(X.columns, columns.names)
    if given == wanted and invented.mean() < 0.5:  # the real names vouch for the order
        return ColumnMatch(Frame(X.cells, columns.names))
    index_of = {name: index for index, name in enumerate(given)}
    indices = np.array([index_of.get(name, -1) for name in wanted])
    indices[invented] = -1
    if (indices < 0).any() and model_axis is not None and axis is not None:
        if not chosen:
            _require_same_measurement(columns.names[0], X.columns[0])
        indices = find_positions(axis, model_axis)
    names = np.array(columns.names, object)
    if len(lacking := names[(indices < 0) & model.snapshot.required_columns.required]):
        remedy = "add them under those names"
        if any(map(is_invented_name, lacking)):
            remedy = (
                "the training table did not name them, so they cannot be recognised. Name them "
                "in both files, and fit again"
            )
        elif model_axis is not None and axis is not None:
            remedy = (
                f"it has {describe_axis(axis)}, and the model {describe_axis(model_axis)}. "
                "Export the spectra on the model's grid, or fit again on this one"
            )
        raise ValueError(
            f"the table lacks {len(lacking):,} of the model's {len(names):,} variables "
            f"({format_names(lacking, 8)}); {remedy}"
        )
    used = indices[indices >= 0]
    unused = tuple(np.delete(np.array(X.columns, object), used))
    if unused:
        warn(UserWarning(f"the model does not use these columns: {format_names(unused, 50)}"))
    return ColumnMatch(Frame(X.cells[:, used], tuple(names[indices >= 0])), unused)


def describe_axis(axis: Array) -> str:
    """Return the length and range of an axis in words, as "200 positions from 1100 to 2493"."""
    return f"{len(axis):,} positions from {axis[0]:g} to {axis[-1]:g}"


def unusable_rows(model: Model, X: Frame) -> Array:
    """Return a mask (n,) of the rows that the model cannot predict.

    They are empty, or have an infinite cell, or missing values that the model cannot fill.
    """
    missing = np.isnan(X.cells)
    accepts_missing = accepts_missing_values(
        model.best_model_ if isinstance(model, Search) else model
    )
    incomplete = missing.all(axis=1) if accepts_missing else missing.any(axis=1)
    return np.asarray(incomplete | np.isinf(X.cells).any(axis=1))


def _require_same_measurement(wanted: str, given: str) -> None:
    """Raise ValueError if two names on an axis contradict each other, as "dry_900" and "wet_900".

    A name that only says less, as "900" does, contradicts nothing.
    """
    ours, theirs = (
        set(re.findall(r"[^\W\d_]+", " ".join(label_and_unit(name) or ()).casefold()))
        - _NEUTRAL_WORDS
        for name in (wanted, given)
    )
    only_ours, only_theirs = ours - theirs, theirs - ours
    if (only_ours & _UNITS and only_theirs & _UNITS) or (
        only_ours - _UNITS and only_theirs - _UNITS
    ):
        raise OtherMeasurementError(wanted, given)


def _is_headerless(names: Sequence[str]) -> bool:
    """Return whether these are the names that the reader gives to a file with no header."""
    return all(name.startswith("column") and is_invented_name(name) for name in names)


def _match_in_order(count: int, X: Frame) -> ColumnMatch:
    """Take the columns of X in their order, with a warning, for a model without names."""
    if len(X.columns) != count:
        raise ValueError(
            f"the model has {count:,} variables with no names, and the table {len(X.columns):,}; "
            "choose the model's with --variables or --exclude"
        )
    warn(UserWarning("the model's variables have no names, so the columns are taken in order"))
    return ColumnMatch(X)


def model_of(saved: Saved) -> Model:
    """Return the fitted model in a loaded file, which may hold it bare or with its diagnostics."""
    model: Model = saved.model if isinstance(saved, (Diagnostics, Authenticator)) else saved
    return model


def controls_of(saved: Saved) -> ControlLevel | None:
    """Return the level of a saved model's controls, or None if its run was not corrected."""
    return saved.controls if isinstance(saved, Calibration) else None


def prediction_table(saved: Saved, X: Frame, names: Array) -> dict[str, list[Cell]]:
    """Return a table, as columns by heading, of each row's name, prediction and outlier flags.

    A row that cannot be predicted keeps its place, with None in each of those answers.
    """
    usable = ~unusable_rows(model_of(saved), X)
    if not usable.all():
        infinite = "infinite or " * bool(np.isinf(X.cells).any())
        where = format_names(names[~usable], 50)
        problem = f"{infinite}missing cells that the model cannot fill, in {where}"
        if not usable.any():
            raise ValueError(f"every row has {problem}; complete them")
        warn(UserWarning(f"there is no prediction for rows with {problem}"))
    columns: dict[str, list[Cell]] = {"sample": names.tolist()}
    for heading, values in _answer_columns(saved, X.select_rows(usable)):
        cells = np.full(len(names), None, object)
        cells[usable] = values.tolist()
        while heading in columns:  # a target may be called "sample" or "outlier"
            heading += "_"
        columns[heading] = cells.tolist()
    if (n_missing := np.isnan(X.cells).sum(axis=1)).any():
        columns["missing_cells"] = n_missing.tolist()
    return columns


def _answer_columns(saved: Saved, X: Frame) -> Iterator[Column]:
    """Yield the output columns for X: predictions or PCA scores, then any outlier measures."""
    model = model_of(saved)
    task = model.snapshot.schema.task
    targets = saved.targets if isinstance(saved, WITH_LAYOUT) else ()
    in_range = None
    if isinstance(model, PCA):
        for number, scores in enumerate(np.asarray(model.transform(X)).T, 1):
            yield f"PC{number}", scores
    elif isinstance(model, SIMCA):
        has_labels = bool(targets) or not isinstance(saved, Authenticator)
        yield from _acceptance_columns(model, X, (*targets, "class")[0] if has_labels else None)
    elif isinstance(task, Classification):
        assert isinstance(model, (Classifier, Search))
        yield targets[0] if targets else "class", np.asarray(model.predict(X))
        for label, probabilities in zip(task.classes, model.predict_proba(X).T):
            yield f"probability_{label}", probabilities.round(6)
    else:
        assert isinstance(model, (Regressor, Search)) and isinstance(task, Regression)
        targets = targets or task.names or (("prediction",) if task.n_outputs == 1 else task.labels)
        if isinstance(saved, Diagnostics):
            interval = saved.prediction_interval(X)
            parts = {"": interval.predicted, "_lower": interval.lower, "_upper": interval.upper}
            predicted, (lowest, highest) = interval.predicted.reshape(len(X), -1), saved.y_range
            in_range = ((lowest <= predicted) & (predicted <= highest)).all(axis=1)
        else:
            parts = {"": np.asarray(model.predict(X))}
        yield from _columns_by_target(targets, parts)
    if isinstance(saved, Diagnostics):
        yield from _outlier_columns(saved, X, in_range)


def _acceptance_columns(model: SIMCA, X: Frame, target: str | None) -> Iterator[Column]:
    """Yield each row's class, whether any class accepts it, and its distance from each.

    Without a `target` the one class has no name, so none is given.
    """
    if target is not None:
        yield target, model.predict(X)
    yield "accepted", np.asarray(model.accepts(X).any(axis=1))
    for label, distances in zip(model.classes_, model.distances(X).T):
        yield "distance" if target is None else f"distance_{label}", distances


def _columns_by_target(targets: Sequence[str], parts: dict[str, Array]) -> Iterator[Column]:
    """Yield each target's column of each array in `parts`, headed by its name plus that key."""
    for index, target in enumerate(targets):
        for suffix, values in parts.items():
            yield target + suffix, values.reshape(len(values), -1)[:, index]


def _outlier_columns(
    diagnostics: Diagnostics, X: Frame, in_range: Array | None
) -> Iterator[Column]:
    """Yield the outlier flags of the rows of X, and their T² and Q divided by the limits.

    `in_range` (n,) says whether a regression's predictions lie within the training range of y.
    """
    outliers = diagnostics.outliers(X)
    yield "outlier", outliers.outlying
    if in_range is not None:
        yield "outside_range", ~in_range | outliers.extrapolated
    with np.errstate(all="ignore"):
        ratios = np.round([outliers.t2 / outliers.t2_limit, outliers.q / outliers.q_limit], 3)
    yield from zip(("t2_ratio", "q_ratio"), ratios)
