"""From a file to a `Table`."""

import csv
from typing import Any

import numpy as np

from ..core.axis import axis_of_names
from .table import Table


def read_table(
    path: Any,
    target: Any = None,
    *,
    metadata: Any = None,
    samples: Any = None,
    variables: Any = None,
    exclude: Any = None,
    missing_values: Any = None,
    sheet: Any = None,
    decimal: Any = None,
    ids: Any = None,
) -> Table:
    """Read a comma-separated table whose first column names the samples."""
    with open(path, newline="") as file:
        header, *rows = csv.reader(file)
    header = [""] * (len(rows[0]) - len(header)) + header
    columns: dict[str, Any] = {}
    for name, cells in list(zip(header, zip(*rows)))[1:]:
        try:
            columns[name] = np.array(cells, dtype=float)
        except ValueError:
            columns[name] = np.array(cells, dtype=object)
    targets = (target,) if isinstance(target, str) else tuple(target or ())
    names = tuple(n for n, c in columns.items() if c.dtype == float and n not in targets)
    X, axis = np.column_stack([columns.pop(name) for name in names]), axis_of_names(names)
    y = np.column_stack([columns[name] for name in targets]) if targets else None
    y = columns[target] if isinstance(target, str) else y
    labels = tuple(row[0] for row in rows)
    return Table(X, y, targets, labels, True, names, axis and axis.positions, columns, ())
