"""Text files: the first lines show the layout, and NumPy parses the rest a chunk at a time."""

import contextlib
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from . import limits
from .body import Body, Part
from .extra import library
from .frame import Frame, objects, parsed
from .header import Row, ends, find_layout
from .notation import is_number
from .options import Options
from .ragged import Ragged

_CHUNK = 2**19  # characters
_HEAD_LINES = 1000
_FEWEST_LINES = 12
_SWAP_MARKS = str.maketrans(",.", ".,")
# Spellings of NaN that NumPy reads and nobody writes, so that they can be undone in a cell of text.
_STAND_INS = {"": "+nAn", "NA": "-nAn"}


def read_delimited(path: Path, options: Options, labelled: bool = True) -> Frame:
    limits.require_within(path.stat().st_size, limits.TEXT_BYTES, "bytes")
    encoding = options.encoding or _encoding(path)
    with path.open(encoding=encoding) as file:
        chunks = _chunks(file)
        lines = next(chunks, "").removeprefix("\ufeff").split("\n")
        stated = re.fullmatch(r'"?sep=(.)"?\W*', lines[0])
        lines = lines[1:] if stated else lines
        delimiter = stated[1] if stated else _delimiter(lines[:_HEAD_LINES])
        if not labelled and lines[0].strip() in options.targets:
            delimiter = ";"  # it has one column, so any comma is a decimal mark
        reader, head, stops = _reader(lines, delimiter), [], [0]
        for row in reader:
            head.append(_stripped(row))
            stops.append(reader.line_num)
            if len(head) == _HEAD_LINES:
                break
        layout = find_layout(head, options.targets, labelled)
        body = Body.of(layout, head[layout.start :], options, commas_likely=delimiter == ";")
        parts, cells, ragged = [], 0, Ragged(len(layout.header))
        for text in chain(["\n".join(lines[stops[layout.start] :])], chunks):
            parts.append(_parse(text, delimiter, body, ragged))
            ragged.note_endings(text, delimiter)
            cells += parts[-1][0].size
            limits.require_within(cells, limits.CELLS, "cells")
    frame = body.frame(parts)
    ragged.require_whole(len(frame))
    guessed = not options.encoding and not encoding.startswith("utf")
    return frame.noting(f"Text was read as {encoding}.") if guessed else frame


def _encoding(path: Path) -> str:
    """Only lines beyond ASCII say anything about it, and they may lie anywhere."""
    evidence = b""
    with path.open("rb") as file:
        if b"\0" in (start := file.read(4096)):
            evidence = start
        file.seek(0)
        while not evidence and (block := file.read(_CHUNK) + file.readline(limits.LINE_CHARACTERS)):
            if not block.isascii():
                evidence = b"\n".join(line for line in block.split(b"\n") if not line.isascii())
    if not evidence:
        return "utf_8"
    detect = library("charset_normalizer", "text beyond ASCII").from_bytes
    # Rows of numbers have too few letters to tell one 8-bit code page from another.
    usual = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"] if b"\0" in evidence else []
    match = detect(evidence, cp_isolation=usual or ["utf_8", "cp1252"], threshold=1.0).best()
    if match is None:
        raise ValueError(
            "it is not text in a usual encoding; export it as CSV in UTF-8, or name its "
            'encoding, such as encoding="shift_jis"'
        )
    return str(match.encoding)


def _chunks(file: TextIO) -> Iterator[str]:
    """Whole lines, which do not stop within quotes."""
    while text := file.read(_CHUNK):
        for _ in range(_HEAD_LINES):
            text += (line := file.readline(limits.LINE_CHARACTERS + 1))
            limits.require_within(len(line), limits.LINE_CHARACTERS, "characters in a line")
            quoting = '"' in text and text.count('"') % 2 and len(text) < 4 * _CHUNK
            if not line or not (quoting or len(text) < len(line) * _FEWEST_LINES):
                break
        if "\0" in text:
            raise ValueError("it holds binary data; export it as CSV or JCAMP-DX")
        yield text.removesuffix("\n").removesuffix("\x1a")


def _reader(lines: list[str], delimiter: str) -> Any:
    if delimiter == " ":
        lines = [line.strip().replace("\t", " ") for line in lines]
    return csv.reader((line + "\n" for line in lines), delimiter=delimiter, skipinitialspace=True)


