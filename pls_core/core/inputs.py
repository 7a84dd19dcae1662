"""Turning what users pass as X into a table of numbers, and naming what is wrong with it."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from ..linalg import blocks
from ..linalg.arrays import Array, NonFinite, Source
from .names import Names as Names
from .names import column_names, is_arrow

T = TypeVar("T")

SMALLEST = 1e-140
OUT_OF_RANGE = (
    "X or y has values too large or too small to square (outside 1e-140 to 1e140); "
    "change their unit"
)


class Suspected(NonFinite):
    """From code that knows in which of the user's columns a NaN would have done the harm."""

    def __init__(self, columns: Array, why: str = "") -> None:
        super().__init__(columns, why)
        self.columns, self.why = columns, why


def as_numbers(values: Any, what: str, names: Names = None) -> Source:
    """A real array of any shape. Memory maps and Dask arrays are not read."""
    if type(values) is np.ndarray:
        array = values
    elif blocks.is_dask(values):
        array = _dask_array(values)
    elif hasattr(values, "toarray"):
        raise TypeError(
            f"{what} is a sparse matrix, and centring makes it dense; pass {what}.toarray()"
        )
    elif isinstance(values, np.memmap):
        array = values
    else:
        refuse_query(values, what)
        array = _as_array(unmasked(values), what)
    kind = array.dtype.kind
    if kind in "fiub":
        return array if array.itemsize <= 8 else array.astype(float)
    if kind == "c":
        raise ValueError(
            f"Complex data not supported: {what} has complex cells; "
            "pass their real parts or their magnitudes"
        )
    if kind not in "OUST" or blocks.is_dask(array):
        raise ValueError(f"{what} holds {array.dtype} values; convert them to numbers")
    return _from_objects(array, what, names)


def as_table(X: Any) -> tuple[Source, Names]:
    names = None if type(X) is np.ndarray else column_names(X)
    table = as_numbers(X, "X", names)
    if table.ndim == 3:
        raise ValueError(
            f"X must be 2-D, a row for each sample, but has shape {table.shape}. Reshape your "
            "data: X.reshape(-1, X.shape[-1]) makes a row of each pixel of a height × width × "
            "bands cube, and X.reshape(len(X), -1) a row of each image of a stack"
        )
    if table.ndim != 2:
        raise ValueError(
            f"X must be 2-D, a row for each sample, but has shape {table.shape}. Reshape your "
            "data: X.reshape(1, -1) for one sample, X.reshape(len(X), -1) for many"
        )
    if not table.size:
        lacking = "feature" if table.shape[0] else "sample"
        raise ValueError(
            f"X is empty: it has 0 {lacking}(s) (shape={table.shape}) while a "
            "minimum of 1 is required. Check how it was loaded or filtered"
        )
    return table, names


def naming_bad_cells(
    X: Source,
    names: Names,
    work: Callable[..., T],
    *arguments: Any,
    advice: str = "remove or replace them",
    nan_allowed: bool = False,
) -> T:
    """Run `work`, whose own sums reveal NaN and infinity, so that X needs no pass of its own."""
    try:
        with np.errstate(all="ignore"):
            return work(*arguments)
    except NonFinite as error:
        cause = error
    refuse_bad_cells(X, "X", names, advice, nan_allowed=True)  # no step mends an infinity
    if isinstance(cause, Suspected) and not nan_allowed:
        reasoned = f"{cause.why}; {advice}" if cause.why else advice
        refuse_bad_cells(X, "X", names, reasoned, among=cause.columns)
    refuse_bad_cells(X, "X", names, advice, nan_allowed)
    raise ValueError(OUT_OF_RANGE)


def refuse_tiny_values(X: Source) -> None:
    """Their squares would round to zero, and every column would pass for constant."""
    if blocks.is_dask(X) or X.dtype.kind != "f" or X.itemsize < 8 or abs(X[0, 0]) >= SMALLEST:
        return
    largest = 0.0
    # One ordinary cell settles it, and the first row nearly always has one.
    for part in (slice(1), *blocks.row_blocks(X)):
        largest = np.fmax.reduce(np.abs(X[part]), axis=None, initial=largest)
        if largest >= SMALLEST:
            return
    if largest > 0:
        raise ValueError(OUT_OF_RANGE)


def refuse_query(values: Any, what: str) -> None:
    if hasattr(type(values), "collect"):
        raise TypeError(
            f"{what} is a {type(values).__name__}, which holds no cells yet; pass {what}.collect()"
        )


