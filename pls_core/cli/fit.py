"""`pls-core fit`: fit and validate a model of a table, or explore it by PCA."""

import argparse
from collections.abc import Iterator
from functools import partial

from ..core.text import format_table
from ..storage import save
from ..study import findings
from ..study.analysis import Study
from ..study.bands import leading_bands
from ..study.catalogue import MODEL_NAMES, SIMCA_NAME
from ..study.control_section import add_controls
from ..study.discrimination import discrimination
from ..study.prediction import Calibration
from ..study.samples import (
    EXPLORATION,
    REGRESSION,
    TASKS,
)
from ..study.step_names import STEP_CHOICES
from ..study.study_page import study_page
from ..study.verdict import suspect_samples, verdict
from . import fit_simca, paper_tables, qc_options, two_classes
from .common import Output, UsageError, join_lines, output_path, positive_integer
from .extras import Extras
from .fit_study import run_study, table_names
from .provenance import INPUTS, provenance
from .table_options import (
    TABLE_HELP,
    TABLE_OPTIONS,
    add_table_options,
    flag_for,
    reading_options,
    reworded_warnings,
)

_MAX_NAMES = 100
_MAX_ROWS = 10


def add_arguments(command: argparse.ArgumentParser) -> None:
    """Add the arguments of `pls-core fit` to its parser."""
    add = command.add_argument
    add("table", nargs="*", metavar="TABLE", help=f"{TABLE_HELP}; several are joined")
    add("--target", action="append", metavar="NAME", help="what to predict; may be repeated")
    add("--metadata", metavar="FILE", help="a second file, or a sheet, that holds the target")
    add("--classes", metavar="CONTROL,CASE", help="model only these; the last is the positive one")
    add(
        "--priors",
        metavar="A,B",
        help="how common each class is, as 0.9,0.1 or case=0.1 or observed (default: equal)",
    )
    add(
        "--groups",
        metavar="NAME",
        help="a column, such as the batch, whose rows stay in one fold; none infers no groups",
    )
    add(
        "--drop",
        action="append",
        metavar="SAMPLE",
        help="leave out the samples with this name, or that match it as a glob; may be repeated",
    )
    add("--test", metavar="FILE", help="a table of other samples to test the model on")
    add("--test-metadata", metavar="FILE", help="its targets (default: those of --metadata)")
    add(
        "--transfer",
        nargs=2,
        metavar=("FIRST", "SECOND"),
        help="tables of the same samples on two instruments, so that the model serves both",
    )
    add("--task", choices=TASKS, help="(default: inferred from the target)")
    add(
        "--model",
        choices=MODEL_NAMES,
        help="for amounts or classes alike, or simca to accept or refuse samples (default: auto)",
    )
    add(
        "--components",
        type=positive_integer,
        metavar="N",
        help="for a --model other than auto, or PCA",
    )
    add(
        "--steps",
        metavar="A,B",
        help=f"prepare each sample first, by any of {STEP_CHOICES}; "
        "omics is filter,impute,pqn,log, for raw intensities",
    )
    add("-o", "--output", type=output_path, metavar="MODEL", help="save the model, for predict")
    add("--report", type=output_path, metavar="FILE.html", help="write a page (needs matplotlib)")
    qc_options.add_arguments(command)
    two_classes.add_arguments(command)
    paper_tables.add_arguments(command)
    add_table_options(command)


