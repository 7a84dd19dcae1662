from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import pls_core
from pls_core import PCA, PLS, PLSDA, AutoPLS, Search, check, cross_validate, diagnose, make_spectra
from pls_core.inspection.correction import fit_correction
from pls_core.inspection.departures import Grouping, excess_p_value
from pls_core.study.prediction import Authenticator

SPECTRA = make_spectra(300, 40)
X, Y = SPECTRA.X, SPECTRA.y + 0.3 * np.random.default_rng(0).normal(size=300)
OLD, NEW, LATER = slice(0, None, 3), slice(1, 120, 3), slice(2, None, 3)


def calibrate(model, y=Y, **options):
    return diagnose(model.fit(X[OLD], y[OLD], **options), X[OLD], y[OLD])


@pytest.fixture(scope="module")
def calibration():
    return calibrate(PLS(8))


def test_the_figures_are_those_of_the_standard(calibration):
    found, predicted = check(calibration, X[NEW], Y[NEW]), calibration.predict(X[NEW])
    (target,), errors = found.targets, predicted - Y[NEW]
    held = cross_validate(PLS(8), X[OLD], Y[OLD], "loo").predictions[-1] - Y[OLD]
    assert found.passed
    assert (target.bias, target.sep) == pytest.approx((errors.mean(), errors.std(ddof=1)))
    assert target.slope == pytest.approx(np.polyfit(predicted, Y[NEW], 1)[0])
    assert target.secv == pytest.approx(held.std(ddof=1), rel=0.1)
    variances = errors.var(ddof=1), target.secv**2
    welch = stats.ttest_ind_from_stats(
        target.bias, variances[0] ** 0.5, 40, 0, target.secv, 100, False
    )
    assert target.bias_p == pytest.approx(welch.pvalue)


def test_each_fault_gets_its_own_advice(calibration):
    y, noise = Y[NEW], np.random.default_rng(1).normal(size=40)
    for measured, failure, action in [
        (y + 1, "bias", "correct"),
        (y.mean() + 1.6 * (y - y.mean()), "slope", "correct"),
        (y + 2 * noise, "sep", "calibrate again"),
        (2 * y.mean() - y, "slope", "calibrate again"),
    ]:
        found = check(calibration, X[NEW], measured)
        assert failure in found.targets[0].failures and found.action == action


def test_an_exact_model_is_not_failed_for_rounding():
    rows = np.random.default_rng(0).normal(size=(80, 3))
    y = rows @ [1, 2, 3]
    exact = diagnose(PLS(3).fit(rows[:40], y[:40]), rows[:40], y[:40])
    assert check(exact, rows[40:], y[40:] + 1e-13).passed
    with pytest.raises(ValueError, match="fitted on"):
        check(exact, rows[39:], y[39:])


@pytest.mark.parametrize("model", [PLS(8), AutoPLS(), Search(PLS(8), {"scale": [True, False]})])
def test_a_correction_reaches_every_prediction_and_is_saved(model, tmp_path):
    before, y = calibrate(model), 1.5 * Y + 2
    raw, found = before.predict(X[LATER]), check(before, X[NEW], y[NEW])
    pls_core.save(found.corrected(), tmp_path / "new.npz")
    after = pls_core.load(tmp_path / "new.npz")
    expected = np.polyval(np.polyfit(before.predict(X[NEW]), y[NEW], 1), raw)
    interval = after.prediction_interval(X[LATER])
    for predicted in after.predict(X[LATER]), after.model.predict(X[LATER]), interval.predicted:
        np.testing.assert_allclose(predicted, expected)
    np.testing.assert_array_equal(before.predict(X[LATER]), raw)
    assert np.mean((interval.lower <= y[LATER]) & (y[LATER] <= interval.upper)) > 0.88
    again = check(after, X[LATER], y[LATER] + 5)
    assert again.corrected().predict(X[LATER]).mean() == pytest.approx(y[LATER].mean() + 5)
    with pytest.raises(ValueError, match="corrected by, 40 of these 40"):
        check(after, X[NEW], y[NEW])


