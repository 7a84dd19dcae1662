"""Inputs on which a printed figure could lead to the wrong conclusion."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import model_selection as selection
from sklearn.compose import make_column_transformer
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from pls_core import (
    LDA,
    PCADA,
    PLS,
    PLSDA,
    bootstrap,
    compare,
    cross_validate,
    diagnose,
    jackknife,
    permutation_test,
)
from pls_core.core.copies import find_copies
from tests.support import assert_close, class_data, regression_data

THRICE = np.arange(20).repeat(3)


def noise(seed, n, p):
    random = np.random.default_rng(seed)
    return random.normal(size=(n, p)), random.normal(size=n)


@pytest.mark.parametrize("cases, cv", [(10, "loo"), (6, 10)])
def test_row_27_auc_of_noise_is_a_half(cases, cv):
    y = np.arange(20) < cases
    areas = [cross_validate(PCADA(2), noise(seed, 20, 100)[0], y, cv).auc[-1] for seed in range(60)]
    assert np.mean(areas) == pytest.approx(0.5, abs=0.09)  # three standard errors


def test_row_27_the_extra_partition_keeps_folds_whole_and_equals_refitting():
    (X, y), subjects = class_data(20, classes=2, gap=0.5), THRICE
    X, y = X[subjects] + 0.01 * noise(0, 60, X.shape[1])[0], y[subjects]
    result = cross_validate(PLSDA(2), X, y, cv=subjects)
    folds = result.pairs.folds
    assert (np.ptp(folds.reshape(20, 3), axis=1) == 0).all() and len(set(folds)) == 5
    expected = cross_validate(PLSDA(2), X, y, cv=folds).auc
    X[:], y[:] = 0, 0
    assert_close(pickle.loads(pickle.dumps(result)).auc, expected)
    assert f"{expected[0]:.4f}" in str(result) and "AUC" in str(result)


@pytest.mark.parametrize(
    "model, cv",
    [(LDA(), selection.TimeSeriesSplit(5, test_size=1)), (KNeighborsClassifier(29), "loo")],
)
def test_row_27_where_no_pairs_can_be_had_the_rest_stands(model, cv):
    result = cross_validate(model, *class_data(30), cv=cv)
    assert " - " in str(result)
    with pytest.raises(ValueError, match="no AUC"):
        result.auc


def test_row_28_a_rare_class_is_not_drowned():
    y, p_values = np.arange(100) < 10, []
    for seed in range(7):
        X = noise(seed, 100, 5)[0]
        X[y, 0] += 1.4  # an AUC of 0.84 at best
        p_values.append(permutation_test(PLSDA(2), X, y, 99, cv=5).p_value)
    assert np.median(p_values) <= 0.05


def test_row_28_best_goes_by_the_balanced_error():
    y, differs = np.arange(100) < 10, []
    for seed in range(10):
        X = noise(seed, 100, 8)[0] * np.geomspace(1, 9, 8)
        X[y, 0] += 1.4
        result = cross_validate(PLSDA(8, scale=False), X, y, cv=5)
        for name, curve in (("error", result.error), ("auc", -result.auc)):
            assert result.best(statistic=name) == curve.round(9).argmin() + 1
        assert result.best() == result.balanced_error.round(9).argmin() + 1
        differs.append(result.best() != result.best(statistic="error"))
    assert any(differs)
    with pytest.raises(ValueError, match="statistic"):
        result.best(statistic="q2")


def test_row_29_the_unit_of_a_response_changes_no_conclusion():
    X, Y = regression_data(40, 12)
    Y[:, 0] = noise(1, 40, 1)[1]

    def conclusions(Y):
        result = cross_validate(PLS(8, scale=True), X, Y, cv=5)
        assert_close(result.error**2, ((result.predictions - Y) ** 2).mean(axis=(1, 2)))
        return [
            *map(result.best, ("min", "one-sigma", "randomisation")),
            permutation_test(PLS(3, scale=True), X, Y, 99, cv=5).p_value,
            compare(result, result, (2, 6)).p_value,
        ]

    assert conclusions(Y) == conclusions(Y * [1000, 1]) == conclusions(Y * [1, 1000])


def test_row_29_a_constant_response_does_not_lift_q2():
    X, y = noise(0, 30, 5)
    both = cross_validate(PLS(3), X, np.column_stack([y, np.full(30, 0.1)]))
    assert_close(both.q2, cross_validate(PLS(3), X, y).q2)


@pytest.mark.parametrize("cv", [None, 5])
def test_row_30_copies_are_units(cv):
    X, y = (part[THRICE] for part in noise(0, 20, 50))
    found, told = (cross_validate(PLS(5), X, y, cv, groups) for groups in (None, THRICE))
    assert_close(found.q2, told.q2)
    assert found.q2.max() < 0.3 and "40 of the rows are copies of another; each" in str(found)
    assert compare(found, found, (1, 5)) == compare(told, told, (1, 5))
    tests = [permutation_test(PLS(3), X, y, 19, cv=cv, groups=groups) for groups in (None, THRICE)]
    assert_close(tests[0].permuted, tests[1].permuted)
    model = PLS(3).fit(X, y)
    assert_close(jackknife(model, X, y, cv=cv).sd, jackknife(model, X, y, cv=cv, groups=THRICE).sd)
    assert_close(*(bootstrap(model, X, y, n_resamples=9, groups=g).sd for g in (None, THRICE)))


@pytest.mark.parametrize("cv", ["loo", np.arange(60) % 3], ids=["loo", "labels"])
def test_row_30_other_folds_stay_literal_with_a_warning(cv):
    X, y = (part[THRICE] for part in noise(0, 20, 50))
    with pytest.warns(UserWarning, match="has copies"):
        result = cross_validate(PLS(8), X, y, cv)
    assert result.q2[-1] > 0.99 and "cv parts them" in str(result)


def test_row_30_copies_with_their_own_y_still_show_an_effect():
    X = noise(0, 20, 3)[0][THRICE]
    y = X[:, 0] + 0.3 * noise(1, 60, 1)[1]
    assert permutation_test(PLS(2), X, y, 99, cv=5).p_value == 0.01


def test_row_30_a_pipeline_on_a_frame_with_text_has_its_copies_found():
    X, y = (part[THRICE] for part in noise(0, 20, 4))
    model = make_pipeline(make_column_transformer(("passthrough", ["v0"])), Ridge())
    frame = pd.DataFrame(X).add_prefix("v").assign(site="a")
    assert cross_validate(model, frame, y, cv=2).copies == 40


@pytest.mark.parametrize("levels, p", [(2, 1), (2, 3), (5, 1), (3, 4)])
def test_row_30_rows_that_coincide_are_not_copies(levels, p):
    X = np.random.default_rng(0).integers(levels, size=(60, p))
    assert find_copies(PLS().dataset(X, np.arange(60))) is None


def test_row_30_copies_of_genotypes_are_copies():
    X = np.random.default_rng(0).integers(3, size=(20, 200))[THRICE]
    assert (find_copies(PLS().dataset(X, THRICE)) == THRICE).all()


@pytest.mark.parametrize("shared", ["design", "blank", "weightless blank"])
def test_row_31_the_users_groups_stand(shared):
    (X, errors), batch, weights = noise(0, 48, 4), np.arange(48) // 12, np.ones(48)
    if shared == "design":
        X = np.tile(X[:12], (4, 1))
    else:
        X[::12], weights[::12] = 0, shared == "blank"
    X = X @ np.triu(np.ones((4, 4)))
    y = X @ [1, -2, 3, -2] + 0.01 * errors
    assert PLS().fit(X, y, weights, batch).n_components_ == 4


@pytest.mark.parametrize("seed", range(3))
def test_row_33_a_mistyped_response_is_flagged(seed):
    X, errors = noise(seed, 60, 6)
    y = 20 + X[:, :3].sum(axis=1) + 0.3 * errors
    y[17] *= 10
    found = diagnose(PLS(3).fit(X, y), X, y).training
    assert found.flagged[17] and list(np.flatnonzero(found.y_flagged)) == [17]


def test_row_33_an_exact_fit_flags_no_response():
    X = noise(0, 30, 3)[0]
    Y = np.column_stack([X @ [1, 2, 3], np.full(30, 0.1)])
    assert not diagnose(PLS(3).fit(X, Y), X, Y).training.y_flagged.any()


def test_row_49_group_shuffle_split_gives_scikit_learns_splits():
    (X, y), groups = regression_data(q=1), np.array(list("qwertyuiop"))[np.arange(30) % 10]
    cv = selection.GroupShuffleSplit(4, test_size=0.3, random_state=0)
    result = cross_validate(PLS(2), X, y, cv, groups)
    splits = list(cv.split(X, y, groups))
    for fold, (train, test) in enumerate(splits):
        held = result.predictions[-1, result.folds == fold]
        assert_close(held, PLS(2).fit(X[train], y[train]).predict(X[test]))
    assert_close(
        *(permutation_test(PLS(2), X, y, 5, cv=own, groups=groups).permuted for own in (cv, splits))
    )


@pytest.mark.parametrize("size", [1, 2, 4, 10])
def test_row_50_folds_may_be_lists_of_held_out_rows(size):
    (X, y), labels = regression_data(q=1), np.arange(30) // size
    rows = [np.flatnonzero(labels == fold) for fold in np.unique(labels)]
    expected = cross_validate(PLS(2), X, y, labels).predictions
    for cv in (rows, [own.tolist() for own in rows], iter(rows), dict(enumerate(rows))):
        assert_close(cross_validate(PLS(2), X, y, cv).predictions, expected)


@pytest.mark.parametrize(
    "cv, message",
    [
        ([range(1, 16), range(16, 31)], "cv names row 30.*R counts from 1"),
        ([([0, 1, 2], [99])], "cv names row 99"),
        ([[0, 1, -2], [3, 4]], "cv names row -2"),
        ([[0.5, 1], [3, 4]], "cv holds float64"),
        ([[0, 1], []], "cv tests no row"),
    ],
)
def test_row_50_a_bad_row_number_names_cv(cv, message):
    with pytest.raises(ValueError, match=message):
        cross_validate(PLS(2), *regression_data(), cv)
