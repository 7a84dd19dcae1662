"""`pls-core fit --model simca`: model each class alone, so that a sample can be refused."""

import argparse
from pathlib import Path

from ..core.text import format_table
from ..storage import save
from ..study import authenticity_report as report
from ..study.authenticity import Authenticity, add_test, fit_class_models
from ..study.prediction import Authenticator
from ..study.samples import CLASSIFICATION
from ..study.step_names import reword_step_error
from ..tables.options import as_strings
from .common import Output, UsageError, join_lines
from .fit_study import read_samples
from .provenance import provenance
from .table_options import reading_options, reworded_warnings

_TASK = "authenticity"
_MAX_ROWS = 10


def run(arguments: argparse.Namespace) -> Output:
    """Fit and validate a SIMCA, write any model file and report, and return the findings."""
    with reworded_warnings() as messages:
        study = _run_study(arguments)
    files = [Path(path).resolve().name for path in as_strings(arguments.table)]
    source, record = ", ".join(files) or "Synthetic spectra", provenance(arguments)
    page, written = None, []
    if arguments.report:  # drawn before anything is written, so that Ctrl-C changes neither file
        page = report.authenticity_page(study, f"{source}: {_TASK}", messages, record)
    if arguments.output:
        samples, reading = study.held_out.samples, reading_options(arguments)
        save(Authenticator(study.model, samples.targets, samples.axis, reading), arguments.output)
        written.append(f"Saved the model as {arguments.output}.")
    if page is not None:
        page.save(arguments.report)
        written.append(f"Wrote the report to {arguments.report}.")
    data = {"source": source, "synthetic": not files, "task": _TASK, **report.json_findings(study)}
    return Output(_format_findings(study, source, written), {**data, **record})


def _run_study(arguments: argparse.Namespace) -> Authenticity:
    """Read the tables, taking any target as classes, and analyse them."""
    if arguments.task not in (None, CLASSIFICATION):
        raise UsageError(f"--model simca models classes; leave out --task {arguments.task}")
    task = CLASSIFICATION if arguments.target or not arguments.table else None
    given = read_samples(argparse.Namespace(**{**vars(arguments), "task": task}))
    try:
        study = fit_class_models(given.samples, given.steps, arguments.components)
    except ValueError as error:
        raise ValueError(reword_step_error(str(error), given.steps)) from None
    return study if given.test is None else add_test(study, given.test, given.named)


def _format_findings(study: Authenticity, source: str, written: list[str]) -> str:
    """Return the printed text: the data, the model, its acceptance, and the samples to check."""
    to_check, rest = report.check_table(study, _MAX_ROWS)
    heading = "Acceptance by class models that were fitted without the sample:"
    blocks = [
        [source, *report.describe_samples(study)],
        study.model.summary().split("\n"),
        [heading, *format_table(report.acceptance_table(study), left=3).split("\n")],
        report.conclusions(study),
        [*format_table(to_check, left=4).split("\n"), rest],
        written,
    ]
    texts = (join_lines(filter(None, lines)) for lines in blocks)
    return "\n\n".join(filter(None, texts))
