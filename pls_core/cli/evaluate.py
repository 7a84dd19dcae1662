"""pls-core evaluate"""

import argparse
import warnings
from typing import Any

import numpy as np

from ..core.progress import Progress
from ..core.text import printable, table
from ..faces import FaceRecognizer, list_faces
from ..faces.evaluation import Evaluation, Outcomes, Trial
from ..faces.report import evaluation_page, outcome_table, rate_text, rates_to_list, trade_off_table
from ..linalg.arrays import Array
from .common import (
    DIRECTORY_HELP,
    add_descriptor,
    add_exclude,
    add_false_accept,
    add_report,
    listed,
    positive,
)
from .outcome import Output


def add_arguments(command: argparse.ArgumentParser) -> None:
    command.add_argument("directory", metavar="DIR", help=DIRECTORY_HELP)
    command.add_argument(
        "--cv",
        type=lambda text: text if text == "loo" else positive(text),
        metavar="N|loo",
        help="a number of folds of images, or leave one out (default: 10 folds)",
    )
    add_false_accept(command, FaceRecognizer.false_accept, "%(default)s")
    add_descriptor(command, FaceRecognizer.descriptor)
    add_exclude(command)
    add_report(command)


def run(arguments: argparse.Namespace) -> Output:
    files, rate = list_faces(arguments.directory, exclude=arguments.exclude), arguments.false_accept
    with Progress("reading") as bar:
        trial = Trial.of(files, arguments.cv, arguments.descriptor, bar.show)
    with Progress("cross-validating", trial.enrolments) as bar:
        evaluation = trial.run(bar.advance)
    flaws, outcomes = _flaws(trial, evaluation), evaluation.outcomes(rate)
    for flaw in flaws:
        warnings.warn(flaw)
    heading = (
        f"{printable(arguments.directory)}: {len(files.target_names)} people, "
        f"{len(files.target)} images, {trial.folds} folds. "
        f"What identify does at --false-accept {rate_text(rate)}:"
    )
    if arguments.report:
        summary = [*(f"Warning: {flaw}." for flaw in flaws), heading]
        evaluation_page(evaluation, rate, summary).save(arguments.report)
    tables = [outcome_table(outcomes), trade_off_table(evaluation, rate)]
    parts = [heading, *(table(columns, left=1) for columns in tables)]
    if not outcomes.right.all():
        parts.append(table(_missed(evaluation, outcomes), left=4))
    return Output("\n\n".join(parts), _data(trial, evaluation, rate))


def _flaws(trial: Trial, evaluation: Evaluation) -> list[str]:
    flaws = []
    if duplicates := trial.duplicates:
        flaws.append(
            f"duplicate images would flatter the error, so each set of copies "
            f"({len(duplicates)} in all) is kept in one fold: "
            + listed([" = ".join(group) for group in duplicates])
        )
    if alone := trial.files.target_names[np.bincount(trial.files.target) == 1].tolist():
        flaws.append(
            "a person with one image cannot be named once it is held out, and counts "
            f"as missed: {listed(alone)}"
        )
    if unjudged := np.isnan(evaluation.enrolled.rates).sum():
        flaws.append(
            f"for {unjudged} of the images, too few others were left to judge strangers, so they "
            "count as with --false-accept none; add images of each person"
        )
    if np.isnan(evaluation.as_strangers.rates).all():
        flaws.append("too few people are left when one plays a stranger, so none was tried")
    return flaws


def _names(evaluation: Evaluation, people: Array) -> list[str | None]:
    return [None if k < 0 else str(evaluation.files.target_names[k]) for k in people]


def _missed(evaluation: Evaluation, outcomes: Outcomes) -> dict[str, list[Any]]:
    files, missed = evaluation.files, ~outcomes.right
    return {
        "image": files.filenames[missed].tolist(),
        "name": _names(evaluation, files.target[missed]),
        "outcome": np.where(outcomes.wrong, "named wrongly", "turned away")[missed].tolist(),
        "nearest": [one or "-" for one in _names(evaluation, evaluation.enrolled.nearest[missed])],
    }


def _data(trial: Trial, evaluation: Evaluation, rate: float | None) -> dict[str, Any]:
    files, outcomes, nearest = trial.files, evaluation.outcomes(rate), evaluation.enrolled.nearest

    def images(chosen: Array, key: str, people: Array) -> list[dict[str, Any]]:
        names = (_names(evaluation, codes[chosen]) for codes in (files.target, people))
        rows = zip(files.filenames[chosen].tolist(), *names)
        return [dict(zip(("image", "name", key), row)) for row in rows]

    def counts(rate: float | None) -> dict[str, Any]:
        masks = vars(evaluation.outcomes(rate))
        return {"false_accept": rate, **{name: int(mask.sum()) for name, mask in masks.items()}}

    mistakes = images(nearest != files.target, "taken_for", nearest)
    return {
        "people": len(files.target_names),
        "images": len(nearest),
        "folds": trial.folds,
        "identify": counts(rate),
        "trade_off": [counts(other) for other in rates_to_list(rate)],
        "named_wrongly": images(outcomes.wrong, "taken_for", nearest),
        "turned_away": images(outcomes.turned_away, "nearest", nearest),
        "accepted": images(outcomes.accepted, "taken_for", evaluation.as_strangers.nearest),
        # These three are of the nearest person, with nobody turned away.
        "wrong": len(mistakes),
        "error": len(mistakes) / len(nearest),
        "mistakes": mistakes,
        "duplicates": trial.duplicates,
    }
