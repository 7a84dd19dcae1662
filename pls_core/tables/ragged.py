"""Telling a row that was cut short from a file that leaves out its trailing empty cells."""

from dataclasses import dataclass, field

from . import headings
from .header import Row, ends
from .notation import is_number


@dataclass
class Ragged:
    """Gathers how the lines of a file end."""

    width: int
    short: list[tuple[str, int]] = field(default_factory=list)  # first cell, and length
    writes_blanks: bool = False

    def noted(self, row: Row) -> Row:
        if 2 < len(row) < self.width and not headings.SUMMARY.fullmatch(row[0]):
            if 2 * sum(map(is_number, ends(row))) >= len(ends(row)):
                self.short.append((row[0][:40], len(row)))
        return row

    def note_endings(self, text: str, delimiter: str) -> None:
        if delimiter != " ":
            self.writes_blanks |= text.endswith(delimiter) or f"{delimiter}\n" in text

    def require_whole(self, rows: int) -> None:
        if 0 < len(self.short) < rows and (self.writes_blanks or len(self.short) == 1):
            start, length = self.short[-1]
            raise ValueError(
                f'the row that starts with "{start}" has only {length} of {self.width} cells, as '
                "if it were cut short; complete it or remove it"
            )
