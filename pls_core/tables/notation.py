"""How a file writes its numbers, and the lack of one."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from math import nan

# These stand for nothing in any column. The others could be labels, so only among numbers.
EMPTY = frozenset(
    "na n/a n.a. nan <na> null #n/a #na #nv #div/0! #value! #ref! #num! #name? #null! #wert! "
    "#zahl!".split()
    + [""]
)
_NO_NUMBER = EMPTY | {"none", "missing", "-", "--", "---", "–", "—", ".", "?"}
_CENSORED = re.compile(r"[<>≤≥].*|n\.?[dq]\.?|b[dq]l|b?l?lo[dq]|trace", re.I)
_PLAIN = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?|[-+]?[iI]nf(inity)?")
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,'’ ])(?:\d{2,3}\1)*\d{3}(?:(?!\1)[.,]\d*)?")
_TYPOGRAPHY = str.maketrans("−–－．\u00a0\u202f\u2009", "---.   ")


@dataclass(frozen=True)
class Notation:
    """`grouped` says whether the mark that is not `decimal` is known to separate thousands."""

    decimal: str = "."
    grouped: bool = False
    missing: frozenset[str] = frozenset()

    def number(self, cell: str) -> float | None:
        """The value of a stripped cell: NaN if it is missing, and None if it is text."""
        if cell.lower() in _NO_NUMBER or cell in self.missing:
            return nan
        if cell[0].isalpha() and cell[0] not in "iI":
            return None
        cell = _bare(cell)
        if self.decimal not in cell and _EITHER.fullmatch(cell):
            return float(re.sub("[.,]", "", cell)) if self.grouped else None
        if _PLAIN.fullmatch(cell):
            return float(cell.replace(",", "."))
        if found := _GROUPED.fullmatch(cell):
            return float(cell.replace(found[1], "").replace(",", "."))
        return None


def is_number(cell: str) -> bool:
    """In any notation."""
    return bool(
        _PLAIN.fullmatch(cell) or _PLAIN.fullmatch(cell := _bare(cell)) or _GROUPED.fullmatch(cell)
    )


def is_word(cell: str) -> bool:
    """Text that is neither a number nor a stand-in for one."""
    return not (cell.lower() in _NO_NUMBER or is_number(cell) or is_censored(cell))


def is_censored(cell: str) -> bool:
    """Such as "<LOD": it belongs among numbers, but only the user can say what it is worth."""
    return bool(_CENSORED.fullmatch(cell))


def notation_of(
    cells: Iterable[str], decimal: str | None, missing: Iterable[str], commas_likely: bool
) -> Notation:
    """What the unambiguous cells show. `decimal` settles the others, such as 1,234."""
    marks: Counter[str] = Counter()
    grouping, doubtful, whole = set(), [], []
    for cell in map(_bare, cells):
        if _EITHER.fullmatch(cell):
            doubtful.append(cell)
        elif cell.isdigit():
            whole.append(cell)
        elif _PLAIN.fullmatch(cell):
            marks.update(mark for mark in ".," if mark in cell)
        elif (found := _GROUPED.fullmatch(cell)) and found[1] in ".,":
            grouping.add(found[1])
            marks[_other(found[1])] += 1
    mark = marks.most_common(1)[0][0] if marks else decimal
    if mark is None:
        # Whole numbers that stop short of 1000 beside 1.234 suggest that it is 1234.
        counts = commas_likely and max(map(len, whole), default=0) == 3
        for cell in doubtful:
            if "," in cell or counts:
                raise ValueError(
                    f'"{cell}" could have three decimals or be in the thousands; name the decimal '
                    'mark with decimal="," or decimal="."'
                )
        mark = "."
    words = frozenset(cell for cell in missing if not is_number(cell))
    return Notation(mark, mark == decimal or _other(mark) in grouping, words)


def _bare(cell: str) -> str:
    cell = cell if cell.isascii() else cell.translate(_TYPOGRAPHY)
    return cell.removeprefix("'").removesuffix("%").rstrip()


def _other(mark: str) -> str:
    return "," if mark == "." else "."