def run(arguments: argparse.Namespace) -> Output:
    """Fit and validate a model, write any model file and report, and return the findings."""
    _check_arguments(arguments)
    if arguments.model == SIMCA_NAME:
        return fit_simca.run(arguments)
    with reworded_warnings() as messages:
        given, study = run_study(arguments)
        study = paper_tables.annotate(arguments, study)
        # In the order of the report. The last is the slowest, so a bad flag costs no wait for it.
        extras = [paper_tables.prepare(arguments, study)]
        figures = discrimination(study)
        extras.append(two_classes.prepare(arguments, study, figures))
    task, controls = given.task, given.controls
    if controls is not None:
        section = partial(add_controls, controls=controls)
        extras.insert(0, Extras((), {"quality_control": controls.json()}, [section]))
    source = ", ".join(table_names(arguments)) or "Synthetic spectra"
    preface = [f"Task: {task}, because {given.reason}."]
    page, record = None, provenance(arguments)
    if arguments.report:  # drawn before anything is written, so that Ctrl-C changes neither file
        title = f"{source}: {', '.join(study.samples.targets) if study.validation else task}"
        sections = [section for extra in extras for section in extra.sections]
        page = study_page(study, figures, title, preface, messages, record, sections=sections)
    written = []
    if arguments.output:
        calibration = Calibration(
            **vars(study.diagnostics),
            targets=study.samples.targets,
            axis=study.samples.axis,
            reading=reading_options(arguments),
            controls=controls.level if controls else None,
        )
        save(calibration, arguments.output)
        written.append(f"Saved the model as {arguments.output}.")
    if page is not None:
        page.save(arguments.report)
        written.append(f"Wrote the report to {arguments.report}.")
    written += [sentence for extra in extras for sentence in extra.write()]
    parts = [
        join_lines([source, *preface, *findings.describe_data(study, _MAX_NAMES)]),
        *_result_sections(study, [block for extra in extras[::-1] for block in extra.blocks]),
        join_lines(written),
    ]
    data = {
        "source": source,
        "synthetic": not arguments.table,
        "task": task,
        **findings.json_summary(study, figures),
    }
    for extra in extras:
        data.update(extra.data)
    return Output("\n\n".join(filter(None, parts)), {**data, **record})


def _check_arguments(arguments: argparse.Namespace) -> None:
    """Raise UsageError if the arguments do not go together."""
    if not arguments.table:
        for name in ("target", "groups", "drop", "transfer", "qc", *INPUTS, *TABLE_OPTIONS):
            if getattr(arguments, name):
                raise UsageError(f"{flag_for(name)} needs a TABLE; give it first")
    explores = arguments.task == EXPLORATION or (arguments.table and not arguments.target)
    explores = explores and arguments.model != SIMCA_NAME
    if explores and (arguments.test or arguments.model not in (None, "pca")):
        remedies = ["name it with --target"] if arguments.table and not arguments.target else []
        remedies += ["leave out --task exploration"] if arguments.task == EXPLORATION else []
        raise UsageError(f"--test and --model need something to predict; {' and '.join(remedies)}")
    if arguments.classes and (
        len(set(arguments.target or ())) != 1 or arguments.task == REGRESSION
    ):
        raise UsageError("--classes needs one --target, which holds classes")
    for name in ("priors", "permutations", "qc"):
        if getattr(arguments, name) and arguments.model == SIMCA_NAME:
            raise UsageError(f"{flag_for(name)} does not go with --model simca; leave one out")
    if arguments.transfer and (arguments.order or arguments.batch):
        raise UsageError("--transfer and the controls both correct for the run; use one of them")
    if arguments.test_metadata and not arguments.test:
        raise UsageError("--test-metadata needs --test")
    if arguments.components and not explores and arguments.model in (None, "auto"):
        raise UsageError("the automatic model chooses its own components; add --model pls")
    paper_tables.check_arguments(arguments)  # and that no output replaces an input


def _result_sections(study: Study, blocks: list[str]) -> Iterator[str]:
    """Yield the printed results in blocks: errors, what matters, verdict and samples to check."""
    if study.validation is not None:
        heading = f"Errors on samples that were held out, in {study.validation.n_folds} folds:"
        compared = findings.compare_with_plain_pls(study.validation)
        yield "\n".join([heading, format_table(findings.error_table(study), left=2), *compared])
        if any((bands := leading_bands(study)).values()):
            table = findings.band_table(bands)
            yield "The bands that matter most:\n" + format_table(table, left=len(table) - 2)
        else:
            leading = findings.leading_variables(study, _MAX_ROWS // 2)
            yield "The variables that matter most:\n" + format_table(leading, left=2)
    yield from blocks
    yield join_lines(verdict(study))
    if (suspects := suspect_samples(study))["sample"]:
        yield format_table({title: cells[:_MAX_ROWS] for title, cells in suspects.items()}, left=2)