def unmasked(values: Any) -> Any:
    """With NaN in each masked cell of an array or of a list's rows. NumPy would drop the masks."""
    if isinstance(values, (list, tuple)):
        masked = any(issubclass(kind, np.ma.MaskedArray) for kind in set(map(type, values)))
        return [unmasked(row) for row in values] if masked else values
    if not isinstance(values, np.ma.MaskedArray):
        return values
    if not np.ma.is_masked(values):
        return values.data
    cells = values.data if values.dtype.kind in "fiubc" else values.data.astype(object)
    return np.where(values.mask, np.nan, cells)[()]


def refuse_empty_rows(X: Source) -> None:
    empty = blocks.stack_blocks(X, lambda block: np.isnan(block).all(axis=1))
    if empty.any():
        raise ValueError(
            f"row {empty.argmax()} of X has no observed cell ({empty.sum()} such "
            "rows in all); remove them"
        )


def refuse_bad_cells(
    table: Source,
    what: str,
    names: Names,
    advice: str,
    nan_allowed: bool = False,
    among: Array | None = None,
) -> None:
    def search(block: Array) -> tuple[int, int, int, float]:
        bad = np.isinf(block) if nan_allowed else ~np.isfinite(block)
        if among is not None:
            bad &= np.isin(np.arange(block.shape[1]), among)
        row, column = divmod(int(bad.argmax()), block.shape[1])
        return int(bad.sum()), row, column, float(block[row, column])

    found = [(part, hit) for part, hit in blocks.map_blocks(table, search) if hit[0]]
    if found:
        part, (_, row, column, value) = found[0]
        kind, remedy = ("NaN", advice) if np.isnan(value) else (value, "remove or replace them")
        raise ValueError(
            f"{what} has {kind} at {_place((part.start + row, column), names)} "
            f"({sum(hit[0] for _, hit in found)} in all); {remedy}"
        )


def is_blank(cell: Any) -> bool:
    blanks = ("NoneType", "NAType", "NaTType", "MaskedConstant")
    return type(cell).__name__ in blanks or cell != cell


def _place(index: tuple[int, ...], names: Names) -> str:
    if len(index) < 2:
        return f"row {index[0] if index else 0}"
    return f"row {index[0]}, column " + (f'"{names[index[1]]}"' if names else str(index[1]))


def _as_array(values: Any, what: str) -> Array:
    if hasattr(values, "get_columns"):
        # polars would turn dates into numbers, and numbers beside text into text.
        if not all(kind.is_numeric() for kind in values.dtypes):
            return np.array(values.rows(), dtype=object)
    if is_arrow(values):
        if any(np.asarray(column[:0]).dtype.kind not in "fiub" for column in values.columns):
            return np.array([column.to_pylist() for column in values.columns], dtype=object).T
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise ValueError(f"the rows of {what} differ in length; give each the same") from error
    return np.asarray(values, dtype=object) if array.dtype.kind in "US" else array


def _dask_array(values: Any) -> Source:
    from dask.array.utils import meta_from_array

    if hasattr(values, "to_dask_array"):
        kinds = list(values.dtypes) if values.ndim == 2 else [values.dtype]
        plain = all(isinstance(kind, np.dtype) and kind.kind != "b" for kind in kinds)
        if not plain and all(kind.kind in "fiub" for kind in kinds):
            values = values.astype(float)  # or else its cells would become objects
        return values.to_dask_array(lengths=True)
    if isinstance(meta_from_array(values), np.ma.MaskedArray) and values.dtype.kind in "fiub":
        values = values.astype(float).map_blocks(unmasked, meta=np.empty((0,) * values.ndim))
    return values.copy().compute_chunk_sizes() if np.isnan(values.shape).any() else values


def _from_objects(array: Array, what: str, names: Names) -> Array:
    kinds = set(map(type, array.flat))
    if all(issubclass(kind, (int, float, np.integer, np.floating, np.bool_)) for kind in kinds):
        return array.astype(float)
    numbers = np.empty(array.shape)
    for index, cell in np.ndenumerate(array):
        if isinstance(cell, (str, bytes, complex)):
            raise ValueError(
                f"{what} has the {'complex number' if isinstance(cell, complex) else 'text'} "
                f'"{cell!s}" at {_place(index, names)}; drop it or convert it to real numbers'
            )
        try:
            numbers[index] = np.nan if is_blank(cell) else float(cell)
        except TypeError as error:
            raise TypeError(
                f"{what} has a {type(cell).__name__} at {_place(index, names)}; "
                f"drop it or convert it to numbers ({error})"
            ) from None
    return numbers
