"""Figures and grey pictures as PNG bytes."""

from __future__ import annotations

import io
import struct
import zlib
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from ..linalg.arrays import Array
from ..plots.canvas import require_matplotlib

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_INCHES = (7.2, 4.0)  # a printed page's width, so that labels come out at their own size
_DOTS_PER_INCH = 200


def of_plot(draw: Callable[[Axes], object]) -> bytes:
    """Drawn without pyplot, which would keep the figure and might open a window."""
    require_matplotlib("reports")
    from matplotlib.figure import Figure

    figure, file = Figure(_INCHES, layout="constrained"), io.BytesIO()
    draw(figure.subplots())
    figure.savefig(file, format="png", dpi=_DOTS_PER_INCH, metadata={"Software": None})
    return file.getvalue()


def of_levels(levels: Array) -> bytes:
    """(height, width) grey levels from 0 to 255."""
    height, width = levels.shape
    rows = np.pad(np.clip(levels.round(), 0, 255).astype(np.uint8), ((0, 0), (1, 0)))  # filter 0
    png = b"\x89PNG\r\n\x1a\n"
    for kind, body in (
        (b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)),
        (b"IDAT", zlib.compress(rows.tobytes())),
        (b"IEND", b""),
    ):
        checksum = zlib.crc32(kind + body).to_bytes(4, "big")
        png += len(body).to_bytes(4, "big") + kind + body + checksum
    return png
