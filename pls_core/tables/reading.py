"""From a file to a `Table`: read the cells, turn them if need be, and give each column its role."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..core.names import quoted
from .assembly import assemble
from .body import without_margins
from .delimited import read_delimited
from .files import blaming, kind_of, read_folder
from .frame import Frame
from .options import Options, as_texts
from .orientation import has_samples_in_columns, turned, with_names_first
from .spectra import read_jcamp, stacked
from .table import Table
from .workbooks import Sheets, main_sheet, read_sheets, sheet_frame, sheets_naming


def read_table(
    path: str | os.PathLike[str],
    target: str | Sequence[str] | None = None,
    *,
    metadata: str | os.PathLike[str] | None = None,
    samples: str | None = None,
    variables: str | Sequence[str] | None = None,
    exclude: str | Sequence[str] | None = None,
    missing_values: str | float | Sequence[str | float] | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    ids: str | None = None,
    encoding: str | None = None,
    keep: str | Sequence[str] | None = None,
) -> Table:
    """Read an exported table. Where two readings are plausible, the error names the option to set.

    Arguments:
        path: delimited text, a workbook, JCAMP-DX, or a folder of one spectrum a file.
        target: the column or label row to take as y, or a list of them.
        metadata: a second file, or a sheet of the same workbook, joined by sample name.
        samples: "rows" or "columns".
        variables: globs for the names of the columns of X.
        exclude: globs for names to keep out of X.
        missing_values: text or numbers that stand for a missing cell. 0 never applies to X.
            "none" says that a target's zeros, and values such as -999, are real.
        sheet: the sheet that holds the measurements.
        decimal: "." or ",", for numbers such as 1,234.
        ids: the column that names the samples.
        encoding: for text that is not UTF-8, UTF-16 or Western European.
        keep: names that belong in X wherever they occur, even if they look like identifiers.

    Example:
        >>> from pathlib import Path
        >>> from pls_core import read_table
        >>> _ = Path("nir.csv").write_text("id;fat;900;902;904\\nA;3,5;0,1;0,4;0\\nB;4;0;0,5;0,3")
        >>> table = read_table("nir.csv", "fat")
        >>> table.sample_names, table.y.tolist(), table.axis.tolist()
        (('A', 'B'), [3.5, 4.0], [900.0, 902.0, 904.0])
    """
    wanted, unwanted, missing = map(as_texts, (variables, exclude, missing_values))
    options = Options(as_texts(target), samples, wanted, unwanted, missing, decimal, ids, encoding)
    options = replace(options, keep=frozenset(as_texts(keep)))
    path = Path(path)
    with blaming(path):
        kind = kind_of(path)
        sheets = read_sheets(path) if kind == "workbook" else {}
        if sheet is not None and not sheets:
            raise ValueError(f'it is no workbook, so leave out sheet="{sheet}"')
    second = None if metadata is None or str(metadata) in sheets else Path(metadata)
    if second is not None and sheets and not second.exists():
        raise ValueError(f'metadata="{second}" is neither a file nor among {quoted(list(sheets))}')
    if second is not None and sheets and second.samefile(path):
        metadata = second = None
    beside = None if second is None else _read_metadata(second, options)
    with blaming(path), np.errstate(invalid="ignore"):  # a cell may be infinite
        if sheets:
            name = None if metadata is None or second else str(metadata)
            frame, beside = _from_workbook(sheets, sheet, name, beside, options)
        elif kind == "text":
            frame = read_delimited(path, options)
        else:
            frame = (
                stacked(read_jcamp(path)) if kind == "jcamp" else read_folder(path, options, second)
            )
        if kind in ("text", "workbook"):
            frame = with_names_first(without_margins(frame))
            if has_samples_in_columns(frame, options, beside):
                frame = turned(frame, options)
        table = assemble(frame, beside, options)
    if table.y is not None and not isinstance(target, (list, tuple)) and table.y.shape[1] == 1:
        return replace(table, y=table.y[:, 0])
    return table


def _read_metadata(path: Path, options: Options) -> Frame:
    with blaming(path):
        kind = kind_of(path)
        if kind == "text":
            return read_delimited(path, options, labelled=False)
        if kind != "workbook":
            raise ValueError("metadata must be a table, with a row for each sample")
        sheets = read_sheets(path)
        return _metadata_sheet(
            sheets, sheets_naming(sheets, options.targets) or [*sheets][:1], options
        )


def _metadata_sheet(sheets: Sheets, names: list[str], options: Options) -> Frame:
    if len(names) > 1:
        raise ValueError(
            f"the sheets {quoted(names)} each have the target; keep one, or if they are beside "
            f'the measurements pass metadata="{names[0]}"'
        )
    frame = sheet_frame(sheets[names[0]], options, labelled=False)
    return frame.noting(f'The metadata are from the sheet "{names[0]}".')


def _from_workbook(
    sheets: Sheets, sheet: str | None, metadata: str | None, beside: Frame | None, options: Options
) -> tuple[Frame, Frame | None]:
    """The measurements and the metadata. A target may be on another sheet."""
    others = {name: rows for name, rows in sheets.items() if name != metadata}
    main = main_sheet(others or sheets, sheet, options)
    frame = sheet_frame(sheets[main], options)
    if len(sheets) > 1:
        frame = frame.noting(f'The measurements are from the sheet "{main}".')
    answering = [metadata] if metadata else sheets_naming(sheets, options.targets)
    if beside is None and answering and main not in answering:
        beside = _metadata_sheet(sheets, answering, options)
    return frame, beside
