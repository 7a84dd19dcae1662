"""An evaluation of the recogniser, as tables and as a page."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..plots import trade_off
from ..report import Page
from .drawing import Album
from .evaluation import Evaluation, Outcomes
from .images import read_image

_USUAL_RATES = (0.01, 0.02, 0.05, 0.1, 0.2)
_CURVE = np.geomspace(0.005, 0.5, 200).tolist()
_MOST_PEOPLE_LISTED = 15


def rates_to_list(false_accept: float | None) -> list[float | None]:
    return [*sorted({*_USUAL_RATES, false_accept or _USUAL_RATES[0]}), None]


def rate_text(false_accept: float | None) -> str:
    return "none" if false_accept is None else f"{false_accept:g}"


def outcome_table(outcomes: Outcomes) -> dict[str, list[Any]]:
    counts = outcomes.counts()
    return {
        "outcome": list(counts),
        "images": [f"{count} of {total}" for count, total in counts.values()],
        "share": [f"{count / total:.1%}" for count, total in counts.values()],
    }


def trade_off_table(evaluation: Evaluation, false_accept: float | None) -> dict[str, list[str]]:
    rates = rates_to_list(false_accept)
    shares = evaluation.trade_off(rates).items()
    columns = {name: [f"{share:.1%}" for share in column] for name, column in shares}
    return {"--false-accept": [rate_text(rate) for rate in rates], **columns}


def evaluation_page(
    evaluation: Evaluation, false_accept: float | None, summary: Sequence[str]
) -> Page:
    page, outcomes = Page("Face recognition: evaluation"), evaluation.outcomes(false_accept)
    for paragraph in summary:
        page.paragraph(paragraph)
    page.table(outcome_table(outcomes), left=1)
    page.paragraph(
        "Each image was identified by a recogniser enrolled without it. To play a stranger, it "
        "was identified again by one enrolled without its person. Photographs from another day "
        "or camera will usually do worse."
    )
    page.section("The trade-off")
    page.paragraph("A lower rate names fewer strangers, and turns away more of the enrolled.")
    curve = sorted({*_CURVE, false_accept or _CURVE[0]})
    page.plot(
        lambda ax: trade_off(curve, evaluation.trade_off(curve), false_accept, ax),
        "What identify does at each value of --false-accept.",
    )
    page.table(trade_off_table(evaluation, false_accept), left=1)
    _add_people(page, evaluation, outcomes)
    _add_photographs(page, evaluation, outcomes)
    return page


def _add_people(page: Page, evaluation: Evaluation, outcomes: Outcomes) -> None:
    people, names = evaluation.files.target, evaluation.files.target_names
    images, wrong, away = (
        np.bincount(people[chosen], minlength=len(names))
        for chosen in (slice(None), outcomes.wrong, outcomes.turned_away)
    )
    failing = np.count_nonzero(wrong + away)
    worst = np.argsort(-(wrong + away) / images, kind="stable")[: min(failing, _MOST_PEOPLE_LISTED)]
    if failing:
        page.section("Who is missed most")
        page.paragraph(f"{failing} of the {len(names)} people were missed at least once.")
        columns = {"person": names, "images": images, "named wrongly": wrong, "turned away": away}
        page.table({name: column[worst].tolist() for name, column in columns.items()}, left=1)


def _add_photographs(page: Page, evaluation: Evaluation, outcomes: Outcomes) -> None:
    files = evaluation.files
    album = Album(files, lambda row: read_image(str(files.filenames[row])))
    for heading, chosen, answers, relation in (
        ("Named wrongly", outcomes.wrong, evaluation.enrolled, "taken for"),
        ("Turned away", outcomes.turned_away, evaluation.enrolled, "nearest to"),
        ("Strangers accepted", outcomes.accepted, evaluation.as_strangers, "accepted as"),
    ):
        if chosen.any():
            page.section(f"{heading}: {chosen.sum()}")
            album.show(page, chosen, answers.nearest, relation)
