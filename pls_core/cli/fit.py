"""pls-core fit"""

import argparse
import platform
import shlex
import warnings
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from .. import __version__
from ..core.text import printable, table
from ..storage import save
from ..study import findings
from ..study.analysis import Study, explored, tested, validated
from ..study.calibration import Calibration
from ..study.recipes import MODELS, STEPS, steps_named
from ..study.report import study_page
from ..study.samples import CLASSIFICATION, EXPLORATION, TASKS, infer_task, samples_of
from ..synthetic import make_spectra
from .common import new_file, positive
from .outcome import Output, UsageError
from .reading import (
    READING,
    TABLE_HELP,
    add_reading,
    as_flags,
    flag,
    read,
    reading_options,
    require_apart,
)

_INPUTS = ("table", "metadata", "test", "test_metadata")
_SETTINGS = (
    "target",
    "metadata",
    "groups",
    "test",
    "test_metadata",
    "task",
    "model",
    "components",
    "steps",
    *READING,
    "output",
    "report",
)
_MOST_LISTED = 100
_MOST_SHOWN = 10


def add_arguments(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("table", nargs="?", metavar="TABLE", help=TABLE_HELP)
    add("--target", action="append", metavar="NAME", help="what to predict; may be repeated")
    add("--metadata", metavar="FILE", help="a second file, or a sheet, that holds the target")
    add("--groups", metavar="NAME", help="a column, such as the batch, whose rows stay in one fold")
    add("--test", metavar="FILE", help="a table of other samples to test the model on")
    add("--test-metadata", metavar="FILE", help="its targets (default: those of --metadata)")
    add("--task", choices=TASKS, help="(default: inferred from the target)")
    add("--model", choices=list(MODELS), help="for amounts or classes alike (default: auto)")
    add("--components", type=positive, metavar="N", help="for a --model other than auto, or PCA")
    add(
        "--steps",
        metavar="A,B",
        help=f"prepare each sample first, by any of {', '.join(STEPS)}, crop:LOW-HIGH; "
        "omics is filter,impute,pqn,log, for raw intensities",
    )
    add("-o", "--output", type=new_file, metavar="MODEL", help="save the model, for predict")
    add("--report", type=new_file, metavar="FILE.html", help="write a page (needs matplotlib)")
    add_reading(command)


def run(arguments: argparse.Namespace) -> Output:
    _check(arguments)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        task, why, study = _study(arguments)
    flaws = list(dict.fromkeys(as_flags(str(warning.message)) for warning in caught))
    for flaw in flaws:
        warnings.warn(flaw)
    source = Path(arguments.table).resolve().name if arguments.table else "Synthetic spectra"
    preface = [f"Task: {task}, because {why}."]
    page = None
    if arguments.report:  # drawn before anything is written, so that Ctrl-C changes neither file
        title = f"{source}: {', '.join(study.samples.targets) if study.validation else task}"
        page = study_page(study, title, preface, flaws, _settings(arguments))
    written = []
    if arguments.output:
        targets, axis = study.samples.targets, study.samples.axis
        reading = reading_options(arguments)
        save(
            Calibration(**vars(study.found), targets=targets, axis=axis, reading=reading),
            arguments.output,
        )
        written.append(f"Saved the model as {arguments.output}.")
    if page is not None:
        page.save(arguments.report)
        written.append(f"Wrote the report to {arguments.report}.")
    parts = [
        _lines([source, *preface, *findings.as_read(study, _MOST_LISTED)]),
        *_results(study),
        _lines(written),
    ]
    data = {
        "source": source,
        "synthetic": not arguments.table,
        "task": task,
        **findings.as_data(study),
    }
    return Output("\n\n".join(filter(None, parts)), {**data, **_settings(arguments)})


def _check(arguments: argparse.Namespace) -> None:
    if arguments.table is None:
        for name in ("target", "groups", *_INPUTS, *READING):
            if getattr(arguments, name):
                raise UsageError(f"{flag(name)} needs a TABLE; give it first")
    explores = arguments.task == EXPLORATION or (arguments.table and not arguments.target)
    if explores and (arguments.test or arguments.model not in (None, "pca")):
        raise UsageError("--test and --model need something to predict; name it with --target")
    if arguments.test_metadata and not arguments.test:
        raise UsageError("--test-metadata needs --test")
    if arguments.components and not explores and arguments.model in (None, "auto"):
        raise UsageError("the automatic model chooses its own components; add --model pls")
    require_apart(
        [arguments.output, arguments.report], [getattr(arguments, name) for name in _INPUTS]
    )


def _study(arguments: argparse.Namespace) -> tuple[str, str, Study]:
    """The task, why it is that, and the study."""
    try:
        steps = steps_named(arguments.steps or "")
    except ValueError as error:
        raise UsageError(f"--steps: {error}") from None
    if arguments.table is None:
        data = _synthetic(arguments.task)
    else:
        data = _read(arguments, arguments.table, arguments.metadata)
    task, why = infer_task(data.y, data.target_names)
    if arguments.task:
        task, why = arguments.task, "--task says so"
    samples = samples_of(data, task, arguments.groups)
    if task == EXPLORATION:
        return task, why, explored(samples, steps, arguments.components)
    if arguments.test:  # read now, so that a bad file costs no wait
        metadata = arguments.test_metadata or arguments.metadata
        other = _read(arguments, arguments.test, metadata, samples.X.columns)
        test = samples_of(other, task, arguments.groups if arguments.groups in other.info else None)
    study = validated(samples, arguments.model or "auto", steps, arguments.components)
    return task, why, tested(study, test, data.named and other.named) if arguments.test else study


def _read(arguments: argparse.Namespace, path: str, metadata: str | None, keep: Any = None) -> Any:
    targets = list(dict.fromkeys(arguments.target or ()))
    target = targets[0] if len(targets) == 1 else targets or None
    return read(path, target, metadata=metadata, keep=keep, **reading_options(arguments))


def _synthetic(task: str | None) -> Any:
    spectra = make_spectra()
    name, y = ("grain", spectra.classes) if task == CLASSIFICATION else ("analyte", spectra.y)
    note = "No table was given, so these spectra are synthetic. Nothing here was measured."
    return SimpleNamespace(**{**vars(spectra), "y": y}, target_names=(name,), notes=(note,))


def _lines(lines: list[str]) -> str:
    return "\n".join(map(printable, lines))


def _results(study: Study) -> Iterator[str]:
    if study.validation is not None:
        heading = f"Errors on samples that were held out, in {study.validation.folds} folds:"
        compared = findings.against_plain(study.validation)
        yield "\n".join([heading, table(findings.comparison(study), left=2), *compared])
        leading = findings.leading_variables(study, _MOST_SHOWN // 2)
        yield "The variables that matter most:\n" + table(leading, left=2)
    yield _lines(findings.verdict(study))
    if (suspects := findings.to_check(study))["sample"]:
        yield table({title: cells[:_MOST_SHOWN] for title, cells in suspects.items()}, left=2)


def _portable(path: str | Path) -> str:
    """A report is passed on, and must not tell where its author keeps things."""
    return Path(path).name if Path(path).is_absolute() else str(path)


def _settings(arguments: argparse.Namespace) -> dict[str, str]:
    words = ["pls-core", "fit", *([_portable(arguments.table)] if arguments.table else [])]
    for name in _SETTINGS:
        given = getattr(arguments, name)
        for value in given if isinstance(given, list) else [given] * (given is not None):
            text = _portable(value) if name in (*_INPUTS, "output", "report") else str(value)
            words += [f"{flag(name)}={text}"] if text.startswith("-") else [flag(name), text]
    versions = f"pls_core {__version__}, NumPy {np.__version__}, Python {platform.python_version()}"
    return {"command": shlex.join(words), "versions": versions}
