"""The labels of frames: their columns are matched by name, and their rows must not disagree."""

import re
from collections.abc import Sequence
from typing import Any, TypeAlias

from ..linalg import blocks

Names: TypeAlias = tuple[str, ...] | None

_WHOLE_NUMBER = re.compile(r"(-?\d+)\.0+")


def column_names(table: Any) -> Names:
    if not hasattr(table, "shape"):  # a query, whose columns may be costly to ask for
        return None
    columns = table.column_names if is_arrow(table) else getattr(table, "columns", None)
    if columns is None:
        return None
    labels = columns.tolist() if hasattr(columns, "tolist") else columns
    names = tuple(map(str, labels))
    if len(set(names)) < len(names) and len(set(names)) < len(set(labels)):
        return tuple(map(repr, labels))  # it has both 900 and "900"
    return names


def row_names(X: Any) -> Names:
    """The labels of the rows of a `Table` or a pandas frame, unless they merely count them."""
    if hasattr(type(X), "columns") and hasattr(X, "sample_names") and not is_pandas(X):
        return tuple(X.sample_names) if X.named else None
    if not is_pandas(X):
        return None
    labels = X.index.tolist()
    if X.index.dtype.kind in "iu" and labels == list(range(len(labels))):
        return None
    return tuple(
        " ".join(map(str, label)) if isinstance(label, tuple) else str(label) for label in labels
    )


def is_arrow(table: Any) -> bool:
    return hasattr(type(table), "column_names") and hasattr(type(table), "columns")


def is_pandas(values: Any) -> bool:
    return hasattr(values, "iloc") and not blocks.is_dask(values)


def column_order(
    names: tuple[str, ...], fitted: tuple[str, ...], what: str = "feature names of X", why: str = ""
) -> list[int] | slice:
    """Where each column of the fit is among these. `why` says why none may be lacking."""
    given, wanted = comparable(names, fitted)
    if given == wanted:
        return slice(None)
    if all(name in (str(place), f"column_{place}") for place, name in enumerate(names)):
        raise ValueError(
            f"the {what} are a frame's default numbers but the fit had {quoted(fitted)}, so "
            "their order is ambiguous; name them as in the fit, or pass .to_numpy() to take "
            "them by position"
        )
    places, expected = {name: place for place, name in enumerate(given)}, set(wanted)
    lacking = [name for name, key in zip(fitted, wanted) if key not in places]
    unknown = [name for name, key in zip(names, given) if key not in expected]
    faults = [f"it lacks {quoted(lacking)}{why and f' ({why})'}"] if lacking else []
    if unknown:
        faults.append(f"the fit did not have {quoted(unknown)}")
    if faults:
        raise ValueError(
            f"the {what} differ from those of the fit: "
            f"{' and '.join(faults)}; pass the same columns"
        )
    if not len(places) == len(names) == len(fitted):
        raise ValueError(
            f"the {what} repeat and are in another order than in the "
            "fit; give each column its own name"
        )
    return [places[name] for name in wanted]


def comparable(first: Sequence[str], second: Sequence[str]) -> tuple[list[str], list[str]]:
    """Both lists with "900.0" as "900", unless that would give two columns of either one name."""
    left, right = (
        [found[1] if (found := _WHOLE_NUMBER.fullmatch(name)) else name for name in names]
        for names in (first, second)
    )
    if len(set(left)) < len(set(first)) or len(set(right)) < len(set(second)):
        return list(first), list(second)
    return left, right


def require_same_row_order(X: Any, **beside: Any) -> None:
    """Rows are paired by position, but the index of X in another order suggests otherwise."""
    if not is_pandas(X):
        return
    for what, values in beside.items():
        if not is_pandas(values) or len(values) != len(X) or values.index.equals(X.index):
            continue
        if set(values.index) == set(X.index) and list(values.index) != list(X.index):
            raise ValueError(
                f"{what} has the index of X in another order, so their rows could be paired in "
                f"two ways; pass {what}.loc[X.index] to pair them by label, or "
                f"{what}.to_numpy() to pair them by position"
            )


def quoted(names: Sequence[Any], most: int = 5) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(f'"{name}"' for name in names[:most]) + more


def first_few(items: Sequence[object], most: int = 5) -> str:
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(str, items[:most])) + more
