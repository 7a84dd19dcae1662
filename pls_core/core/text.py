"""Tables for a terminal."""

from collections.abc import Mapping, Sequence


def printable(text: object) -> str:
    """Users' names with control characters spelt out, so that they cannot steer the terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(text))


def table(columns: Mapping[str, Sequence[object]], left: int = 0) -> str:
    """Aligned columns under their headings: the first `left` to the left, the rest to the right."""
    cells = [[printable(cell) for cell in (name, *values)] for name, values in columns.items()]
    aligned = [
        [(cell.ljust if place < left else cell.rjust)(max(map(len, column))) for cell in column]
        for place, column in enumerate(cells)
    ]
    return "\n".join("  ".join(row).rstrip() for row in zip(*aligned))
