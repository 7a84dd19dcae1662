"""What a study found, in sentences, tables and plain data. The terminal and the page share them."""

from typing import Any

import numpy as np

from ..inspection.training import linear_model_of
from ..inspection.variables import variables
from ..linalg.tolerances import TIE
from ..validation.comparison import compare
from .analysis import Study, Validation, errors
from .chance import LEVEL
from .matching import span
from .samples import Samples
from .wording import counted, figure, named, p_value, percent

Columns = dict[str, list[Any]]

_LEADING = 20
_Z = 1.96
_MERITS = {"RMSE": "rmse", "R²": "q2_by_response", "bias": "bias", "SEP": "sep", "RPD": "rpd"}


def verdict(study: Study) -> list[str]:
    """The error to expect, whether that beats chance, and which samples to check."""
    if study.validation is None:
        shares = study.model.explained_variance_ratio_
        lines = [
            f"With {counted(len(shares), 'component')}, PCA describes {percent(shares.sum())} of "
            f"the variation{' among the typical samples' * study.model.robust}. "
            "Nothing was predicted, so there is no error to expect."
        ]
    else:
        lines = [_expected(study, study.validation, k) for k in range(len(study.samples.targets))]
        if study.test is not None:
            shown = ", ".join(_error(study, error) for error in errors(study.test))
            lines.append(
                f"On the test table ({counted(len(study.test.y), 'row')}) the error is {shown}."
            )
    if suspects := to_check(study)["sample"]:
        return [
            *lines,
            f"Check {counted(len(set(suspects)), 'sample')}: {named(suspects)}. None was removed.",
        ]
    return [*lines, "No sample stands out enough to need checking."]


def _error(study: Study, error: float) -> str:
    return percent(error) if study.samples.has_classes else figure(error)


def _expected(study: Study, validation: Validation, k: int) -> str:
    samples = study.samples
    error, target = errors(validation.own)[k], samples.targets[k]
    own, guess = _error(study, error), _error(study, validation.by_chance[k])
    if samples.has_classes:
        expect = (
            f'Expect about {own} of new samples to be given the wrong "{target}", averaged over '
            f"the classes; with this many samples, it could be up to {_at_most(samples, error):.0%}"
            f". {_guessing(guess, percent(errors(validation.guess)[k]))}"
        )
    else:
        column = samples.y.reshape(len(samples), -1)[:, k]
        expect = (
            f'Expect an error of about {own} (RMSE) in "{target}", which spans '
            f"{np.nanmin(column):.5g} to {np.nanmax(column):.5g}. "
            f"Guessing the mean errs by {guess}."
        )
    p = validation.p_values[k]
    if validation.beats_chance[k]:
        return f"{expect} The model beats chance ({p_value(p)})."
    why = p_value(p) if p > LEVEL else "it errs no less than guessing"
    return f"{expect} The model is not shown to beat chance ({why}), so do not rely on it."


def _guessing(blind: str, commonest: str) -> str:
    if blind == commonest:
        return f"Guessing gets {blind} wrong."
    return f"Guessing gets {blind} wrong if done at random, and {commonest} by the commonest class."


def _at_most(samples: Samples, error: float) -> float:
    """The top of Wilson's 95% interval for a balanced error. Replicates count once."""
    sizes = np.array([len(set(samples.replicates[samples.y == c])) for c in np.unique(samples.y)])
    share = _Z**2 * np.sum(1 / sizes) / len(sizes) ** 2
    return float(
        (error + share / 2 + np.sqrt(share * (error * (1 - error) + share / 4))) / (1 + share)
    )


def against_plain(validation: Validation) -> list[str]:
    if validation.plain is None:
        return []
    # Each group is one vote, and so few could not reach the level even if they all agreed.
    if 2.0 ** (1 - (groups := len(np.unique(validation.own.groups)))) > LEVEL:
        return [f"{groups} groups are too few to compare the model with plain PLS."]
    found = compare(validation.own, validation.plain)
    better = (found.first > found.second) == (found.statistic == "q2")
    outcome = (
        f"does {'better' if better else 'worse'} than"
        if found.p_value <= LEVEL
        else "cannot be told from"
    )
    return [f"On these folds the model {outcome} plain PLS ({p_value(found.p_value)})."]


def as_read(study: Study, most: int) -> list[str]:
    samples = study.samples
    n, p = samples.X.shape
    if samples.axis is None:
        predictors = f"The variables are {named(samples.X.columns, most)}."
    else:
        predictors = f"The variables form an axis of {span(samples.axis)}."
    lines = [*samples.notes, f"Used {counted(n, 'row')} of {counted(p, 'variable')}. {predictors}"]
    if samples.has_classes and study.validation:
        sizes = ", ".join(f'"{c}" {m}' for c, m in zip(*np.unique(samples.y, return_counts=True)))
        lines.append(f"Rows in each class: {sizes}. Every class counts alike, whatever its size.")
    if study.test_samples is not None:
        lines += [f"Test table: {note}" for note in study.test_samples.notes]
    return lines


