"""What `pls-core fit` adds for a paper: the figures of two classes, and a permutation test."""

import argparse
from functools import partial

from ..core.text import escape_control_characters, format_table
from ..study.analysis import Study
from ..study.discrimination import Discrimination
from ..study.permutation_section import add_permutations, describe_test, permute
from .common import UsageError, positive_integer
from .extras import Extras


def add_arguments(command: argparse.ArgumentParser) -> None:
    """Add --permutations to the parser."""
    command.add_argument(
        "--permutations",
        type=positive_integer,
        metavar="N",
        help="validate the model again with the target shuffled N times, such as 999, "
        "for a p-value and its plot",
    )


def prepare(arguments: argparse.Namespace, study: Study, figures: Discrimination | None) -> Extras:
    """Return the text of any `figures` of two classes, and any permutation test."""
    blocks, sections = [], []
    data: dict[str, object] = {}
    if figures is not None:
        heading = escape_control_characters(f"{figures.heading()}:")
        table = format_table(figures.table(), left=1)
        blocks.append("\n".join([heading, table, *figures.remarks()]))
        data["positive_class"] = figures.positive
    if arguments.permutations:
        if study.validation is None:
            raise UsageError("--permutations needs something to predict; name it with --target")
        test = permute(study, arguments.permutations)
        blocks.append("\n".join(describe_test(test)))
        sections.append(partial(add_permutations, test=test))
        data["permutation_test"] = {
            "permutations": len(test.permuted),
            "shuffled": test.shuffled,
            "statistic": test.statistic,
            "observed": test.observed,
            "permuted": test.permuted.tolist(),
            "p_value": test.p_value,
        }
    return Extras(blocks, data, sections)
