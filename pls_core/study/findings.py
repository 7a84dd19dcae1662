"""A study's results as sentences, tables and JSON data, for the terminal and the HTML page."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from ..inspection.variables import Ranking, VariableTable, variables
from ..linalg.tolerances import TIE
from ..models.auto import AutoPLS
from ..models.pcada import PCADA
from ..models.pcr import PCR
from ..validation.classification import ClassificationResult
from .analysis import Study, TaskResult, Validation, target_errors, training_errors
from .bands import Band, leading_bands
from .chance import SIGNIFICANCE_LEVEL
from .discrimination import Discrimination
from .error_bounds import error_interval
from .prediction import describe_axis
from .samples import Samples
from .verdict import format_error, suspect_samples, verdict
from .wording import (
    Columns,
    format_count,
    format_names,
    format_number,
    format_p_value,
    format_percent,
)

_N_LEADING_IN_JSON = 20
_ALL_TARGETS = "all targets"
_REGRESSION_HEADINGS = ("RMSE", "R²", "bias", "SEP", "RPD")


def compare_with_plain_pls(validation: Validation) -> list[str]:
    """Return a sentence on whether the model beats plain PLS, in a list that may be empty."""
    if validation.plain_pls is None:
        return []
    n_groups = len(np.unique(validation.result.groups))
    smallest_p_value = 2.0 ** (1 - n_groups)  # of a sign-flip test, if all the groups agree
    if smallest_p_value > SIGNIFICANCE_LEVEL:
        return [f"{n_groups} groups are too few to compare the model with plain PLS."]
    comparison = validation.comparison
    better = (comparison.first > comparison.second) == (comparison.statistic == "q2")
    outcome = (
        f"does {'better' if better else 'worse'} than"
        if comparison.p_value <= SIGNIFICANCE_LEVEL
        else "cannot be told from"
    )
    p_value = format_p_value(comparison.p_value)
    targets = getattr(validation.result, "responses", ())
    together = f", over {format_names(targets)} together," * (len(targets) > 1)
    return [f"On these folds{together} the model {outcome} plain PLS ({p_value})."]


def describe_data(study: Study, max_names: int) -> list[str]:
    """Return sentences on how the table was read: its notes, size, variables and classes."""
    samples = study.samples
    n, p = samples.X.shape
    if samples.axis is None:
        predictors = f"The variables are {format_names(samples.X.columns, max_names)}."
    else:
        predictors = f"The variables form an axis of {describe_axis(samples.axis)}."
    size = f"{format_count(n, 'row')} of {format_count(p, 'variable')}"
    lines = [*samples.notes, f"Used {size}. {predictors}"]
    if samples.has_classes and study.validation:
        lines.append(_describe_classes(samples))
    if study.test is not None:
        lines += [f"Test table: {note}" for note in study.test.samples.notes]
    return lines


def _describe_classes(samples: Samples) -> str:
    """Return sentences on the size of each class, and on how common it is taken to be."""
    order = samples.class_order
    sizes = ", ".join(f'"{name}" {np.sum(samples.y == name)}' for name in order)
    if samples.priors is None:
        return f"Rows in each class: {sizes}. Every class counts alike, whatever its size."
    shares = ", ".join(f'"{name}" {100 * samples.priors[name]:.3g}%' for name in order)
    return (
        f"Rows in each class: {sizes}. The probabilities, and so the predicted classes, assume "
        f"this prevalence: {shares}. The balanced error still counts every class alike."
    )


def _results_by_key(study: Study) -> dict[str, TaskResult]:
    """Return the results of the model, its baselines and any test set, under their JSON keys."""
    assert study.validation is not None
    validation = study.validation
    results = {
        "model": validation.result,
        "plain_pls": validation.plain_pls,
        "guessing": validation.guessing,
        "test": study.test.result if study.test else None,
    }
    return {key: result for key, result in results.items() if result is not None}


def _figures_of_merit(result: TaskResult, k: int) -> dict[str, float]:
    """Return the error statistics of target `k` in a result, under their JSON keys."""
    if isinstance(result, ClassificationResult):
        return {"balanced_error": result.balanced_error[-1], "error": result.error[-1]}
    rmse, bias = result.rmse[-1, k], result.bias[-1, k]
    return {
        "rmse": rmse,
        "r2": result.q2_by_response[-1, k],
        # A bias that is only rounding becomes 0; adding 0 turns -0.0 into 0.0.
        "bias": bias * (abs(bias) > TIE * rmse) + 0,
        "sep": result.sep[-1, k],
        "rpd": result.rpd[-1, k],
    }


def error_table(study: Study) -> Columns:
    """Return a table of error statistics, with a row for each target and each model compared."""
    has_classes, name = study.samples.has_classes, type(study.model).__name__
    titles = {
        "model": name,
        "plain_pls": "plain PLS-DA" if has_classes else "plain PLS",
        "guessing": "guessing the " + ("commonest" if has_classes else "mean"),
        "test": f"{name}, test table",
    }
    rows = []
    for k, target in enumerate(study.samples.targets):
        for key, result in _results_by_key(study).items():
            cells = [
                f"{value:.3f}" if statistic == "r2" else format_error(study, value)
                for statistic, value in _figures_of_merit(result, k).items()
            ]
            rows.append([target, titles[key], *cells])
    headings = ["balanced error", "rows wrong"] if has_classes else _REGRESSION_HEADINGS
    return dict(zip(["target", "model", *headings], map(list, zip(*rows))))


def training_error_table(study: Study) -> Columns:
    """Return a table of each target's error on the training rows, beside the held-out errors."""
    assert study.validation is not None
    held_out, test, training = (
        ("balanced error, held out", "test table", "training rows")
        if study.samples.has_classes
        else ("RMSECV", "RMSEP", "RMSEC")
    )
    errors = {held_out: target_errors(study.validation.result)}
    if study.test is not None:
        errors[test] = target_errors(study.test.result)
    errors[f"{training} (no estimate of error)"] = training_errors(study)
    return {"target": list(study.samples.targets)} | {
        heading: [format_error(study, error) for error in column]
        for heading, column in errors.items()
    }


