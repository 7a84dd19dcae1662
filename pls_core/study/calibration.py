"""What `pls-core fit` saves."""

from dataclasses import dataclass, field
from typing import Any

from ..inspection.diagnostics import Diagnostics
from ..linalg.arrays import Array


@dataclass(frozen=True, eq=False)
class Calibration(Diagnostics):
    """`Diagnostics` that remember the table they came from."""

    targets: tuple[str, ...]
    axis: Array | None = field(repr=False)
    reading: dict[str, Any]  # the options of `read_table` that a new file may need too
