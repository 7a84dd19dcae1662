"""Workbooks: each sheet becomes the rows of text that its export would have."""

import datetime
import warnings
import zipfile
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..core.names import quoted
from . import limits
from .body import Body
from .extra import library
from .frame import Frame
from .header import ends, find_layout
from .notation import is_number, notation_of
from .options import Options

Sheets = dict[str, list[list[Any]]]

_HEAD_ROWS = 1000


def read_sheets(path: Path) -> Sheets:
    """Those that have any cells."""
    limits.require_within(path.stat().st_size, limits.WORKBOOK_BYTES, "bytes")
    calamine = library("python_calamine", "a workbook")
    sheets = {}
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                size = sum(member.file_size for member in archive.infolist())
            limits.require_within(size, limits.WORKBOOK_BYTES, "bytes once unzipped")
        with path.open("rb") as file, warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*load_merged_cells", DeprecationWarning)
            workbook = calamine.CalamineWorkbook.from_filelike(file)
            for name in workbook.sheet_names:
                sheet = workbook.get_sheet_by_name(name)
                limits.require_within(sheet.height * sheet.width, limits.SHEET_CELLS, "cells")
                if rows := sheet.to_python():
                    sheets[name] = rows
    except (calamine.CalamineError, zipfile.BadZipFile) as error:
        raise ValueError(
            f"it cannot be opened as a workbook ({error}); save it as .xlsx with no password"
        ) from None
    if not sheets:
        raise ValueError("its sheets are empty; save the table again")
    return sheets


def sheets_naming(sheets: Sheets, names: Collection[str]) -> list[str]:
    """Those that have each of these names in a cell near the top."""
    return [
        sheet
        for sheet, rows in sheets.items()
        if names and set(names) <= {_text(cell, ".") for row in rows[:50] for cell in row}
    ]


def main_sheet(sheets: Sheets, sheet: str | None, options: Options) -> str:
    """The one asked for, or the only one that is wide with numbers."""
    if sheet is not None:
        if sheet not in sheets:
            raise ValueError(
                f'it has no sheet "{sheet}" with cells, only {quoted(list(sheets), 20)}'
            )
        return sheet
    widths = {name: _numeric_width(rows) for name, rows in sheets.items()}
    sizes = {name: widths[name] * len(rows) for name, rows in sheets.items()}
    best = max(sizes, key=sizes.__getitem__)
    answering = sheets_naming(sheets, options.targets)
    rivals = [
        name
        for name in sheets
        if name != best
        and 2 * widths[name] > widths[best]
        and 20 * sizes[name] > sizes[best]
        and (name in answering) == (best in answering)
    ]
    if rivals:
        raise ValueError(
            f"the sheets {quoted([best, *rivals])} could each hold the measurements; choose one, "
            f'such as sheet="{best}"'
        )
    return best


def sheet_frame(cells: list[list[Any]], options: Options, labelled: bool = True) -> Frame:
    typed = [cell.strip() for row in cells[:_HEAD_ROWS] for cell in ends(row) if type(cell) is str]
    # Only numbers stored as text have a notation. True numbers are written to agree with it.
    notation = notation_of(typed, options.decimal, options.missing_values, commas_likely=False)
    rows = [[_text(cell, notation.decimal) for cell in row] for row in cells]
    layout = find_layout(rows[:_HEAD_ROWS], options.targets, labelled)
    rows = rows[layout.start :]
    body = Body.of(layout, rows, replace(options, decimal=notation.decimal), commas_likely=False)
    body = replace(body, notation=notation)
    return body.frame([body.parse(rows)])


def _numeric_width(rows: list[list[Any]]) -> int:
    some = rows[:: 1 + len(rows) // 10]
    return max(sum(is_number(_text(cell, ".")) for cell in row) for row in some)


def _text(cell: Any, decimal: str) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", decimal)
    if isinstance(cell, (datetime.date, datetime.time)):
        return cell.isoformat()
    return str(cell).strip().replace("\xa0", " ")
