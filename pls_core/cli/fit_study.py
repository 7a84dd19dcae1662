"""From the arguments of `pls-core fit` to a study: reading its tables, and analysing them."""

import argparse
import csv
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..core.progress import Progress
from ..linalg.arrays import Array
from ..preprocessing import Step
from ..study.analysis import Study, evaluate_test_set, explore, fit_and_validate
from ..study.catalogue import SIMCA_NAME
from ..study.class_choice import require_classes, select_classes
from ..study.quality_control import QualityControl
from ..study.samples import (
    CLASSIFICATION,
    EXPLORATION,
    NO_GROUPS,
    REGRESSION,
    Samples,
    drop_samples,
    infer_task,
    samples_from_table,
)
from ..study.several_tables import join_tables, note_shared_names
from ..study.step_names import parse_steps, reword_step_error
from ..study.target_units import refuse_hundredfold_target
from ..study.transfer import build_transfer, pair_samples
from ..synthetic import make_spectra
from ..tables import Table
from ..tables.column_roles import suggest_names
from ..tables.options import as_strings, matches_any
from .common import UsageError
from .qc_options import apply_controls
from .table_options import (
    control_label,
    read_for_command,
    reading_options,
)


@dataclass(frozen=True, eq=False)
class FitInput:
    """What the arguments of `pls-core fit` give a model to learn from, and to be tested on."""

    samples: Samples
    steps: list[Step]
    task: str
    reason: str  # why that task, as a clause
    test: Samples | None  # those of --test
    named: bool  # whether the tables name their samples, rather than number them
    controls: QualityControl | None  # what those of --qc showed


def run_study(arguments: argparse.Namespace) -> tuple[FitInput, Study]:
    """Read the tables and analyse them, returning what was read and the study."""
    with Progress("reading"):
        given = read_samples(arguments)
    samples, steps, components = given.samples, given.steps, arguments.components
    priors = _split_list(arguments.priors)
    try:
        if given.task == EXPLORATION:
            study = explore(samples, steps, components)
        else:
            study = fit_and_validate(samples, arguments.model or "auto", steps, components, priors)
    except ValueError as error:
        raise ValueError(reword_step_error(str(error), steps)) from None
    if given.test is not None:
        study = evaluate_test_set(study, given.test, given.named)
    return given, study


def read_samples(arguments: argparse.Namespace) -> FitInput:
    """Read the tables and the steps that the arguments name."""
    try:
        steps = parse_steps(arguments.steps or "")
    except ValueError as error:
        raise UsageError(f"--steps: {error}") from None
    to_drop = as_strings(arguments.drop)
    data, sample_names = _read_training_tables(arguments)
    data, controls = apply_controls(arguments, data)
    task, reason = _choose_task(arguments, data)
    classes = _split_list(arguments.classes)
    if classes or (task == CLASSIFICATION and len(data.target_names) == 1):
        fewest = 1 if arguments.model == SIMCA_NAME or task == EXPLORATION else 2
        if len(set(classes)) < len(classes) or 0 < len(classes) < fewest:
            raise ValueError("--classes needs two or more different classes, as control,case")
        require_classes(data, classes, fewest)
        data = select_classes(data, classes)
    samples = replace(samples_from_table(data, task, arguments.groups), named_classes=classes)
    test, pairs, named = None, None, data.named
    if arguments.transfer:
        tables = []
        for path in arguments.transfer:
            table = _read_like(arguments, path, samples.X.columns, samples.axis)
            sample_names += table.sample_names
            tables.append((path, drop_samples(table, to_drop)))
        pairs = pair_samples(tables, samples)
        step, samples = build_transfer(pairs, samples, data.named)
        steps.append(step)
    if arguments.test:  # read now, so that a bad file costs no wait
        metadata = arguments.test_metadata or arguments.metadata
        test_table = _read_like(
            arguments, arguments.test, samples.X.columns, samples.axis, _target(arguments), metadata
        )
        named = named and test_table.named
        n_notes = len(test_table.notes)
        if test_table.named:  # a row number means a row of the training table
            sample_names += test_table.sample_names
            test_table, n_notes = drop_samples(replace(test_table, notes=()), to_drop), 0
        test_table = apply_controls(arguments, test_table, controls)[0]
        is_simca = arguments.model == SIMCA_NAME  # which is tested on the other classes too
        if task == CLASSIFICATION and not (is_simca and classes):
            test_table = select_classes(test_table, classes)
        for note in test_table.notes[n_notes:]:
            samples = samples.with_note(f"In the test table: {note}")
        test = _test_samples(arguments, test_table, task, samples)
        if pairs is not None:
            test = pairs.drop_from(test, test_table, samples)
    if (glob := _first_unmatched(to_drop, sample_names)) is not None:
        raise ValueError(f'--drop "{glob}" matches no sample; {suggest_names(glob, sample_names)}')
    return FitInput(samples, steps, task, reason, test, named, controls)


def _choose_task(arguments: argparse.Namespace, table: Table) -> tuple[str, str]:
    """Return the task and the reason for it; raise if --priors is given for no classes."""
    task, reason = infer_task(table.y, table.target_names)
    if arguments.task:
        task, reason = arguments.task, "--task says so"
    elif arguments.classes:
        task, reason = CLASSIFICATION, "--classes names the classes"
    if arguments.priors and task != CLASSIFICATION:
        raise ValueError(f"--priors is for classes, and the task is {task}, because {reason}")
    return task, reason


