"""`pls-core check`: judge a saved model by new samples, and correct its bias and slope."""

import argparse
import warnings
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from ..core.tasks import Classification, Regression
from ..inspection.checks import Check, check
from ..inspection.diagnostics import Diagnostics
from ..linalg.arrays import Array
from ..storage import read_saved, save
from ..study.check_figures import figures_table
from ..study.prediction import Calibration, unusable_rows
from ..study.samples import CLASSIFICATION, samples_from_table
from ..study.target_units import refuse_hundredfold_target
from ..study.wording import Columns, format_count, format_names
from ..tables import Table
from . import qc_options
from .common import Output, UsageError, join_lines, output_path
from .model_table import read_corrected, read_for_model
from .provenance import provenance
from .table_options import TABLE_HELP, add_table_options, require_separate_outputs

_FAILED = 3  # the exit code


def add_arguments(command: argparse.ArgumentParser) -> None:
    """Add the arguments of `pls-core check` to its parser."""
    command.add_argument("model", metavar="MODEL", help="a file written by fit")
    command.add_argument("table", metavar="TABLE", help=TABLE_HELP)
    command.add_argument(
        "--target",
        action="append",
        metavar="COLUMN",
        help="the reference values, if not under the model's own names; once for each target",
    )
    command.add_argument("--metadata", metavar="FILE", help="a table with the reference values")
    command.add_argument("--groups", metavar="COLUMN", help="the batch of each sample")
    command.add_argument(
        "--correct", action="store_true", help="remove the bias, and the slope if that helps"
    )
    command.add_argument(
        "-o", "--output", type=output_path, metavar="NEW.npz", help="the corrected model"
    )
    command.add_argument(
        "--report", type=output_path, metavar="FILE.html", help="a page with control charts"
    )
    qc_options.add_arguments(command)
    add_table_options(command)


def run(arguments: argparse.Namespace) -> Output:
    """Check a saved model against a table, and write any corrected model and report."""
    if arguments.correct != bool(arguments.output):
        raise UsageError("--correct and -o NEW go together; the corrected model is a new file")
    inputs = [arguments.model, arguments.table, arguments.metadata]
    require_separate_outputs([arguments.output, arguments.report], inputs)
    saved = read_saved(arguments.model)
    if not isinstance(saved, Diagnostics):
        raise ValueError(
            f"{arguments.model} holds no limits or errors to check against; give a file that "
            "pls-core fit wrote for a regression, a classifier or a PCA, or a saved diagnose()"
        )
    found, notes = _check_table(arguments, saved)
    corrected = found.corrected() if arguments.correct else None
    if found.spectra.count:
        outlying = np.array(found.outliers.sample_names)[found.outliers.outlying]
        notes.append(f"Unlike the training samples, so check them: {format_names(outlying)}.")
    page, written = None, []
    if arguments.report:  # drawn before anything is written, so that Ctrl-C changes neither file
        from ..study.check_page import check_page  # and with it every plot, so only on demand

        title = f"Check of {Path(arguments.model).name} on {Path(arguments.table).name}"
        page = check_page(found, title, notes, provenance(arguments, "check", ("model", "table")))
    if corrected is not None:
        save(corrected, arguments.output)
        written += [*_describe_correction(found), f"Saved it as {arguments.output}."]
    elif found.action == "correct":
        written.append("To correct it, add --correct -o NEW.npz.")
    if page is not None:
        page.save(arguments.report)
        written.append(f"Wrote the report to {arguments.report}.")
    parts = [found.verdict.splitlines(), _align(figures_table(found)), notes, written]
    text = "\n\n".join(join_lines(part) for part in parts if part)
    return Output(text, _json_summary(found, notes), exit_code=0 if found.passed else _FAILED)


def _check_table(arguments: argparse.Namespace, saved: Diagnostics) -> tuple[Check, list[str]]:
    """Return the check of the table's usable rows, and notes on how the table was read."""
    task = saved.model.snapshot.schema.task
    own = saved.targets if isinstance(saved, Calibration) else getattr(task, "names", None) or ()
    n_targets = task.n_outputs if isinstance(task, Regression) else min(task.n_outputs, 1)
    if arguments.target and len(arguments.target) != n_targets:
        raise ValueError(
            f"the model predicts {format_count(n_targets, 'target')}; give --target once for each, "
            "in the model's order, or not at all"
        )
    wanted = list(arguments.target or own)
    if arguments.target and set(wanted) == set(own):
        wanted = list(own)
    present = wanted if arguments.target or not wanted else _find_targets(arguments, saved, wanted)
    target = present[0] if len(present) == 1 else present or None
    table, match = read_corrected(arguments, saved, target)
    notes, names = list(table.notes), np.array(table.sample_names, object)
    if absent := [name for name in wanted if name not in present]:
        notes.append(f"The table has no column {format_names(absent)}; --target names another.")
    y, usable = None, ~unusable_rows(saved.model, match.X)
    if present and isinstance(task, Classification):
        y = _read_labels(table, task.classes)
        usable &= np.array([label is not None for label in y])
    elif present:
        y = _read_amounts(arguments, saved, table, wanted)
    if not usable.all():
        problem = f"missing cells, in {format_names(names[~usable], 50)}"
        if not usable.any():
            raise ValueError(f"every row has {problem}; complete them")
        warnings.warn(f"left out the rows with {problem}")
    if arguments.groups and arguments.groups not in table.info:
        raise ValueError(
            f'--groups "{arguments.groups}" is not among the columns that describe the samples '
            f"({format_names(table.info) or 'there are none'}); name one of them"
        )
    labels = table.info[arguments.groups] if arguments.groups else names  # replicates share a name
    groups = labels[usable].astype(str)
    found = check(
        saved,
        match.X.select_rows(usable),
        None if y is None else np.array(y[usable].tolist()),
        groups=groups if arguments.groups or len(set(groups)) < len(groups) else None,
        names=names[usable],
    )
    return found, notes


