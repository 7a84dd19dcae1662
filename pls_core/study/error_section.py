"""The section of a report on how well the model predicts."""

from functools import partial

import numpy as np

from .. import plots
from ..report import Page
from ..validation.classification import ClassificationResult
from ..validation.regression import RegressionResult
from . import findings
from .analysis import Study, Validation
from .discrimination import Discrimination, positive_class
from .page_parts import add_plot, add_sample_table

_REGRESSION_KEY = (
    "RMSE is the typical error, in the target's units. R² is 1 for perfect predictions and "
    "about 0 for guessing. The bias is the mean error, and SEP the spread about it. RPD is the "
    "target's own spread over SEP."
)
_CLASSIFICATION_KEY = (
    "The balanced error is the mean of the classes' own error rates. Where classes are "
    "about equal, the commonest is a poor guess: a held-out sample's class is left rarer."
)


def add_errors(
    page: Page, study: Study, validation: Validation, figures: Discrimination | None
) -> None:
    """Add the section on cross-validated errors, with its tables and plots."""
    has_classes = study.samples.has_classes
    page.section("How well it predicts")
    method = (
        f"The samples were dealt into {validation.n_folds} folds. Each fold was predicted by a "
        "model that made every choice without it. The errors hold for new samples like these."
    )
    page.paragraph(" ".join([method, *findings.compare_with_plain_pls(validation)]))
    page.table(findings.error_table(study), left=2)
    page.paragraph(_CLASSIFICATION_KEY if has_classes else _REGRESSION_KEY)
    if figures is not None:
        _add_discrimination(page, figures)
    page.table(findings.training_error_table(study), left=1)
    page.paragraph(
        ("The last figure" if has_classes else "RMSECV is the held-out RMSE above. RMSEC")
        + " is how closely the saved model fits the rows that it learned from. It is no estimate "
        "of the error on new samples, since a flexible model brings it near 0 even on noise."
    )
    if isinstance(validation.result, ClassificationResult):
        _add_classification_errors(page, study, validation.result)
    else:
        _add_regression_errors(page, study, validation.result)


def _add_discrimination(page: Page, figures: Discrimination) -> None:
    """Add the AUC, sensitivity, specificity, Q² and R²Y of two classes."""
    page.table(figures.table(), left=1)
    key = (
        f"These are for {figures.heading()}. Sensitivity is the share of "
        f'"{figures.positive}" given the right class, and specificity that of "{figures.control}". '
        "The AUC is 1 for a perfect ranking and 0.5 for guessing. Q² is the share of the classes' "
        "variance that is predicted in held-out rows. A model that chooses its components does "
        "so to tell the classes apart, so fewer may give a higher Q²."
    )
    page.paragraph(" ".join([key, *figures.remarks()]))


def _add_classification_errors(page: Page, study: Study, result: ClassificationResult) -> None:
    """Add the confusion matrices, the ROC curve and the list of misclassified samples."""
    add_plot(page, partial(plots.confusion, result), "What each held-out sample was taken for.")
    if result.pairs is not None:
        curve = partial(plots.roc, result, positive=positive_class(study))
        add_plot(page, curve, "Held-out ROC curve. Guessing follows the diagonal.")
    if study.test and isinstance(study.test.result, ClassificationResult):
        add_plot(
            page, partial(plots.confusion, study.test.result), "The same counts for the test table."
        )
    if (mistakes := findings.misclassified_samples(study))["sample"]:
        page.subsection("Samples given the wrong class")
        add_sample_table(page, mistakes, "that cross-validation got wrong")


def _add_regression_errors(page: Page, study: Study, result: RegressionResult) -> None:
    """Add plots of each target's predictions and residuals."""
    samples, test = study.samples, study.test
    for k, target in enumerate(samples.targets):
        for draw, caption in (
            (plots.predicted, f'Held-out predictions of "{target}". Perfect ones lie on the line.'),
            (plots.residuals, f'The errors in "{target}". A curve or a funnel is a warning.'),
        ):
            add_plot(page, partial(draw, result, response=k, names=samples.names), caption)
        if (
            test
            and isinstance(test.result, RegressionResult)
            and np.isfinite(test.result.rmse[-1, k])
        ):
            names = test.samples.names
            both = partial(
                plots.predicted, test.result, response=k, names=names, calibration=result
            )
            add_plot(page, both, f'"{target}" in the test table, over the held-out predictions.')