def _results(study: Study) -> dict[str, Any]:
    assert study.validation is not None
    found = study.validation
    results = {
        "model": found.own,
        "plain_pls": found.plain,
        "guessing": found.guess,
        "test": study.test,
    }
    return {key: result for key, result in results.items() if result is not None}


def _merits(study: Study, result: Any, k: int) -> dict[str, float]:
    if study.samples.has_classes:
        return {"balanced_error": result.balanced_error[-1], "error": result.error[-1]}
    merits = {name: getattr(result, name)[-1, k] for name in _MERITS.values()}
    return merits | {"bias": merits["bias"] * (abs(merits["bias"]) > TIE * merits["rmse"]) + 0}


def comparison(study: Study) -> Columns:
    """A row for each target and model. The first two columns are text."""
    classes, name = study.samples.has_classes, type(study.model).__name__
    titles = {
        "model": name,
        "plain_pls": "plain PLS-DA" if classes else "plain PLS",
        "guessing": "guessing the " + ("commonest" if classes else "mean"),
        "test": f"{name}, test table",
    }
    rows = [
        [
            target,
            titles[key],
            *(
                percent(v) if classes else f"{v:.3f}" if m == "q2_by_response" else figure(v)
                for m, v in _merits(study, result, k).items()
            ),
        ]
        for k, target in enumerate(study.samples.targets)
        for key, result in _results(study).items()
    ]
    headings = ["balanced error", "rows wrong"] if classes else _MERITS
    return dict(zip(["target", "model", *headings], map(list, zip(*rows))))


def to_check(study: Study) -> Columns:
    """The rows that a clean set of this size should not hold."""
    found, samples = study.found.training, study.samples
    far = (found.t2 > found.t2_limit) | (found.q > found.q_limit)
    rows, reasons = np.flatnonzero(found.outlying | found.y_flagged), []
    for row in rows:
        why = []
        if found.outlying[row] and far[row]:
            unlike = found.q[row] > found.q_limit
            why.append(
                "its measurements "
                + ("follow another pattern (Q)" if unlike else "are extreme (T²)")
            )
        if found.y_flagged[row]:
            assert study.validation is not None and found.y_residuals is not None
            k, own = np.nanargmax(np.abs(found.y_residuals[row])), study.validation.own
            given, said = (figure(np.ravel(y[row])[k], 4) for y in (own.y, own.predictions[-1]))
            why.append(f"{samples.targets[k]} is given as {given} but predicted as {said}")
        reasons.append("; ".join(why))
    return {"sample": samples.names[rows].tolist(), "why": reasons}


def mistakes(study: Study) -> Columns:
    assert study.validation is not None
    own = study.validation.own
    wrong = own.predictions[-1] != own.y
    columns = {"sample": study.samples.names, "class": own.y, "taken for": own.predictions[-1]}
    return {title: cells[wrong].tolist() for title, cells in columns.items()}


def ranking(study: Study) -> Any:
    return "vip" if hasattr(linear_model_of(study.model), "vip_") else "coefficient"


def linear_target(study: Study) -> str:
    """The target that an automatic model's scores and variables are for."""
    return study.samples.targets[getattr(study.model, "linear_response_", 0)]


def leading_variables(study: Study, count: int) -> Columns:
    by = ranking(study)
    table = variables(study.model, by)
    count = min(count, int(table.columns["kept"].sum()))
    return {
        "variable": table.columns["name"][:count].tolist(),
        "direction": table.columns["direction"][:count].tolist(),
        "VIP" if by == "vip" else "coefficient × sd": list(map(figure, table.importance[:count])),
    }


def as_data(study: Study) -> dict[str, Any]:
    samples, validation = study.samples, study.validation
    data: dict[str, Any] = {
        "verdict": verdict(study),
        "model": repr(study.model),
        "rows": len(samples),
        "groups": int(samples.units.max()) + 1,
        "variables": list(samples.X.columns),
        "notes": list(samples.notes),
        "check": _records(to_check(study)),
    }
    if validation is None:
        return {**data, "explained_variance": study.model.explained_variance_ratio_.tolist()}
    data["folds"], data["targets"] = validation.folds, {}
    for k, target in enumerate(samples.targets):
        data["targets"][target] = {
            "beats_chance": bool(validation.beats_chance[k]),
            "p_value": validation.p_values[k],
            **{
                key: {
                    m.replace("q2_by_response", "r2"): v
                    for m, v in _merits(study, result, k).items()
                }
                for key, result in _results(study).items()
            },
        }
    if samples.has_classes:
        data["classes"], data["mistakes"] = (
            validation.own.classes.tolist(),
            _records(mistakes(study)),
        )
    names, directions, figures = leading_variables(study, _LEADING).values()
    sizes = [float(text.replace(",", "")) for text in figures]
    leading = {"variable": names, "direction": directions, ranking(study): sizes}
    return {**data, "leading_variables": _records(leading)}


def _records(columns: Columns) -> list[dict[str, Any]]:
    return [dict(zip(columns, row)) for row in zip(*columns.values())]