def _find_targets(
    arguments: argparse.Namespace, saved: Diagnostics, wanted: list[str]
) -> list[str]:
    """Return those of the model's targets that the table or its metadata has as columns.

    This takes a reading of its own, since the targets decide how the reader lays out a table.
    Metadata with none of them are not passed over: all are asked for, so that the reader explains.
    """
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the table is read again, with its targets
        table = read_for_model(arguments, saved, None, arguments.metadata)[0]
    columns = {*table.info, *table.variable_names, *table.excluded}
    similar = {name.casefold(): name for name in columns}
    if near := [
        similar[n.casefold()] for n in wanted if n not in columns and n.casefold() in similar
    ]:
        raise ValueError(
            f"the model predicts {format_names(wanted)}, and the table has {format_names(near)}; "
            "if those are the reference values, name them with --target"
        )
    present = [name for name in wanted if name in columns]
    return wanted if arguments.metadata and not present else present


def _read_amounts(
    arguments: argparse.Namespace, saved: Diagnostics, table: Table, wanted: list[str]
) -> Array:
    """Return the reference values (m, q) in the model's order, NaN for any that are absent."""
    assert table.y is not None
    if table.y.dtype.kind not in "fiu":
        raise ValueError(
            f"{format_names(table.target_names)} holds text, and the model predicts amounts; "
            "give numbers, and name any text that means not measured with --missing-values"
        )
    y = np.full((len(table.y), len(wanted)), np.nan)
    for name, values in zip(table.target_names, table.y.reshape(len(y), -1).T):
        j = wanted.index(name) if len(wanted) > 1 else 0
        trained = np.linspace(saved.y_range[0, j], saved.y_range[1, j], len(saved.training.t2))
        refuse_hundredfold_target(name, values, arguments.table, trained, arguments.model)
        y[:, j] = values
    return y


def _read_labels(table: Table, classes: Array) -> Array:
    """Return each row's label (m,) as an object of the classes' kind, or None if it has none."""
    assert table.y is not None
    labels = np.full(len(table.y), None, object)
    if classes.dtype.kind in "fiu" and table.y.dtype.kind in "fiu":
        return np.where(np.isnan(table.y), labels, table.y)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the caller names the rows that are left out
        numbered = replace(table, sample_names=tuple(map(str, range(len(labels)))))
        samples = samples_from_table(numbered, CLASSIFICATION)
    labels[samples.names.astype(int)] = samples.y.tolist()
    return labels


def _describe_correction(found: Check) -> list[str]:
    """Return a sentence on each target's correction, and a caution if none was called for."""
    lines = [
        f'Corrected "{target.name}" to {slope:.4g} × prediction {offset:+.4g}. On samples left out '
        f"of the correction its RMSEP is {rmsep:.3g}."
        for target, (offset, slope, rmsep) in zip(found.targets, found.corrections)
    ]
    if found.action == "calibrate again":
        lines.append("A correction cannot restore the calibration's own SEP; judge if this serves.")
    elif found.passed:
        lines.append("The check passed, so this correction may only add noise.")
    return lines


def _align(columns: Columns) -> list[str]:
    """Return the lines of a table of text, with its columns padded to one width each."""
    padded = [
        [cell.ljust(max(map(len, [heading, *cells]))) for cell in (heading, *cells)]
        for heading, cells in columns.items()
    ]
    return ["  ".join(row).rstrip() for row in zip(*padded)]


def _json_summary(found: Check, notes: list[str]) -> dict[str, object]:
    """Return the check as plain data, for --json."""
    names = np.array(found.outliers.sample_names)
    return {
        "passed": found.passed,
        "action": found.action,
        "verdict": found.verdict,
        "targets": [asdict(target) for target in found.targets],
        "mistakes": found.mistakes and asdict(found.mistakes),
        "spectra": asdict(found.spectra),
        "outliers": names[found.outliers.outlying].tolist(),
        "notes": notes,
    }