def _stripped(row: Row) -> Row:
    return [cell.strip().replace("\xa0", " ") for cell in row]


def _delimiter(lines: list[str]) -> str:
    """The one that gives rows of numbers, or else the most rows of one length."""

    def merit(delimiter: str) -> tuple[bool, float]:
        try:
            rows = [row for row in _reader(lines, delimiter) if len(row) > 1]
        except csv.Error:
            rows = []
        lengths = Counter(map(len, rows))
        if not lengths:
            return False, 0
        width = max(lengths, key=lambda length: length * lengths[length])
        alike = [row for row in rows if len(row) == width]
        cells = [cell.strip() for row in alike[:: 1 + len(alike) // 20] for cell in ends(row)]
        numeric = sum(len(cell) for cell in cells if is_number(cell)) > 0.8 * len("".join(cells))
        numeric &= len(alike) > 1 or len(lines) < 4
        # Spaces also occur within names and titles, so they must do better than the others.
        return numeric, len(alike) * (1 if delimiter != " " else 0.5 if numeric else 0.01)

    present = [mark for mark in "\t;|, " if any(mark in line for line in lines)]
    if "\t" in present and " " in present and merit("\t")[1] >= len(lines) / 2:
        present.remove(" ")
    return max(present, key=merit, default=",")


def _parse(text: str, delimiter: str, body: Body, ragged: Ragged) -> Part:
    """At once if the lines are ordinary, or are so but for gaps; otherwise cell by cell."""
    for gaps in (False, True):
        with contextlib.suppress(ValueError):
            return _at_once(text, delimiter, body, gaps)
    return body.parse(map(ragged.noted, map(_stripped, _reader(text.split("\n"), delimiter))))


def _at_once(text: str, delimiter: str, body: Body, gaps: bool) -> Part:
    """Raises ValueError unless each cell outside the columns of text is a plain number."""
    if gaps:
        text = _with_stand_ins(text + "\n", delimiter)
    elif text.partition("\n")[0].endswith(delimiter):  # a spreadsheet's empty columns
        text = "\n".join(line.rstrip(delimiter) for line in text.split("\n"))
    if not text or text.isspace() or ('"' in text and text.count('"') % 2):
        raise ValueError("lines that only the csv module can follow")
    marks = _SWAP_MARKS if body.notation.decimal == "," else {}
    if marks:
        text, delimiter = text.translate(marks), delimiter.translate(marks)
    records = np.loadtxt(
        io.StringIO(text) if '"' in text else text.split("\n"),
        [(str(run.start), object if kind else float, (len(run),)) for kind, run in body.runs],
        comments=None,
        delimiter=None if delimiter == " " else delimiter,
        quotechar='"',
        ndmin=1,
    )
    numbers, spelt = np.empty((len(records), len(body.layout.header))), {}
    for is_text, run in body.runs:
        if not is_text:
            numbers[:, run.start : run.stop] = records[str(run.start)]
            continue
        for column, raw in zip(run, records[str(run.start)].T):
            cells = _as_written(raw.tolist(), marks)
            numbers[:, column], spelt[column] = parsed(cells, body.notation), objects(cells)
    if gaps and np.isnan(numbers).all(axis=1).any():
        raise ValueError("a row that may be blank")
    return numbers, spelt


def _with_stand_ins(text: str, delimiter: str) -> str:
    if delimiter == " ":
        raise ValueError("spaces cannot show where a gap is")
    for blank, stand_in in _STAND_INS.items():
        if blank[:1] in text:
            gap = f"{re.escape(delimiter)}{blank}(?=[{re.escape(delimiter)}\n])"
            text = re.sub(gap, lambda _: delimiter + stand_in, text)
    return text


def _as_written(cells: Row, marks: dict[int, int]) -> Row:
    """Undoes, in a column of text, what was done for the sake of the numbers."""
    joined = "\0".join(map(str.strip, cells)).replace("\xa0", " ")
    if '"' in joined:
        raise ValueError("a quote after a space, which only the csv module can follow")
    for blank, stand_in in _STAND_INS.items():
        joined = joined.replace(stand_in, blank)
    return (joined.translate(marks) if marks else joined).split("\0")
