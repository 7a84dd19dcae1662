"""Spectra that come one at a time, in the blocks of a JCAMP-DX file or the files of a folder."""

import contextlib
import io
import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..linalg.arrays import Array
from . import limits
from .extra import library
from .frame import Frame, objects

_SAME_POSITION = 0.01  # of a step: exports round their positions


@dataclass(frozen=True)
class Spectrum:
    name: str
    positions: Array
    values: Array


def read_jcamp(path: Path) -> list[Spectrum]:
    """A lone spectrum is named after its file, and each of several by its title."""
    limits.require_within(path.stat().st_size, limits.JCAMP_BYTES, "bytes")
    jcamp = library("jcamp", "JCAMP-DX")
    read = getattr(jcamp, "read", None) or jcamp.jcamp_read
    # Every block opens with a title, whether the blocks are linked or merely follow each other.
    text = path.read_bytes().decode("utf-8-sig", errors="replace")
    spectra = []
    for block in re.split(r"(?im)^[ \t]*(?=##TITLE\s*=)", "\n".join(text.splitlines())):
        if not re.search(r"(?im)^\s*##(XYDATA|XYPOINTS)\s*=", block):
            continue
        for count in re.findall(r"(?i)##NPOINTS\s*=\s*(\d+)", block):
            limits.require_within(int(count), limits.SHEET_CELLS, "points")
        lines = [line.partition("$$")[0].strip() for line in block.split("\n")]
        try:
            with contextlib.redirect_stdout(io.StringIO()) as complaints:  # it prints its checks
                found = read(lines)
        except Exception as error:  # it has no error of its own
            raise ValueError(f"its JCAMP-DX is damaged ({error!r}); export it again") from None
        x, y = found["x"], found["y"]
        whole = 0 < len(x) == len(y) == found.get("npoints", len(y))
        if not whole or "Y-Check" in complaints.getvalue():
            raise ValueError(
                "its JCAMP-DX points fail their own checks; export it again, or as CSV"
            )
        spectra.append(Spectrum(str(found.get("title", "")), x, y))
    if not spectra:
        raise ValueError("it has no XYDATA or XYPOINTS block; export the spectrum so, or as CSV")
    return spectra if len(spectra) > 1 else [replace(spectra[0], name=path.stem)]


def stacked(spectra: list[Spectrum]) -> Frame:
    """A row for each, under the positions that all must share."""
    first = spectra[0]
    limits.require_within(len(spectra) * len(first.values), limits.CELLS, "cells")
    slack = _SAME_POSITION * np.ptp(first.positions) / len(first.positions)
    numbers = np.full((len(spectra), 1 + len(first.positions)), np.nan)
    for row, spectrum in zip(numbers, spectra):
        for way in (slice(None), slice(None, None, -1)):
            positions = spectrum.positions[way]
            if len(positions) == len(row) - 1 and np.allclose(positions, first.positions, 0, slack):
                row[1:] = spectrum.values[way]
                break
        else:
            raise ValueError(
                f"{_span(spectrum)}, but {_span(first)}; export all on one axis, or read them "
                "apart and use Resample"
            )
    names = ["sample", *(f"{position:.10g}" for position in first.positions)]
    return Frame(names, numbers, {0: objects([spectrum.name for spectrum in spectra])})


def _span(spectrum: Spectrum) -> str:
    x = spectrum.positions
    return f'"{spectrum.name}" has {len(x)} points from {x[0]:.10g} to {x[-1]:.10g}'