def test_the_slope_is_left_alone_unless_it_helps_rows_left_out():
    x, zigzag = np.arange(12.0), np.resize([1, -1, -1, 1], 12)
    assert fit_correction(x, x + 2 + zigzag, None)[:2] == pytest.approx((2, 1))
    assert fit_correction(x, 3 * x + zigzag, None)[:2] == pytest.approx((0, 3))


def test_only_measured_responses_are_checked_and_corrected():
    both = np.column_stack([Y, -Y])
    before = calibrate(PLS(8), both)
    found = check(before, X[NEW], both[NEW] + [np.nan, 2])
    shifts = (found.corrected().predict(X[LATER]) - before.predict(X[LATER])).mean(axis=0)
    assert [target.name for target in found.targets] == ["y1"]
    assert shifts[0] == 0 and shifts[1] == pytest.approx(2, abs=0.3)


def test_a_batch_may_differ_as_the_calibrations_batches_did(calibration):
    batches = np.arange(300) // 50
    y = Y + np.array([-1, 1, 0, -1, 1, 0])[batches]
    grouped = calibrate(PLS(8), y, groups=batches[OLD])
    assert check(grouped, X[NEW], Y[NEW] + 1.2).passed
    assert not check(calibration, X[NEW], Y[NEW] + 1.2).passed
    assert not check(grouped, X[NEW], Y[NEW] + 8).passed


def test_new_replicates_count_once():
    means, old = np.random.default_rng(0).normal(size=(2, 10))
    parts = Grouping.of(np.arange(10), np.arange(50) // 5).variances(means.repeat(5), old)
    assert parts[1] == pytest.approx((means.var(ddof=1) / 10, 9))


def test_spectra_alone_are_judged_by_their_outliers():
    found = diagnose(PCA(5).fit(X[OLD]), X[OLD])
    assert check(found, X[NEW]).passed
    assert not check(found, X[NEW] + 0.05 * np.cos(np.arange(40) * 2)).passed
    with pytest.raises(ValueError, match="only a regression"):
        check(found, X[NEW]).corrected()


def test_a_classifier_is_judged_by_its_mistakes():
    labels = SPECTRA.classes
    found = calibrate(PLSDA(6), labels)
    assert check(found, X[NEW], labels[NEW]).passed
    assert check(found, X[NEW], np.full(40, "nut")).mistakes.share == 1
    assert not check(found, X[NEW], np.random.default_rng(0).permutation(labels[NEW])).passed
    result = cross_validate(PLSDA(1), X[OLD], labels[OLD], 5)
    record = diagnose(found.model, X[OLD], labels[OLD], validation=result).record
    assert record.errors.mean() == pytest.approx(result.error[-1])


def test_the_excess_test_is_a_beta_binomial_tail():
    assert excess_p_value(7, 30, 0.1, 50) == pytest.approx(stats.betabinom.sf(6, 30, 5.5, 45.5))


def test_a_file_with_no_record_is_checked_by_its_intervals(calibration):
    older = replace(calibration, record=None)
    assert check(older, X[NEW], Y[NEW]).passed and not check(older, X[NEW], Y[NEW] + 1).passed


def test_what_cannot_be_checked_is_refused(calibration):
    with pytest.raises(ValueError, match=r"1 of these 3 samples \(row 0\)"):
        check(calibration, X[:3], Y[:3])
    with pytest.raises(ValueError, match="at least 3"):
        check(calibration, X[1:3], Y[1:3])
    with pytest.raises(TypeError, match="pass diagnose"):
        check(calibration.model, X[NEW])


def test_a_bare_model_is_given_a_remedy_that_takes_it():
    labels = SPECTRA.classes
    with pytest.raises(TypeError, match="pass diagnose"):
        check(PLS(2).fit(X, Y), X)
    simca = pls_core.SIMCA(2).fit(X[OLD], labels[OLD])
    for model in simca, pls_core.LDA().fit(X[OLD], labels[OLD]):
        with pytest.raises(TypeError, match="by evaluate.*SIMCA by accepts"):
            check(model, X[NEW], labels[NEW])
        pls_core.evaluate(model, X[NEW], labels[NEW])
    assert simca.accepts(X[NEW]).any()
    with pytest.raises(TypeError, match="SIMCA by accepts"):
        check(Authenticator(simca, (), None, {}), X[NEW])
