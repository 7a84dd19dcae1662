"""The variables of a table."""

from dataclasses import dataclass

from .inputs import Names


@dataclass(frozen=True, eq=False)
class Columns:
    """The variables of a table.

    Fields
    ------
    count, names
        How many there are, and a tuple of their names or None.

    Example
    -------
    >>> from pls_core import Columns
    >>> Columns(2, ("900 nm", "902 nm")).names[-1]
    '902 nm'
    """

    count: int
    names: Names = None
