"""A study as one page: the verdict, the data, the figures, the variables and the settings."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from .. import plots
from ..models.attributes import is_composite
from ..preprocessing import SavitzkyGolay
from ..report import Page
from . import findings
from .analysis import Study, Validation
from .frame import Series
from .wording import percent

_MOST_ROWS = 30
_MOST_VARIABLES = 15
_MOST_LISTED = 100


def study_page(
    study: Study,
    title: str,
    preface: Sequence[str],
    warnings: Sequence[str],
    settings: Mapping[str, str],
) -> Page:
    page = Page(title)
    page.highlight(findings.verdict(study))
    if warnings:
        page.items(f"Warning: {warning}." for warning in warnings)
    _short_table(page, findings.to_check(study))
    page.section("The data as read")
    page.items([*preface, *findings.as_read(study, _MOST_LISTED)])
    samples = study.samples
    if samples.axis is not None:
        draw = partial(plots.spectra, samples.X, None, _colours(study))
        _plot(page, draw, "The measurements as read." + _coloured_by(study))
    if study.validation is None:
        _add_components(page, study)
    else:
        _add_errors(page, study, study.validation)
    page.section("The samples")
    _add_scores(page, study)
    _plot(
        page,
        partial(plots.outliers, study.found.training, samples.names),
        "T² is a sample's distance from the centre, and Q is what the model cannot describe. "
        "About one ordinary sample in ten passes a limit. Those to check have a ring or a cross.",
    )
    page.section("The variables that matter")
    (_add_loadings if study.validation is None else _add_variables)(page, study)
    page.section("To repeat this")
    page.terms({**settings, "model": repr(study.model)})
    if is_composite(study.model):
        page.paragraph("The model is a weighted average of these:")
        members = _members(study)
        page.table(members, left=len(members) - 1)
    return page


def _plot(page: Page, draw: Any, caption: str) -> None:
    page.plot(lambda ax: draw(ax=ax), caption)


def _short_table(page: Page, columns: findings.Columns) -> None:
    if count := len(columns["sample"]):
        page.table({title: cells[:_MOST_ROWS] for title, cells in columns.items()}, len(columns))
    if count > _MOST_ROWS:
        page.paragraph(f"There are {count - _MOST_ROWS:,} more; --json lists them all.")


def _colours(study: Study) -> Any:
    samples = study.samples
    if samples.y is None or samples.has_classes:
        return samples.y
    return Series(samples.y.reshape(len(samples), -1)[:, 0], samples.targets[0])


def _members(study: Study) -> findings.Columns:
    members = study.model.members_
    columns = {"target": [one.response for one in members]} if study.samples.y.ndim > 1 else {}
    return columns | {
        "method": [one.method for one in members],
        "preparation": [_preparation(one) for one in members],
        "weight": [percent(one.weight) for one in members],
    }


def _preparation(member: Any) -> str:
    steps = [
        f"Savitzky-Golay ({step.window} points, derivative {step.derivative})"
        if isinstance(step, SavitzkyGolay)
        else type(step).__name__
        for step in member.steps
    ]
    extras = ["scaled"] * bool(member.scale) + [f"top {member.keep}"] * bool(member.keep)
    return ", ".join(steps + extras) or "none"


def _coloured_by(study: Study) -> str:
    return "".join(f' The colours show "{target}".' for target in study.samples.targets[:1])


def _add_components(page: Page, study: Study) -> None:
    shares = study.model.explained_variance_ratio_
    page.section("The components")
    page.table(
        {
            "component": range(1, len(shares) + 1),
            "variation described": list(map(percent, shares)),
            "in all": list(map(percent, np.cumsum(shares))),
        }
    )


def _add_errors(page: Page, study: Study, validation: Validation) -> None:
    samples, own = study.samples, validation.own
    page.section("How well it predicts")
    method = (
        f"The samples were dealt into {validation.folds} folds. Each fold was predicted by a model "
        "that made every choice without it. The errors hold for new samples like these."
    )
    page.paragraph(" ".join([method, *findings.against_plain(validation)]))
    page.table(findings.comparison(study), left=2)
    if samples.has_classes:
        page.paragraph(
            "The balanced error is the mean of the classes' own error rates. Where classes are "
            "about equal, the commonest is a poor guess: a held-out sample's class is left rarer."
        )
        _plot(page, partial(plots.confusion, own), "What each held-out sample was taken for.")
        if own.pairs is not None:
            _plot(
                page, partial(plots.roc, own), "Held-out ROC curve. Guessing follows the diagonal."
            )
        if study.test is not None:
            _plot(page, partial(plots.confusion, study.test), "The same counts for the test table.")
        if (mistakes := findings.mistakes(study))["sample"]:
            page.section("Samples given the wrong class")
            _short_table(page, mistakes)
        return
    page.paragraph(
        "RMSE is the typical error, in the target's units. R² is 1 for perfect predictions and "
        "about 0 for guessing. The bias is the mean error, and SEP the spread about it. RPD is the "
        "target's own spread over SEP."
    )
    for k, target in enumerate(samples.targets):
        for draw, caption in (
            (plots.predicted, f'Held-out predictions of "{target}". Perfect ones lie on the line.'),
            (plots.residuals, f'The errors in "{target}". A curve or a funnel is a warning.'),
        ):
            _plot(page, partial(draw, own, response=k, names=samples.names), caption)
        if study.test_samples is not None and np.isfinite(study.test.rmse[-1, k]):
            names = study.test_samples.names
            both = partial(plots.predicted, study.test, response=k, names=names, calibration=own)
            _plot(page, both, f'"{target}" in the test table, over the held-out predictions.')


def _add_scores(page: Page, study: Study) -> None:
    samples, caption = study.samples, "Samples that lie close together are alike."
    draw = partial(plots.scores, study.model, samples.X, names=samples.names)
    if study.validation is None:
        draw = partial(draw, _colours(study))
    else:
        folds = study.validation.own.folds
        draw = partial(draw, samples.named_y, held_out=True, cv=folds, groups=samples.groups)
        caption += " Each is placed by a fit that left it out."
    _plot(page, draw, caption + _coloured_by(study))


def _add_loadings(page: Page, study: Study) -> None:
    axis = study.samples.axis
    draw = plots.loading_plot if axis is None and study.model.n_components_ > 1 else plots.loadings
    _plot(
        page, partial(draw, study.model), "Loadings: variables far from zero shape the components."
    )


def _add_variables(page: Page, study: Study) -> None:
    assert study.validation is not None
    by, model = findings.ranking(study), study.model
    words = ["A VIP above 1 marks a variable that counts more than most."] * (by == "vip")
    if is_composite(model):
        target = findings.linear_target(study)
        words.append(f'These figures are those of the best single PLS for "{target}".')
    if not study.validation.beats_chance.any():
        words.append("The model is not shown to beat chance, so this ranking may be noise.")
    page.paragraph(" ".join([*words, "A variable that predicts need not be a cause."]))
    if study.samples.axis is None:
        draw = partial(plots.top_variables, model, _MOST_VARIABLES, by)
        _plot(page, draw, "The most important variables.")
    else:
        along = plots.vip if by == "vip" else plots.coefficients
        _plot(page, partial(along, model), "Importance along the axis.")
    page.table(findings.leading_variables(study, _MOST_VARIABLES), left=2)
