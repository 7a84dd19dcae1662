"""The report of a check, with control charts."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from ..inspection.checks import Check
from ..plots.control_charts import draw_distance_charts, draw_error_chart
from ..report.page import Page
from .check_figures import figures_table
from .study_page import add_record


def check_page(found: Check, title: str, notes: Sequence[str], record: Mapping[str, str]) -> Page:
    """Return the report of a check whose samples have names. `record` says how it was run."""
    page, names = Page(title), list(found.outliers.sample_names or ())
    page.highlight(found.verdict.splitlines())
    if notes:
        page.items(notes)
    if found.measured is not None and found.interval is not None:
        page.section("Errors")
        page.table(figures_table(found), left=2)
        page.paragraph(
            "The bias is the mean of predicted − measured. The slope is that of measured on "
            "predicted, as in ISO 12099. The SEP to expect is the calibration's SECV. A figure "
            "fails if its departure is both significant and large enough to matter."
        )
        errors = found.interval.predicted.reshape(found.measured.shape) - found.measured
        for target, column in zip(found.targets, errors.T[~np.isnan(errors).all(axis=0)]):
            chart = partial(
                draw_error_chart, errors=column, secv=target.secv, target=target.name, names=names
            )
            page.plot(chart, f'The errors of "{target.name}". Red ones pass the action limit.')
    page.section("Spectra" if found.calibration.has_spectra else "Samples")
    page.plot(
        partial(draw_distance_charts, outliers=found.outliers, names=names),
        "Each sample's distance within the model (T²) and from it (Q). Each dashed limit admits "
        f"{found.calibration.level:.0%} of ordinary samples. Red ones are outliers, far beyond it.",
    )
    add_record(page, record)
    return page
