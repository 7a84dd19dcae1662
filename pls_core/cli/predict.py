"""pls-core predict"""

import argparse
import csv
import io
import re
import warnings
from typing import Any

import numpy as np

from ..core.files import replacing
from ..core.text import printable
from ..faces import FaceRecognizer
from ..inspection.diagnostics import Diagnostics
from ..storage import load
from ..study.frame import Frame
from ..study.matching import Match, matched
from ..study.predictions import model_of, predictions
from ..study.wording import counted, named
from ..tables import Table
from .common import new_file
from .outcome import Output
from .reading import TABLE_HELP, add_reading, read, reading_options, require_apart

# Where a spreadsheet would start a formula. Some split cells at semicolons, quoted or not.
_FORMULA = re.compile(r"(^|;)(?=[\s\"]*[=+\-@])")
# Forced on a file from another computer, these could misread it, so they are a second resort.
_NOTATION = ("decimal", "encoding")
_LAYOUT = ("samples", "variables", "exclude", "sheet", "ids")
_NEGATIVE = re.compile(r"-\d+(\.\d+)?")


def add_arguments(command: argparse.ArgumentParser) -> None:
    command.add_argument("model", metavar="MODEL", help="a file written by fit, or by save")
    command.add_argument("table", metavar="TABLE", help=TABLE_HELP)
    command.add_argument(
        "-o", "--output", type=new_file, metavar="FILE.csv", help="(default: print the rows)"
    )
    add_reading(command)


def run(arguments: argparse.Namespace) -> Output:
    require_apart([arguments.output], [arguments.model, arguments.table])
    saved = load(arguments.model)
    if isinstance(saved, FaceRecognizer):
        raise ValueError(f"{arguments.model} holds a face recogniser; use pls-core identify")
    if not isinstance(saved, Diagnostics):
        warnings.warn(
            "this model was saved without limits, so there are no intervals or outlier flags; "
            "pls-core fit saves both"
        )
    table, match = _read(saved, arguments)
    columns = predictions(saved, match.X, np.array(table.sample_names, object))
    rows = list(zip(*columns.values()))
    notes = [*table.notes, f"Matched {counted(match.X.shape[1], 'variable')} to the model's."]
    if outliers := [row[0] for row, far in zip(rows, columns.get("outlier", ())) if far is True]:
        notes.append(f"Unlike the training samples, so check them: {named(outliers)}.")
    text = _csv([tuple(columns), *rows])
    if arguments.output:
        with replacing(arguments.output) as file:
            # Excel reads UTF-8 only after a byte order mark.
            file.write(text.encode("utf-8" if text.isascii() else "utf-8-sig"))
        text = printable(f"Wrote {counted(len(rows), 'row')} to {arguments.output}.")
    data = {
        "predictions": [dict(zip(columns, row)) for row in rows],
        "left_over": list(match.left_over),
        "notes": notes,
    }
    return Output(text.removesuffix("\n"), data, notes=notes)


def _read(saved: Any, arguments: argparse.Namespace) -> tuple[Table, Match]:
    """As the training table was read, or else afresh: a new export may be laid out otherwise."""
    given, remembered = reading_options(arguments), getattr(saved, "reading", {})
    attempts: list[dict[str, Any]] = []
    for forgotten in (_NOTATION, (), _NOTATION + _LAYOUT):
        options = {name: value for name, value in remembered.items() if name not in forgotten}
        attempts += [options | given] * (options | given not in attempts)
    failures, own = [], model_of(saved).snapshot.schema.columns.names
    for options in attempts:
        try:
            table = read(arguments.table, keep=own, **options)
            X = Frame(table.X, table.variable_names)
            return table, matched(model_of(saved), X, getattr(saved, "axis", None), table.axis)
        except ValueError as failure:
            failures.append(failure)
    raise failures[-1]


def _csv(rows: list[tuple[Any, ...]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.8g}" if np.isfinite(value) else ""
    text = "" if value is None else printable(value)
    return text if _NEGATIVE.fullmatch(text) else _FORMULA.sub(r"\1'", text)
