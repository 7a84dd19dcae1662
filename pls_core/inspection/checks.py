"""`check`: whether a calibration still holds on new samples, and what to do if it does not."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..core.dataframes import require_same_row_order
from ..core.targets import as_groups, as_labels
from ..core.tasks import Classification, Regression
from ..core.text import join_first_few
from ..linalg.arrays import Array
from ..models.model import Model
from ..validation.evaluation import evaluate
from .correction import correct_calibration, fit_correction
from .departures import LEVEL_OF_SPREAD, Grouping, TargetCheck, check_target, excess_p_value
from .diagnostics import Diagnostics, PredictionInterval
from .outliers import Outliers
from .refitting import linear_model_of
from .track_record import TrackRecord

_MIN_SAMPLES = 3
_FEW_SAMPLES = 20  # ISO 12099 asks for this many
_ORDINARY_OUTLIER_SHARE = 0.02  # of ordinary rows; the audit finds 0.5%, and 3% on its worst set
_MATERIAL_EXCESS = 0.05  # of the share of outliers or of mistakes, over the one to expect
_SAME_ROW_TOLERANCE = 1e-9  # on T² and Q, relative to their limits
_ADVICE = {
    "nothing": "Passed: nothing needs doing.",
    "correct": "Failed: correct the calibration, and check it again on other samples.",
    "calibrate again": "Failed: calibrate again, with samples like these among the rest.",
}


@dataclass(frozen=True)
class RateCheck:
    """How often something went wrong among n new samples, against the share to expect."""

    n: int
    count: int
    expected: float
    p_value: float

    @property
    def share(self) -> float:
        return self.count / self.n

    @property
    def failed(self) -> bool:
        return self.p_value < LEVEL_OF_SPREAD and self.share > self.expected + _MATERIAL_EXCESS


@dataclass(frozen=True, eq=False, repr=False)
class Check:
    """How a calibration did on m new samples, from `check`. Printing it gives the verdict.

    Attributes
    ----------
    passed : bool
        Whether nothing needs doing.
    action : {"nothing", "correct", "calibrate again"}
        What to do.
    verdict : str
        That advice in words, and the reasons for it.
    targets : tuple of TargetCheck
        The bias, slope and SEP of each response that was measured, with their tests.
    mistakes : RateCheck or None
        For a classifier with labels: the `count` and `share` of its mistakes, the `expected` share,
        a `p_value`, and whether it `failed`.
    spectra : RateCheck
        The same for the outliers. It decides `passed` only if there are no reference values.
    outliers : Outliers
        The T² and Q of each sample.
    interval : PredictionInterval or None
        A regression's predictions and their intervals.
    measured : ndarray of shape (m, q) or None
        A regression's reference values, NaN where there is none.
    corrections : list of tuple
        For each of `targets`: the offset and slope of `corrected`, and its held-out RMSEP.
    calibration : Diagnostics
        What was checked.

    Examples
    --------
    >>> from pls_core import PLS, check, diagnose, make_spectra
    >>> X, y = make_spectra().X, make_spectra().y
    >>> calibration = diagnose(PLS(8).fit(X[::2], y[::2]), X[::2], y[::2])
    >>> found = check(calibration, X[1::4], y[1::4] + 3)
    >>> found.action
    'correct'
    >>> check(found.corrected(), X[3::4], y[3::4] + 3).passed
    True
    """

    calibration: Diagnostics
    outliers: Outliers
    spectra: RateCheck
    interval: PredictionInterval | None = None
    targets: tuple[TargetCheck, ...] = ()
    mistakes: RateCheck | None = None
    measured: Array | None = None
    _groups: Array | None = field(default=None)

    @property
    def action(self) -> str:
        """What to do: "nothing", "correct" or "calibrate again"."""
        if self.targets:
            return max((target.action for target in self.targets), key=list(_ADVICE).index)
        return "calibrate again" if (self.mistakes or self.spectra).failed else "nothing"

    @property
    def passed(self) -> bool:
        """Whether nothing needs doing."""
        return self.action == "nothing"

    @property
    def verdict(self) -> str:
        """What to do and why, a sentence or two on each line."""
        judged: list[TargetCheck | RateCheck] = [*self.targets, *filter(None, [self.mistakes])]
        lines = [_ADVICE[self.action], *map(_describe_target, self.targets)]
        if rate := self.mistakes:
            lines.append(
                f"{rate.count} of {rate.n} samples are given the wrong class ({rate.share:.1%}), "
                f"where the calibration expects {rate.expected:.1%}."
            )
        rows = "Spectra" if self.calibration.has_spectra else "Samples"
        lines.append(
            f"{rows} unlike the calibration's: {self.spectra.count} of {self.spectra.n}"
            + (", which is more than chance gives." if self.spectra.failed else ".")
        )
        if not judged:
            if not self.passed:
                lines[0] = (
                    "Failed: check the instrument and the samples. If they are sound, check again "
                    "with reference values, or calibrate again."
                )
            checked = "spectra" if self.calibration.has_spectra else "measurements"
            lines.append(f"With no reference values, only the {checked} were checked.")
        if self.passed and min(part.n for part in judged or [self.spectra]) < _FEW_SAMPLES:
            lines.append(f"Fewer than {_FEW_SAMPLES} samples can show only a gross fault.")
        return "\n".join(lines)

    @property
    def corrections(self) -> list[tuple[float, float, float]]:
        """For each of `targets`: the offset and slope of `corrected`, and its held-out RMSEP."""
        if self.measured is None or self.interval is None:
            return []
        found = []
        for x, y in zip(self.interval.predicted.reshape(self.measured.shape).T, self.measured.T):
            if (new := ~np.isnan(y)).any():
                groups = None if self._groups is None else self._groups[new]
                offset, slope, errors = fit_correction(x[new], y[new], groups)
                found.append((offset, slope, float(np.sqrt(np.mean(errors**2)))))
        return found

    def __repr__(self) -> str:
        return self.verdict

    def corrected(self) -> Diagnostics:
        """Return the calibration with the bias of each measured response removed.

        The slope is corrected too, if that lowers the error of samples left out of the correction.
        The intervals widen to allow for it. The calibration that was checked is not changed.

        Returns
        -------
        Diagnostics
            It predicts corrected values, as does its `model`, and `save` keeps the correction.

        Raises
        ------
        ValueError
            If no regression was checked against reference values.
        """
        if self.measured is None or self.interval is None:
            raise ValueError(
                "only a regression that was checked against reference values can be corrected; "
                "give those values, or calibrate again"
            )
        predicted, upper = (
            values.reshape(self.measured.shape)
            for values in (self.interval.predicted, self.interval.upper)
        )
        used = ~np.isnan(self.measured).all(axis=1)
        return correct_calibration(
            self.calibration,
            _record_of(self.calibration),
            predicted,
            self.measured,
            upper - predicted,
            self._groups,
            np.column_stack([self.outliers.t2, self.outliers.q])[used],
        )


def _describe_target(target: TargetCheck) -> str:
    """Return a sentence on one response: its error, and each figure that failed."""
    faults = {
        "bias": f"reads {abs(target.bias):.3g} too {'high' if target.bias > 0 else 'low'}",
        "slope": f"has a slope of {target.slope:.3g}, not 1",
        "sep": f"has an SEP of {target.sep:.3g}, against the calibration's {target.secv:.3g}",
    }
    found = ", and ".join(faults[figure] for figure in target.failures)
    return (
        f'"{target.name}" {found or "shows no clear fault in bias, slope or SEP"}. '
        f"Its RMSEP is {target.rmsep:.3g}, and {target.coverage:.0%} of {target.n} values lie "
        "within their intervals."
    )


def check(
    calibration: Diagnostics, X: Any, y: Any = None, *, groups: Any = None, names: Any = None
) -> Check:
    """Check a calibration against new samples, and say what to do.

    A regression fails if its bias, slope or SEP departs significantly from the calibration's
    held-out errors, and by enough to matter. A classifier fails if it makes too many mistakes.
    Without `y`, the check fails if too many rows are outliers.

    Parameters
    ----------
    calibration : Diagnostics
        What `diagnose` returned, or `load` read from a file of ``pls-core fit``.
    X : array-like of shape (m, p)
        New rows. Those that the calibration was fitted on, or corrected by, are refused.
    y : array-like of shape (m,) or (m, q), optional
        Their reference values, with NaN for any that were not measured, or their labels.
    groups : array-like of shape (m,), optional
        The batch of each row, or the sample of which it is a replicate. By default, if the
        calibration had batches, the new rows are taken to be one more.
    names : sequence of str, optional
        The rows' names, for messages. The default is the index of a frame.

    Returns
    -------
    Check
        The verdict, the figures behind it, and `Check.corrected`.

    References
    ----------
    ISO 12099:2017. Guidelines for the application of near infrared spectrometry.

    Examples
    --------
    >>> from pls_core import PLS, check, diagnose, make_spectra
    >>> X, y = make_spectra().X, make_spectra().y
    >>> calibration = diagnose(PLS(8).fit(X[::2], y[::2]), X[::2], y[::2])
    >>> check(calibration, X[1::2], y[1::2]).passed
    True
    """
    if not isinstance(calibration, Diagnostics):
        raise TypeError(
            f"cannot check a {type(calibration).__name__}, which has no record of its errors; "
            + _remedy_for(calibration)
        )
    require_same_row_order(X, y=y, groups=groups)
    outliers = calibration.outliers(X)
    m, task = len(outliers.t2), calibration.model.snapshot.schema.task
    if names is not None:
        if len(names) != m:
            raise ValueError(f"there are {len(names)} names for {m} rows; give one for each")
        outliers = replace(outliers, sample_names=tuple(map(str, names)))
    _refuse_own_rows(calibration, outliers)
    groups, count = as_groups(groups, m), int(outliers.outlying.sum())
    p_value = excess_p_value(count, m, _ORDINARY_OUTLIER_SHARE, len(calibration.training.t2))
    interval = calibration.prediction_interval(X) if isinstance(task, Regression) else None
    spectra = RateCheck(m, count, _ORDINARY_OUTLIER_SHARE, p_value)
    found = Check(calibration, outliers, spectra, interval, _groups=groups)
    if y is None:
        return found
    if isinstance(task, Classification):
        return replace(found, mistakes=_check_classes(calibration, X, y, groups))
    if interval is None:
        raise ValueError(f"{calibration.model!r} predicts nothing; check it without y")
    given, measured = Regression.from_target(y, m, np.zeros(m), allow_nan=True)
    if max(given.n_outputs, task.n_outputs) > 1:  # a lone response may have any name
        measured = given.merge_with(task, measured)[1]
    targets = _check_responses(calibration, interval, measured, groups)
    return replace(found, targets=targets, measured=measured)


def _remedy_for(given: object) -> str:
    """Return what to call instead of `check` for a bare model, or for a loaded file of one."""
    model = given if isinstance(given, Model) else getattr(given, "model", None)
    try:
        if isinstance(model, Model):
            linear_model_of(model)
    except TypeError:  # which `diagnose` would raise too
        return "judge the model on the new rows by evaluate(model, X, y), or a SIMCA by accepts(X)"
    return "pass diagnose(model, X, y) of its training rows"


def _check_responses(
    calibration: Diagnostics, interval: PredictionInterval, measured: Array, groups: Array | None
) -> tuple[TargetCheck, ...]:
    """Return the check of each response that has reference values."""
    record, labels = _record_of(calibration), calibration.model.snapshot.schema.task.labels
    predicted, lower, upper = (
        ends.reshape(measured.shape)
        for ends in (interval.predicted, interval.lower, interval.upper)
    )
    covered, present = (lower <= measured) & (measured <= upper), ~np.isnan(measured).all(axis=0)
    if not present.any():
        raise ValueError("every reference value is missing; give some, or check without them")
    targets = []
    for j in np.flatnonzero(present):
        new, old = ~np.isnan(measured[:, j]), ~np.isnan(record.errors[:, j])
        _require_enough(int(new.sum()), labels[j])
        target = check_target(
            labels[j],
            predicted[new, j],
            measured[new, j],
            covered[new, j],
            record.errors[old, j],
            Grouping.of(record.groups[old], None if groups is None else groups[new]),
            correction_variance=float(record.correction_variance[j]),
            n_targets=int(present.sum()),
        )
        targets.append(target)
    return tuple(targets)


def _check_classes(calibration: Diagnostics, X: Any, y: Any, groups: Array | None) -> RateCheck:
    """Return the test of a classifier's mistakes, against its held-out ones on such classes.

    Batches and replicates make rows count for less, by Kish's design effect.
    """
    record, classes = _record_of(calibration), calibration.model.classes_
    assert record.classes is not None
    result = evaluate(calibration.model, X, y)
    labels = as_labels(y, len(result.y))
    _require_enough(len(labels), "the class")
    wrong, old = (result.predictions[-1] != labels).astype(float), record.errors[:, 0]
    rates = {classes[k]: old[record.classes == k].mean() for k in np.unique(record.classes)}
    expected = float(np.mean([rates.get(label, old.mean()) for label in labels]))
    m, n = len(wrong), len(old)
    between = Grouping.of(record.groups, groups).variances(wrong, old)[1][0]
    effect = 1 + between / (max(old.var(), wrong.var(), 1 / n) * (1 / m + 1 / n))
    p_value = excess_p_value(wrong.sum() / effect, m / effect, expected, n / effect)
    return RateCheck(m, int(wrong.sum()), expected, p_value)


def _require_enough(count: int, name: str) -> None:
    """Raise ValueError if a target has too few reference values to test."""
    if count < _MIN_SAMPLES:
        raise ValueError(
            f"a check needs at least {_MIN_SAMPLES} reference values of {name}, and has {count}; "
            f"measure more samples, {_FEW_SAMPLES} if you can"
        )


def _record_of(calibration: Diagnostics) -> TrackRecord:
    """Return the calibration's held-out errors.

    An older file has a regression's only in robust units, so its intervals give them their scale.
    """
    if calibration.record is not None:
        return calibration.record
    if (residuals := calibration.training.y_residuals) is None:
        raise ValueError(
            "this calibration was saved by a release that kept no record of its errors; fit it "
            "again, or check without reference values"
        )
    bounds = np.nanquantile(np.abs(residuals), calibration.level, axis=0)
    errors = -residuals * calibration.half_widths / np.where(bounds > 0, bounds, 1)
    return TrackRecord.uncorrected(errors, np.arange(len(errors)))


def _refuse_own_rows(calibration: Diagnostics, new: Outliers) -> None:
    """Raise ValueError if a new row has the T² and Q of one that the calibration learned from."""
    known = np.column_stack([calibration.training.t2, calibration.training.q])
    if calibration.record is not None:
        known = np.vstack([known, calibration.record.correction_rows])
    known = known[np.argsort(known[:, 0])]
    t2_margin = _SAME_ROW_TOLERANCE * (new.t2 + new.t2_limit)
    # With as many components as variables, Q is rounding error.
    q_margin = _SAME_ROW_TOLERANCE * (new.q + (new.q_limit if new.q_limit > 1e-20 else 1))
    starts, stops = (np.searchsorted(known[:, 0], new.t2 + sign * t2_margin) for sign in (-1, 1))
    own = [
        row
        for row in np.flatnonzero(stops > starts)
        if (np.abs(known[starts[row] : stops[row], 1] - new.q[row]) <= q_margin[row]).any()
    ]
    if own:
        names = [f'"{new.sample_names[i]}"' if new.sample_names else f"row {i}" for i in own]
        raise ValueError(
            f"the calibration was fitted on, or corrected by, {len(own)} of these {len(new.t2)} "
            f"samples ({join_first_few(names, 8)}), which would flatter it; check it on others"
        )
