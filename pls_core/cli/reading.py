"""The options of `read_table`, and its messages, on the command line."""

import argparse
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..tables import Table, read_table
from .outcome import UsageError

TABLE_HELP = "a CSV or text table, a workbook, a JCAMP-DX file, or a folder of one spectrum a file"
_OPTIONS: dict[str, dict[str, Any]] = {
    "samples": {"choices": ["rows", "columns"], "help": "which way the samples run"},
    "variables": {
        "action": "append",
        "metavar": "GLOB",
        "help": "use only the variables that match, as 'spectrum_*'; may be repeated",
    },
    "exclude": {
        "action": "append",
        "metavar": "GLOB",
        "help": "leave out the variables that match; may be repeated",
    },
    "missing_values": {
        "action": "append",
        "metavar": "VALUE",
        "help": "a number or text that means not measured, as 0 or n.d.; may be repeated",
    },
    "sheet": {"metavar": "NAME", "help": "the sheet of a workbook that holds the measurements"},
    "decimal": {"choices": [".", ","], "metavar": ".|,", "help": "the decimal mark"},
    "ids": {"metavar": "NAME", "help": "the column that names the samples"},
    "encoding": {"metavar": "NAME", "help": "for unusual text, as shift_jis"},
}
READING = tuple(_OPTIONS)
_TEXT = r'"[^"]*"'
# Quoted text is the user's own, and is matched only so that it is passed over.
_OPTION = re.compile(
    rf"{_TEXT}|(?<![^\s(])(target|metadata|{'|'.join(READING)})=(\[(?:{_TEXT}|[^\]])*\]|{_TEXT}|)"
)


def add_reading(command: argparse.ArgumentParser) -> None:
    group = command.add_argument_group("reading the table (a message says when one is needed)")
    for name, settings in _OPTIONS.items():
        group.add_argument(flag(name), **settings)


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def reading_options(arguments: argparse.Namespace) -> dict[str, Any]:
    return {name: value for name in READING if (value := getattr(arguments, name)) is not None}


def read(path: str, target: Any = None, **options: Any) -> Table:
    try:
        table = read_table(path, target, **options)
    except ValueError as error:
        raise ValueError(as_flags(str(error))) from None
    return replace(table, notes=tuple(map(as_flags, table.notes)))


def as_flags(message: str) -> str:
    """With samples="rows" as --samples "rows"."""

    def rewritten(found: re.Match[str]) -> str:
        if found[1] is None:
            return found[0]
        if not found[2]:
            return flag(found[1]) + " " * bool(re.match(r"[^\s,;)]", message[found.end() :]))
        values = re.findall(rf"{_TEXT}|[^\s,\[\]]+", found[2]) or [""]
        return " ".join(f"{flag(found[1])} {value}" for value in values)

    return _OPTION.sub(rewritten, message)


def require_apart(outputs: Iterable[Path | None], inputs: Iterable[str | None]) -> None:
    taken = [Path(name) for name in inputs if name is not None]
    for output in filter(None, outputs):
        for other in taken:
            same = output.exists() and other.exists() and output.samefile(other)
            if same or output.resolve() == other.resolve():
                raise UsageError(f"writing {output} would replace {other}; give another name")
            if output.resolve().parent == other.resolve():
                raise UsageError(f"{output} would lie among the spectra; write it outside {other}")
        taken.append(output)