def _split_list(text: str | None) -> tuple[str, ...]:
    """Return the items between commas; one that holds a comma is in double quotes, as in CSV."""
    rows = csv.reader((text or "").splitlines(), skipinitialspace=True)
    return tuple(item.strip() for row in rows for item in row)


def table_names(arguments: argparse.Namespace) -> list[str]:
    """Return each table's file name, after as many of its folders as tell the tables apart."""
    paths = [Path(path).resolve().parts for path in arguments.table or ()]
    for depth in range(1, max(map(len, paths), default=1) + 1):
        names = ["/".join(parts[-depth:]) for parts in paths]
        if len(set(names)) == len(names):
            return names
    raise UsageError("the same TABLE is given twice; give each once")


def _read_training_tables(arguments: argparse.Namespace) -> tuple[Table, tuple[str, ...]]:
    """Return the tables as one, less the samples of --drop, and every name that it could match."""
    if not arguments.table:
        table = _synthetic_table(arguments.task)
        return table, table.sample_names
    tables: dict[str, Table] = {}
    keep, axis = None, None
    for name, path in zip(table_names(arguments), arguments.table):
        table = _read_like(arguments, path, keep, axis, _target(arguments), arguments.metadata)
        if not tables:
            keep, axis = table.variable_names, table.axis
        tables[name] = table
    joined = join_tables(tables, bool(arguments.resample))
    _require_matching_columns(arguments, joined)
    kept = drop_samples(joined, as_strings(arguments.drop))
    if len(tables) > 1:
        kept = note_shared_names(kept, arguments.groups)
    return kept, joined.sample_names


def _test_samples(
    arguments: argparse.Namespace, table: Table, task: str, training: Samples
) -> Samples:
    """Return the usable rows of the test table; raise if its targets are in another unit."""
    if not table.sample_names:
        raise ValueError(f"{arguments.test} has no sample of a class that is modelled; check it")
    has_groups = arguments.groups in (*table.info, NO_GROUPS)
    try:
        test = samples_from_table(table, task, arguments.groups if has_groups else None)
    except ValueError as error:
        raise ValueError(f"{arguments.test}: {error}") from None
    if task == REGRESSION:
        source = " and ".join(arguments.table)
        for name, values, reference in zip(test.targets, test.y_columns.T, training.y_columns.T):
            refuse_hundredfold_target(name, values, arguments.test, reference, source)
    return test


def _first_unmatched(globs: Sequence[str], names: Sequence[str]) -> str | None:
    """Return the first glob that matches none of the names, or None."""
    return next((g for g in globs if not any(matches_any(name, [g]) for name in names)), None)


def _require_matching_columns(arguments: argparse.Namespace, table: Table) -> None:
    """Raise ValueError if an --exclude or an --include matches nothing that it could act on."""
    columns = (*table.variable_names, *table.info, *table.excluded)
    if (glob := _first_unmatched(as_strings(arguments.exclude), columns)) is not None:
        if _first_unmatched([glob], table.sample_names) is None:
            raise ValueError(
                f'--exclude "{glob}" matches no column, but a sample; use --drop "{glob}"'
            )
        raise ValueError(
            f'--exclude "{glob}" matches no column; {suggest_names(glob, columns)}. '
            "To leave out a sample, use --drop"
        )
    if (glob := _first_unmatched(as_strings(arguments.include), table.variable_names)) is not None:
        if _first_unmatched([glob], columns) is None:
            raise ValueError(
                f'--include "{glob}" cannot be a predictor; name a column of TABLE itself that '
                "is not a target, the sample names, or excluded"
            )
        raise ValueError(f'--include "{glob}" matches no column; {suggest_names(glob, columns)}')


def _target(arguments: argparse.Namespace) -> str | list[str] | None:
    """Return the --target options as `read_table` takes them."""
    targets = list(dict.fromkeys(arguments.target or ()))
    return targets[0] if len(targets) == 1 else targets or None


def _read_like(
    arguments: argparse.Namespace,
    path: str,
    variables: Sequence[str] | None,
    axis: Array | None,
    target: str | list[str] | None = None,
    metadata: str | None = None,
) -> Table:
    """Read a table with the command line's reading options, as one with these variables and axis.

    Both are None for the first table.
    """
    options = {"controls": control_label(arguments), **reading_options(arguments)}
    return read_for_command(path, target, axis, metadata=metadata, keep=variables, **options)


def _synthetic_table(task: str | None) -> Table:
    """Return simulated spectra as a table, with classes or concentrations to suit the task."""
    spectra = make_spectra()
    name, y = ("grain", spectra.classes) if task == CLASSIFICATION else ("analyte", spectra.y)
    note = "No table was given, so these spectra are synthetic. Nothing here was measured."
    return Table(
        X=spectra.X,
        y=y,
        target_names=(name,),
        sample_names=spectra.sample_names,
        named=True,
        variable_names=spectra.variable_names,
        axis=spectra.axis,
        info={},
        notes=(note,),
    )
