"""Reading a new table for a saved model."""

import argparse

from ..linalg.arrays import Array
from ..models.model import Model
from ..study.prediction import (
    WITH_LAYOUT,
    ColumnMatch,
    OtherMeasurementError,
    ReadingOptions,
    Saved,
    controls_of,
    match_columns,
    model_of,
)
from ..study.samples import Frame
from ..tables import Table
from ..tables.grids import resample_table
from .qc_options import correct_new_run, require_usable_flags
from .table_options import control_label, read_for_command, reading_options

# Forced on a file from another computer, these could misread it, so they are a second resort.
_NOTATION_OPTIONS = ("decimal", "encoding")
_LAYOUT_OPTIONS = ("samples", "variables", "include", "exclude", "sheet", "ids")


def read_corrected(
    arguments: argparse.Namespace, saved: Saved, target: str | list[str] | None = None
) -> tuple[Table, ColumnMatch]:
    """Read a table for a model; with --qc, correct it as in training, and drop its controls."""
    require_usable_flags(arguments, controls_of(saved))
    table, match = read_for_model(arguments, saved, target, arguments.metadata)
    if arguments.qc is None:
        return table, match
    table = correct_new_run(arguments, table, controls_of(saved), match.X)
    return table, ColumnMatch(Frame(table.X, table.variable_names), match.unused)


def read_for_model(
    arguments: argparse.Namespace,
    saved: Saved,
    target: str | list[str] | None = None,
    metadata: str | None = None,
) -> tuple[Table, ColumnMatch]:
    """Read `arguments.table`, with any targets, and match its columns to the model's.

    It is read as the training table was, or failing that afresh, since a new export may be laid
    out otherwise. With --resample, spectra are read on the model's axis as far as they cover it.
    """
    given = reading_options(arguments)
    remembered, axis = (saved.reading, saved.axis) if isinstance(saved, WITH_LAYOUT) else ({}, None)
    attempts: list[ReadingOptions] = []
    for forgotten in (_NOTATION_OPTIONS, (), _NOTATION_OPTIONS + _LAYOUT_OPTIONS):
        options = {name: value for name, value in remembered.items() if name not in forgotten}
        if options | given not in attempts:
            attempts.append(options | given)
    failures, columns = [], model_of(saved).snapshot.schema.columns
    chosen = "variables" in given
    keep = None if chosen and axis is not None else columns.names
    grid = columns.axis.positions if axis is None and columns.axis is not None else axis
    shared = {"metadata": metadata, "keep": keep, "controls": control_label(arguments)}
    for options in attempts:
        try:
            table = read_for_command(arguments.table, target, grid, **shared, **options)
            return table, _match_table(model_of(saved), table, grid, chosen)
        except ValueError as failure:
            failures.append(failure)
    raise failures[-1]


def _match_table(model: Model, table: Table, axis: Array | None, chosen: bool) -> ColumnMatch:
    """Match a table's columns to the model's; a refusal names any flag that would serve."""

    def match(table: Table) -> ColumnMatch:
        return match_columns(model, Frame(table.X, table.variable_names), axis, table.axis, chosen)

    try:
        return match(table)
    except OtherMeasurementError as failure:
        raise ValueError(f'{failure}, or give --variables "{failure.glob}"') from None
    except ValueError as failure:
        if axis is None:
            raise
        try:
            match(resample_table(table, axis))
        except ValueError:
            raise failure from None
        raise ValueError(f"{failure}, or interpolate them with --resample") from None
