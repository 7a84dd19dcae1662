"""The HTML report of a study: its verdict, and the order of its sections."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from ..report import Page
from .analysis import Study
from .data_section import add_data, add_samples, is_omission
from .discrimination import Discrimination
from .error_section import add_errors
from .model_section import add_model
from .page_parts import add_sample_table, add_sentences
from .variable_section import add_variables
from .verdict import suspect_samples, verdict
from .wording import format_percent


def study_page(
    study: Study,
    figures: Discrimination | None,
    title: str,
    preface: Sequence[str],
    warnings: Sequence[str],
    settings: Mapping[str, str],
    *,
    sections: Sequence[Callable[[Page], None]] = (),
) -> Page:
    """Build the HTML report of a study.

    `figures` is its `discrimination`. `preface` opens the section on the data, and `settings` says
    how to repeat the run. Each of `sections` adds a section of the caller's own, before that
    closing record.
    """
    page = Page(title)
    page.highlight(verdict(study))
    if urgent := [warning for warning in warnings if not is_omission(warning)]:
        add_sentences(page, (f"Warning: {warning}." for warning in urgent))
    if any(map(is_omission, [*warnings, *study.samples.notes])):
        page.paragraph('Some rows were not modelled; see "The samples left out".')
    if study.validation is None:
        _add_components(page, study)
    else:
        add_errors(page, study, study.validation, figures)
    add_data(page, study, preface, warnings)
    add_model(page, study)
    add_samples(page, study)
    add_sample_table(page, suspect_samples(study), "to check, and why")
    add_variables(page, study)
    for add_section in sections:
        add_section(page)
    add_record(page, {**settings, "model": repr(study.model)})
    return page


def add_record(page: Page, settings: Mapping[str, str]) -> None:
    """Add the section that says how to repeat the run, and on which files."""
    page.section("To repeat this")
    titles = {"sha256": "SHA-256 of each input"}
    page.terms({titles.get(key, key): value for key, value in settings.items() if value})


def _add_components(page: Page, study: Study) -> None:
    """Add a section that tabulates the variance explained by each principal component."""
    shares = study.pca.explained_variance_ratio_
    page.section("The components")
    page.table(
        {
            "component": range(1, len(shares) + 1),
            "variation described": list(map(format_percent, shares)),
            "in all": list(map(format_percent, np.cumsum(shares))),
        }
    )
