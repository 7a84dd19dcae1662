"""The options of `pls-core fit` that name the variables and write a paper's tables.

`fit` calls `check_arguments` first. Before anything is printed, drawn or prepared, it calls
``study = annotate(arguments, study)``. That study's `diagnostics` keep the export's column names,
so the model is saved from it as from any other.
"""

import argparse
import math
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..core.text import format_table
from ..preprocessing import Log, Normalise
from ..study.analysis import Study
from ..study.catalogue import SIMCA_NAME
from ..study.class_differences import (
    FALSE_DISCOVERY_RATE,
    Differences,
    count_discoveries,
    find_differences,
    unknown_scale,
)
from ..study.difference_section import add_differences, clearest_differences, variable_table
from ..study.held_out_scores import held_out_scores
from ..study.step_names import parse_steps
from ..study.variable_labels import rename_variables
from ..study.wording import format_count, format_names
from ..tables.annotation import read_annotation
from .common import UsageError, join_lines, output_path
from .csv_output import format_csv, write_csv
from .extras import Extras
from .table_options import flag_for, require_separate_outputs

_OPTIONS = ("annotation", "variables_out", "scores_out", "adjust", "log_base")
_LOG_BASES = {"2": 2.0, "e": math.e, "10": 10.0, "none": None}
_MAX_PRINTED = 5
_DIGITS = 12


def add_arguments(command: argparse.ArgumentParser) -> None:
    """Add the flags for the variables' names, and for the tables of variables and of scores."""
    add = command.add_argument_group("tables for a paper").add_argument
    add("--annotation", metavar="FILE_OR_SHEET", help="a table of the variables' own names")
    add(
        "--variables-out",
        type=output_path,
        metavar="FILE.csv",
        help="write each variable's fold change, p, q and VIP",
    )
    add(
        "--scores-out",
        type=output_path,
        metavar="FILE.csv",
        help="write each sample's held-out score and prediction",
    )
    add(
        "--adjust",
        action="append",
        metavar="COLUMN",
        help="adjust fold changes, p and q, but not the model, for this column; may be repeated",
    )
    add(
        "--log-base",
        choices=list(_LOG_BASES),
        help="for fold changes: the base of values that are logarithms already, or none",
    )


def check_arguments(arguments: argparse.Namespace) -> None:
    """Raise UsageError if these flags do not go with the others, or a file would be replaced."""
    for name in filter(vars(arguments).get, _OPTIONS):
        if arguments.model == SIMCA_NAME:
            raise UsageError(f"{flag_for(name)} does not go with --model simca; leave one out")
        if not arguments.table and name in ("annotation", "adjust"):
            raise UsageError(f"{flag_for(name)} needs a TABLE; give it first")
    given = [arguments.metadata, arguments.test, arguments.test_metadata, arguments.annotation]
    require_separate_outputs(
        [arguments.output, arguments.report, arguments.variables_out, arguments.scores_out],
        [*(arguments.table or ()), *(arguments.transfer or ()), *given],
    )


def annotate(arguments: argparse.Namespace, study: Study) -> Study:
    """Return the study with its variables named as --annotation says, and a note on that."""
    if not arguments.annotation:
        return study
    columns = study.samples.X.columns
    names = read_annotation(arguments.annotation, Path(arguments.table[0]), columns)
    note = f"The annotation names {len(names):,} of {format_count(len(columns), 'variable')}."
    if unnamed := [column for column in columns if column not in names]:
        note += f" These keep their headings: {format_names(unnamed, 5)}."
    return rename_variables(replace(study, samples=study.samples.with_note(note)), names)


def prepare(arguments: argparse.Namespace, study: Study) -> Extras:
    """Return the comparison of the classes, and the files that the flags ask for."""
    for name in filter(vars(arguments).get, _OPTIONS[1:]):
        if study.validation is None:
            raise UsageError(f"{flag_for(name)} needs something to predict; name it with --target")
        if name in ("adjust", "log_base") and not study.samples.has_classes:
            raise UsageError(f"{flag_for(name)} is for comparing classes; leave it out")
    differences = _compare(arguments, study)
    files = []
    if arguments.variables_out:
        files.append(("variables", arguments.variables_out, variable_table(study, differences)))
    if arguments.scores_out:
        files.append(("held-out scores", arguments.scores_out, held_out_scores(study)))

    def write() -> list[str]:
        for _, path, columns in files:
            write_csv(path, format_csv([list(columns), *zip(*columns.values())], _DIGITS))
        return [f"Wrote the {what} to {path}." for what, path, _ in files]

    if differences is None:
        return Extras(write=write)
    table = differences.table
    sentences = join_lines([count_discoveries(table), *differences.method])
    leading = format_table(clearest_differences(study, differences, _MAX_PRINTED), left=1)
    summary = {
        "test": table.test,
        "ratio": table.ratio,
        "adjusted_for": arguments.adjust or [],
        "discoveries": int((table.columns["q"] < FALSE_DISCOVERY_RATE).sum()),
    }
    return Extras(
        blocks=[f"{sentences}\n{leading}"],
        data={"comparison": summary},
        sections=[lambda page: add_differences(page, study, differences)],
        write=write,
    )


def _compare(arguments: argparse.Namespace, study: Study) -> Differences | None:
    """Compare the classes if a flag asks for it, or if the table is one of omics and allows it."""
    samples, steps = study.samples, parse_steps(arguments.steps or "")
    if study.validation is None or not samples.has_classes:
        return None
    takes_logs = any(isinstance(step, Log) for step in steps)
    log_base = _LOG_BASES.get(arguments.log_base)
    if log_base and any(isinstance(step, (Log, Normalise)) for step in steps):
        raise UsageError(
            "--log-base says that the values are logarithms, but --steps treats them as raw "
            "intensities; leave out one or the other"
        )
    doubt = None if arguments.log_base else unknown_scale(samples, steps)
    if arguments.variables_out or arguments.adjust or arguments.log_base:
        if doubt:
            raise ValueError(
                f"a fold change needs the scale, and {doubt}; pass --log-base 2, e or 10 for "
                "logarithms, or --log-base none for raw values"
            )
        try:
            return find_differences(samples, steps, arguments.adjust or (), log_base)
        except ValueError as error:
            raise ValueError(str(error).replace("log_base=", "--log-base 2, e or 10")) from None
    if samples.axis is None and not doubt and (takes_logs or arguments.annotation):
        with suppress(ValueError):  # a test that nobody asked for must not cost them the model
            return find_differences(samples, steps, (), None)
    return None