def misclassified_samples(study: Study) -> Columns:
    """Return a table of the samples that cross-validation put in the wrong class."""
    assert study.validation is not None
    result = study.validation.result
    wrong = result.predictions[-1] != result.y
    columns = {
        "sample": study.samples.names,
        "class": result.y,
        "taken for": result.predictions[-1],
    }
    return {title: cells[wrong].tolist() for title, cells in columns.items()}


def importance_measure(study: Study) -> Ranking:
    """Return what the variables are ranked by: VIP, or coefficients if the model has no VIP."""
    return "coefficient" if isinstance(study.model, (PCR, PCADA)) else "vip"


def linear_target(study: Study) -> str:
    """Return the name of the target that an automatic model's scores and variables are for."""
    index = study.model.linear_response_ if isinstance(study.model, AutoPLS) else 0
    return study.samples.targets[index]


def _rank_variables(study: Study, count: int) -> dict[str, list[Any]]:
    """Return the `count` most important variables, as columns under their JSON keys."""
    by = importance_measure(study)
    table = variables(study.model, by)
    count = min(count, int(table.columns["kept"].sum()))
    return {
        "variable": table.columns["name"][:count].tolist(),
        "direction": table.columns["direction"][:count].tolist(),
        by: table.importance[:count].tolist(),
        "for": _importance_outputs(study, table)[:count],
    }


def _importance_outputs(study: Study, table: VariableTable) -> list[str | None]:
    """Return the target or class that each variable's importance is for; None if for them all."""
    by, samples = importance_measure(study), study.samples
    labels = np.unique(samples.y).tolist() if samples.has_classes else list(samples.targets)
    if f"{by} {labels[0]}" in table.columns:
        sizes = np.abs([table.columns[f"{by} {label}"] for label in labels])
        return [labels[k] for k in sizes.argmax(axis=0)]
    is_shared = by == "vip" and len(labels) > 1
    return [None if is_shared else labels[-1]] * len(table)  # of two classes, the second's odds


