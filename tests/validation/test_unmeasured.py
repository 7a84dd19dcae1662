import numpy as np
import pytest

from pls_core import PCR, PLS, compare, cross_validate, evaluate, load, permutation_test, save
from tests.support import assert_close


def gapped(n=60, q=3, noise=0.3):
    rng = np.random.default_rng(0)
    T = rng.normal(size=(n, 4))
    X = T * [5, 3, 1, 0.5] @ rng.normal(size=(4, 12)) + noise * rng.normal(size=(n, 12))
    Y = T @ rng.normal(size=(4, q)) + noise * rng.normal(size=(n, q)) + 100
    return X, np.where(rng.random(Y.shape) < 0.3, np.nan, Y)


@pytest.mark.parametrize("count", [2, "auto"])
def test_one_response_equals_dropping_its_unmeasured_rows(count):
    X, Y = gapped()
    y, kept, folds = Y[:, 0], ~np.isnan(Y[:, 0]), np.arange(60) % 4
    ours, plain = PLS(count, missing="skip").fit(X, y), PLS(count).fit(X[kept], y[kept])
    assert_close(ours.predict(X), plain.predict(X))
    assert_close(ours.score(X, y), plain.score(X[kept], y[kept]))
    a, b = cross_validate(ours, X, y, folds), cross_validate(plain, X[kept], y[kept], folds[kept])
    for name in ("press", "rmse", "error", "q2", "bias", "sep", "slope", "rpd"):
        assert_close(getattr(a, name), getattr(b, name))
    a = permutation_test(ours, X, y, 5, cv=folds)
    assert_close(a.permuted, permutation_test(plain, X[kept], y[kept], 5, cv=folds[kept]).permuted)


def test_several_responses_equal_filling_each_from_its_own_model(tmp_path):
    X, Y = gapped()
    filled, some = Y.copy(), ~np.isnan(Y).all(axis=1)
    for y in filled.T:
        gaps = np.isnan(y)
        y[gaps] = PLS().fit(X[~gaps], y[~gaps]).predict(X[gaps])
    save(PLS(3, missing="skip").fit(X, Y), tmp_path / "model")
    assert_close(load(tmp_path / "model").predict(X), PLS(3).fit(X[some], filled[some]).predict(X))


def test_gaps_cost_a_precise_calibration_little():
    X, Y = gapped(200, noise=0.02)
    together = evaluate(PLS(missing="skip").fit(X[:140], Y[:140]), X[140:], Y[140:]).rmse[0]
    for y, rmse in zip(Y.T, together):
        alone = PLS(missing="skip").fit(X[:140], y[:140])
        assert rmse < 1.2 * evaluate(alone, X[140:], y[140:]).error[0]


@pytest.mark.parametrize("count", [3, "auto"])
def test_validation_equals_refits_over_the_measured_cells(count):
    (X, Y), folds, model = gapped(), np.arange(60) % 3, PLS(count, missing="skip")
    predicted = np.empty_like(Y)
    for held in folds == np.arange(3)[:, None]:
        predicted[held] = model.fit(X[~held], Y[~held]).predict(X[held])
    result, squares = cross_validate(model, X, Y, folds), np.nanmean((predicted - Y) ** 2, axis=0)
    assert_close(result.rmse[-1], np.sqrt(squares))
    assert_close(result.q2[-1], np.mean(1 - squares / np.nanvar(Y, axis=0)))
    assert "nan" not in repr(result)


def test_rules_and_tests_count_only_measured_cells():
    (X, Y), model = gapped(), PLS(4, missing="skip")
    result, test = cross_validate(model, X, Y, 3), permutation_test(model, X, Y, 4, cv=3)
    assert_close([test.error, test.observed], [result.error[-1], result.q2[-1]])
    assert_close(result.group_losses(3, "error").sum() / result.weights.sum(), result.error[3] ** 2)
    assert test.p_value == 0.2 and result.best("one-sigma") > 1
    assert compare(result, result, (4, 1)).p_value < 0.01


def test_a_test_set_may_lack_a_response():
    X, Y = gapped()
    model = PLS(3, missing="skip").fit(X, Y)
    Y[:, 1] = np.nan
    result = evaluate(model, X, Y)
    assert np.isnan(result.rmse[:, 1]).all() and "nan" not in repr(result)
    assert_close(result.q2[-1], model.score(X, Y))


def test_what_cannot_be_fitted_is_refused():
    (X, Y), model = gapped(), PLS(2, missing="skip")
    for other in (PLS(2), PCR(2, missing="skip")):
        with pytest.raises(ValueError, match=r'PLS\(missing="skip"\) or AutoPLS'):
            other.fit(X, Y)
    with pytest.raises(ValueError, match="y has inf"):
        model.fit(X, np.where(Y > 102, np.inf, Y))
    Y[:, 1] = [1, 2] + [np.nan] * 58
    with pytest.raises(ValueError, match="that fold 0 trains on"):
        cross_validate(model, X, Y, np.arange(60) // 20)
    Y[0, 1] = np.nan
    with pytest.raises(ValueError, match='"y1" is measured in 1 of'):
        model.fit(X, Y)


def test_both_tables_may_have_gaps():
    X, Y = gapped(40, q=2)
    X[::7, 3] = np.nan
    assert PLS(4, missing="skip").fit(X, Y).score(X, Y) > 0.8


def test_a_response_may_be_measured_in_one_group_only():
    (X, Y), groups = gapped(), np.arange(60) // 10
    Y[groups != 3, 0] = Y[groups == 1, 1] = np.nan
    assert PLS(4, missing="skip").fit(X, Y, groups=groups).score(X, Y) > 0.7
