"""What `read_table` returns."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..linalg.arrays import Array


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """Measurements from a file. Pass it to a model as X, and the names and the axis go with it.

    Fields:
        X: (n, p) floats, with NaN for a missing cell.
        y: None without a target; (n,) for one, and (n, m) for a list. Numbers are floats with NaN
            for an empty cell, and labels are objects: text, or None for an empty cell.
        target_names: the name of each column of y.
        sample_names: one for each row; "1", "2", … if the file has none. They may repeat.
        named: whether the sample names came from the file.
        variable_names: one for each column of X.
        axis: (p,) the wavelengths or other positions that those names spell, or None.
        info: every column outside X by name, with targets and metadata, each in the form of y.
        notes: sentences that say what was taken as what.

    Example:
        >>> from pathlib import Path
        >>> from pls_core import PLS, read_table
        >>> _ = Path("oils.csv").write_text("id,fat,a,b\\nA,1,2,1\\nB,2,4,0\\nC,4,7,1\\n")
        >>> table = read_table("oils.csv", "fat")
        >>> PLS(1).fit(table, table.y).feature_names_in_.tolist()
        ['a', 'b']
    """

    X: Array
    y: Array | None
    target_names: tuple[str, ...]
    sample_names: tuple[str, ...]
    named: bool
    variable_names: tuple[str, ...]
    axis: Array | None
    info: dict[str, Array]
    notes: tuple[str, ...]

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.X.shape)

    @property
    def columns(self) -> tuple[str, ...]:
        """The variable names, where models look for those of a frame."""
        return self.variable_names

    def __len__(self) -> int:
        return len(self.X)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.X, dtype=dtype, copy=copy)

    def __repr__(self) -> str:
        return f"<Table of {len(self)} samples and {self.shape[1]} variables>"