def leading_variables(study: Study, count: int) -> Columns:
    """Return a table of the `count` most important variables, with direction and importance.

    A variable's own trend and its coefficient may differ in sign, since a coefficient also corrects
    for the other variables, so each has its own column in words.
    """
    by, ranked = importance_measure(study), _rank_variables(study, count)
    figures = list(map(format_number, ranked[by]))
    columns: Columns = {"variable": ranked["variable"], "taken alone": ranked["direction"]}
    if by == "vip":
        if len(study.samples.targets) > 1:
            columns["VIP for"] = [output or _ALL_TARGETS for output in ranked["for"]]
        return columns | {"VIP": figures}
    quantity = "the odds of" if study.samples.has_classes else "the predicted"
    effects = [
        f"{'lowers' if coefficient < 0 else 'raises'} {quantity} {output}"
        for coefficient, output in zip(ranked[by], ranked["for"])
    ]
    return columns | {"with the others held fixed": effects, "coefficient × sd": figures}


def band_table(bands: Mapping[str, Sequence[Band]]) -> Columns:
    """Return a table of each target's bands. Targets that all have the same ones share rows."""
    first, *others = bands.values()
    differ = any(other != first for other in others)
    rows = [(name, band) for name in list(bands)[: None if differ else 1] for band in bands[name]]
    columns = {"target": [name if differ else _ALL_TARGETS for name, _ in rows]} if others else {}
    return columns | {
        "band": [f"{b.low:g}" + f" to {b.high:g}" * (b.high > b.low) for _, b in rows],
        "peak": [f"{band.peak:g}" for _, band in rows],
        "share": [format_percent(band.share) for _, band in rows],
    }


def _target_summary(
    study: Study, validation: Validation, k: int, figures: Discrimination | None
) -> dict[str, object]:
    """Return the verdict on target `k` and its error statistics, under their JSON keys."""
    confounder = validation.confounders[k]
    data: dict[str, object] = {
        "beats_chance": bool(validation.beats_chance[k]),
        "p_value": validation.p_values[k],
        "confounded_with": confounder.column if confounder else None,
    }
    if study.samples.has_classes:
        data["could_be_up_to"] = error_interval(study.samples, validation.result, k)[1]
    else:
        data["rmse_without_outliers"] = validation.errors_without_outliers[k]
    if study.test is not None:
        data["failed_test"] = bool(study.test.failed[k])
    added = {} if figures is None else figures.json()
    for key, result in _results_by_key(study).items():
        data[key] = {**_figures_of_merit(result, k), **added.get(key, {})}
    return data


def json_summary(study: Study, figures: Discrimination | None) -> dict[str, object]:
    """Return the study's findings, with any `figures` of two classes, as plain data for --json."""
    samples, validation = study.samples, study.validation
    data: dict[str, object] = {
        "verdict": verdict(study),
        "model": repr(study.model),
        "rows": len(samples),
        "groups": int(samples.units.max()) + 1,
        "variables": list(samples.X.columns),
        "notes": list(samples.notes),
        "check": _records(suspect_samples(study)),
    }
    if validation is None:
        return {**data, "explained_variance": study.pca.explained_variance_ratio_.tolist()}
    data["folds"] = validation.n_folds
    data["targets"] = {
        target: _target_summary(study, validation, k, figures)
        for k, target in enumerate(samples.targets)
    }
    if study.test is not None:
        data["test_outliers"] = study.test.samples.names[study.test.outliers].tolist()
    if isinstance(validation.result, ClassificationResult):
        data["classes"] = validation.result.classes.tolist()
        data["priors"] = samples.priors
        data["mistakes"] = _records(misclassified_samples(study))
    if bands := leading_bands(study):
        data["leading_bands"] = {name: list(map(asdict, found)) for name, found in bands.items()}
    if not samples.has_classes:
        data["rmsec"] = dict(zip(samples.targets, training_errors(study).tolist()))
    data["leading_variables"] = _records(_rank_variables(study, _N_LEADING_IN_JSON))
    return data


def _records(columns: Mapping[str, Sequence[object]]) -> list[dict[str, object]]:
    """Convert a table from columns by heading to a list with one dictionary for each row."""
    return [dict(zip(columns, row)) for row in zip(*columns.values())]
