"""Telling kinds of file apart, and reading a folder of one spectrum a file."""

import contextlib
import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from ..core.names import quoted
from . import limits
from .body import without_margins
from .delimited import read_delimited
from .frame import Frame
from .options import Options
from .spectra import Spectrum, read_jcamp, stacked

_EXPORTS = {
    r"\.spc": "a GRAMS SPC file; export it as JCAMP-DX or ASCII XY",
    r"\.\d+": "a Bruker OPUS file; save it as a data point table (.dpt) or JCAMP-DX",
    r"\.sp[ag]|\.srs": "an OMNIC file; save it as CSV or JCAMP-DX",
    r"\.sp|\.fsm": "a PerkinElmer file; export it as ASCII or JCAMP-DX",
    r"\.wdf|\.l6[sm]|\.ngs|\.spe": "a Raman instrument's own file; save it as text (.txt)",
    r"\.asd": "an ASD file; export it as ASCII from ViewSpec",
    r"\.mat": "a MATLAB file; export the table as CSV with writetable or writematrix",
    r"\.rds|\.rda|\.rdata": "an R file; export the table with write.csv",
    r"\.raw|\.wiff|\.cdf": "a raw run; export a table of its peaks as CSV",
    r"\.gz|\.zip|\.bz2|\.xz|\.7z": "an archive; unpack it first",
}
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_WIDE_TEXT = re.compile(rb"\xff\xfe|\xfe\xff|(?:[\t-~]\0){8}|(?:\0[\t-~]){8}")


@contextlib.contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Puts the name of the file before each complaint."""
    try:
        yield
    except UnicodeError:
        raise ValueError(
            f"{path.name}: its text is not in one encoding; save it as UTF-8, or name its "
            'encoding, such as encoding="cp1252"'
        ) from None
    except csv.Error as error:
        raise ValueError(f"{path.name}: {error}; look for a quote that is never closed") from None
    except ValueError as error:
        raise ValueError(f"{path.name}: {error}") from None


def kind_of(path: Path) -> str:
    """By its content, since a ".csv" or an ".xls" may be anything."""
    if path.is_dir():
        return "folder"
    if path.exists() and not path.is_file():
        raise ValueError("it is not an ordinary file; save the table to one")
    with path.open("rb") as file:
        start = file.read(4096)
    suffix = path.suffix.lower()
    export = next((text for key, text in _EXPORTS.items() if re.fullmatch(key, suffix)), None)
    if start.startswith(_WORKBOOKS) and not export:
        return "workbook"
    if re.search(rb"[\0-\x08]", start) and not _WIDE_TEXT.match(start):
        raise ValueError(f"it is {export or 'a binary file; export it as CSV or JCAMP-DX'}")
    if re.match(rb"\W*<(\?xml|!doctype|html|table)", start, re.I):
        raise ValueError("it is XML or a web page; export the table as CSV or .xlsx")
    return "jcamp" if re.search(rb"(?i)##JCAMP-?DX\s*=|\A\W*##TITLE\s*=", start) else "text"


def read_folder(folder: Path, options: Options, metadata: Path | None) -> Frame:
    """The files with the commonest extension are the spectra."""
    entries = list(islice(folder.iterdir(), limits.FILES + 1))
    limits.require_within(len(entries), limits.FILES, "files")
    paths = [path for path in entries if not path.name.startswith((".", "~$"))]
    paths = sorted((p for p in paths if not (metadata and p.samefile(metadata))), key=_natural)
    suffixes = Counter(path.suffix.lower() for path in paths if path.is_file())
    if not suffixes:
        raise ValueError("the folder has no files; name the one that holds the spectra themselves")
    usual = suffixes.most_common(1)[0][0]
    spectra, passed = [], []
    for path in paths:
        suffix = path.suffix.lower()
        if path.is_file() and (suffix == usual or {suffix, usual} <= {".dx", ".jdx", ".jcm"}):
            with blaming(path):
                spectra += _spectra_in(path, options)
        else:
            passed.append(path.name)
    frame = stacked(spectra)
    return frame.noting(f"Passed over in the folder: {quoted(passed)}.") if passed else frame


def _spectra_in(path: Path, options: Options) -> list[Spectrum]:
    kind = kind_of(path)
    if kind == "jcamp":
        return read_jcamp(path)
    if kind == "text":
        frame = read_delimited(path, options)
        numbers = without_margins(frame).numbers
        # Lines of settings before or after the points have no position.
        placed = ~np.isnan(numbers[:, 0])
        first, last = placed.argmax(), len(placed) - placed[::-1].argmax()
        if numbers.shape[1] == 2 and placed[first:last].all() and last - first > 1:
            for row, word in frame.words(1).items():
                if first <= row < last:
                    raise ValueError(f'"{word}" is no number; pass missing_values="{word}"')
            return [Spectrum(path.stem, *numbers[first:last].T)]
    raise ValueError(
        "it is not one spectrum in two columns, position and value; move it out of the folder, or "
        "name it as metadata=FILE"
    )


def _natural(path: Path) -> list[str]:
    """So that "s2" comes before "s10"."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", path.name)]
