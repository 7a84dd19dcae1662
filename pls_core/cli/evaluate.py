"""pls-core evaluate"""

import argparse
import warnings

import numpy as np

from ..core.progress import Progress
from ..core.text import printable, table
from ..faces import FaceRecognizer, list_faces, read_image
from ..faces.evaluation import Trial, pipeline
from ..faces.gallery import usual_count
from ..faces.report import Report
from ..linalg.arrays import Array
from ..models.pcada import PCADA
from ..models.plsda import PLSDA
from .common import DIRECTORY_HELP, Output, add_descriptor, add_report, positive, write_report

ABOUT = (
    "Measure how often the recogniser names a held-out image wrongly. Everything is refitted "
    "in each fold, and copies of one photograph stay in one fold."
)
_MOST_LISTED = 5


def add_arguments(command: argparse.ArgumentParser) -> None:
    command.add_argument("directory", metavar="DIR", help=DIRECTORY_HELP)
    command.add_argument(
        "--cv",
        type=lambda text: text if text == "loo" else positive(text),
        metavar="N|loo",
        help="a number of folds, or leave one out (default: loo up to 100 images, then 10 folds)",
    )
    add_descriptor(command)
    add_report(command)


def run(arguments: argparse.Namespace) -> Output:
    files = list_faces(arguments.directory)
    with Progress("reading") as bar:
        trial = Trial.of(files, arguments.cv, arguments.descriptor, bar.show)
    _warn_of_flaws(trial)
    with Progress("cross-validating", len(trial.folds)) as bar:
        predicted = trial.predict(FaceRecognizer(arguments.descriptor), bar.advance)[0]
    names, n = files.target_names.tolist(), len(predicted)
    outcomes = zip(files.filenames, files.target, predicted)
    mistakes = [
        {"image": str(image), "name": names[truth], "taken_for": names[guess]}
        for image, truth, guess in outcomes
        if guess != truth
    ]
    text = (
        f"{printable(arguments.directory)}: {len(names)} people, {n} images, "
        f"{len(trial.folds)} folds.\n{len(mistakes)} named wrongly: {len(mistakes) / n:.2%}."
    )
    if arguments.report:
        write_report(_report(trial, text, predicted, arguments.descriptor), arguments.report)
    if mistakes:
        columns = {key.replace("_", " "): [one[key] for one in mistakes] for key in mistakes[0]}
        text += "\n\n" + table(columns, left=3)
    data = {
        "people": len(names),
        "images": n,
        "folds": len(trial.folds),
        "wrong": len(mistakes),
        "error": len(mistakes) / n,
        "mistakes": mistakes,
        "duplicates": trial.duplicates,
    }
    return Output(text, data)


def _warn_of_flaws(trial: Trial) -> None:
    def listed(items: list[str]) -> str:
        return "; ".join(items[:_MOST_LISTED]) + "; ..." * (len(items) > _MOST_LISTED)

    if duplicates := trial.duplicates:
        warnings.warn(
            f"duplicate images would flatter the error, so each set of copies "
            f"({len(duplicates)} in all) is kept in one fold: "
            + listed([" = ".join(group) for group in duplicates])
        )
    if alone := trial.files.target_names[np.bincount(trial.files.target) == 1].tolist():
        warnings.warn(
            "a person with one image cannot be named once it is held out, and counts "
            f"as a mistake: {listed(alone)}"
        )


def _report(trial: Trial, text: str, predicted: Array, descriptor: str) -> Report:
    files, count = trial.files, usual_count(trial.data.task.outputs)
    with Progress("drawing the report", 2 * len(trial.folds)) as bar:
        curves = {
            name: (trial.predict(pipeline(kind, count), bar.advance) != files.target).mean(1)
            for name, kind in (("PLS", PLSDA), ("PCA", PCADA))
        }
    return Report(
        "Face recognition: evaluation",
        text,
        files,
        lambda row: read_image(str(files.filenames[row])),
        range(1, len(curves["PLS"]) + 1),
        curves,
        f"Shrunk LDA on components of the {descriptor}, in the same folds.",
        predicted,
        "The recogniser",
    )
