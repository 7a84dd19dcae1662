"""A check's figures as a table of text, for the terminal and the report."""

from ..inspection.checks import Check
from .wording import Columns, format_number, format_p_value


def figures_table(found: Check) -> Columns:
    """Return the bias, slope and SEP of each target, each with the value to expect and its test."""
    rows = [
        (
            target.name,
            title,
            format_number(getattr(target, figure)),
            expected,
            format_p_value(getattr(target, f"{figure}_p")),
            "fails" if figure in target.failures else "passes",
        )
        for target in found.targets
        for figure, title, expected in (
            ("bias", "bias", "0"),
            ("slope", "slope", "1"),
            ("sep", "SEP", format_number(target.secv)),
        )
    ]
    headings = "target", "figure", "found", "expected", "test", "result"
    return {heading: list(cells) for heading, cells in zip(headings, zip(*rows))}
