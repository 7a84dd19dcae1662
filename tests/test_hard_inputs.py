"""Inputs that break other libraries. Rows 22 and 23, on images, are in `faces/`."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
from sklearn.base import clone, is_classifier

from pls_core import LDA, PCA, PCADA, PCR, PLS, PLSDA, QDA, FewerComponentsWarning, cross_validate
from tests.reference import reductions
from tests.reference.refits import refit, refit_every_count
from tests.support import (
    FIT_ROUTES,
    FOLD_ROUTES,
    assert_close,
    class_data,
    forced,
    may_stop_early,
    peak_bytes,
    regression_data,
    routes_for,
    with_routes,
)

REGRESSORS = [PLS(3), PLS(3, "simpls", scale=False), PCR(3), PCR(3, scale=False)]
CLASSIFIERS = [LDA(), QDA(), PLSDA(3), PCADA(3, QDA(), scale=False)]
MODELS = REGRESSORS + CLASSIFIERS


def over(models):
    return pytest.mark.parametrize("model", models, ids=repr)


def over_routes(models):
    return pytest.mark.parametrize("model, route", with_routes(models), indirect=["route"], ids=str)


def on(routes):
    return pytest.mark.parametrize("route", routes, indirect=True)


both_shapes = pytest.mark.parametrize("p", [6, 40], ids=["tall", "wide"])


@pytest.fixture
def route(request):
    with forced(request.param):
        yield


def data_for(model, n=21, p=8):
    return class_data(n, p) if is_classifier(model) else regression_data(n, p)


def fitted_output(model, X, y):
    fitted = clone(model).fit(X, y)
    if isinstance(model, PCA):
        return fitted.transform(X)
    return fitted.predict_proba(X) if is_classifier(model) else fitted.predict(X)


def held_out(model, X, y, cv=3):
    result = cross_validate(model, X, y, cv=cv)
    return np.diff(result.scores) if is_classifier(model) else result.predictions


def assert_alike(model, X, other, y):
    assert_close(fitted_output(model, X, y), fitted_output(model, other, y))
    if not isinstance(model, PCA):
        assert_close(held_out(model, X, y), held_out(model, other, y))


def assert_equals_refitting(model, X, y):
    with may_stop_early():
        actual = cross_validate(model, X, y, cv="loo").predictions[-1]
    np.testing.assert_allclose(actual, refit(model, X, y, np.arange(len(X))), rtol=1e-6, atol=1e-6)


@over_routes([*REGRESSORS, PCA(), PLSDA(), PCADA()])
@pytest.mark.parametrize("offset", [0, 1e5])
def test_row_01_stops_at_the_rank(model, offset, route):
    X, y = data_for(model, 30, 3)
    X = X @ np.random.default_rng(0).normal(size=(3, 8)) + offset
    model = clone(model).set_params(n_components=6)
    with pytest.warns(FewerComponentsWarning, match="stopped at 3") as caught:
        model.fit(X, y)
    assert len(caught) == 1 and caught[0].filename == __file__ and model.n_components_ == 3
    if isinstance(model, (PLS, PCR)):
        assert_close(model.predict(X), reductions.least_squares(X[:, :3], y))
        assert np.abs(model.coef_).max() < 10
    if not isinstance(model, PCA):
        with pytest.warns(FewerComponentsWarning, match="the folds hold 3") as caught:
            predictions = held_out(model, X, y)
        assert len(caught) == 1
        assert_close(predictions[5], held_out(model.set_params(n_components=3), X, y)[2])


@on(FIT_ROUTES)
@pytest.mark.parametrize("algorithm", ["nipals", "simpls"])
@pytest.mark.parametrize("q", [1, 2])
def test_row_02_stops_when_y_is_fitted(algorithm, q, route):
    X, _ = regression_data()
    Y = np.linalg.svd(X - X.mean(axis=0))[0][:, [0, 3]] @ [[1, 2], [3, -1]]
    with pytest.warns(FewerComponentsWarning):
        model = PLS(5, algorithm, scale=False).fit(X, Y[:, :q])
    assert model.n_components_ == 2
    assert_close(model.predict(X), Y[:, :q], 1e-12)


@over_routes([*MODELS, PCA(3, scale=True), LDA(0), QDA(0, 0, "identity"), QDA(target="identity")])
@both_shapes
def test_row_03_a_constant_column_is_as_if_absent(model, p, route):
    X, y = data_for(model, p=p)
    padded = np.insert(X, 2, 0.1, axis=1)
    assert_alike(model, padded, X, y)
    if hasattr(fitted := clone(model).fit(padded, y), "coef_"):
        assert not fitted.coef_[:, 2].any()


@over_routes(MODELS)
@both_shapes
def test_row_04_a_column_that_is_constant_in_one_fold(model, p, route):
    X, y = data_for(model, 15, p)
    X[:, 1], X[4, 1] = 0.3, 2.0
    assert_equals_refitting(model, X, y)


@over_routes(MODELS)
@both_shapes
@pytest.mark.parametrize("row", [0, 7])
def test_row_05_one_huge_cell(model, p, row, route):
    X, y = data_for(model, 15, p)
    X[row, 1] = 1e9
    assert_equals_refitting(model, X, y)


@over_routes([*MODELS, PCA(3)])
@both_shapes
@pytest.mark.parametrize("offset, dtype", [(1e8, np.float64), (1e4, np.float32)])
def test_row_06_large_offsets(model, p, offset, dtype, route):
    X, y = data_for(model, p=p)
    stored = (X + offset).astype(dtype)
    assert_alike(model, stored, stored.astype(float) - offset, y)


@over_routes(MODELS)
@both_shapes
def test_row_07_extreme_units(model, p, route):
    X, y = data_for(model, p=p)
    for unit in (1e-12, 1e12, 1e-100, 1e100):
        assert_alike(model, X * unit, X, y)
    if getattr(model, "scale", True):
        assert_alike(model, X * np.logspace(-12, 12, p), X, y)


def read_only(X):
    X = X.copy()
    X.flags.writeable = False
    return X


@over_routes([*MODELS[::2], QDA(), PCA(3)])
@both_shapes
@pytest.mark.parametrize("tiny_blocks", [False, True])
def test_row_08_any_dtype_and_layout(model, p, tiny_blocks, route):
    X, y = data_for(model, 15, p)
    X = np.clip(np.round(128 + 30 * X), 0, 255)
    for given in (
        X.astype(np.uint8),
        X > 128,
        X.astype(np.int64),
        np.asfortranarray(X),
        X.repeat(2, axis=1)[:, ::2],
        read_only(X),
        X.astype(">f4"),
        X.astype("f2"),
    ):
        before = given.copy()
        with forced(tiny_blocks=tiny_blocks):
            assert_alike(model, given, np.array(given, dtype=float, order="C"), y)
        assert (given == before).all()


def graded(n, p, rank=11):
    random = np.random.default_rng(0)
    U = random.normal(size=(n, rank))
    U, V = np.linalg.qr(U - U.mean(axis=0))[0], np.linalg.qr(random.normal(size=(p, rank)))[0]
    return U, np.logspace(0, -10, rank), V


@on(routes_for(PCA()))
@pytest.mark.parametrize("shape", [(60, 11), (60, 20), (20, 60)])
def test_row_09_pca_resolves_tiny_singular_values(shape, route):
    U, singular, V = graded(*shape)
    model = PCA().fit(U * singular @ V.T)
    np.testing.assert_allclose(
        np.sqrt(model.explained_variance_ * (shape[0] - 1)), singular, rtol=1e-9, atol=1e-15
    )
    assert_close(np.abs(model.components_ @ V), np.eye(11), 1e-5)


@over_routes([PLS(11, scale=False), PLS(11, "simpls", scale=False), PCR(11, scale=False)])
@pytest.mark.parametrize("shape", [(60, 11), (20, 60)])
def test_row_09_regression_uses_tiny_singular_values(model, shape, route):
    U, singular, V = graded(*shape)
    X, Y = U * singular @ V.T, U @ np.random.default_rng(1).normal(size=(11, 2))
    # The faintest direction is stored to 1e-16 / 1e-10.
    assert_close(fitted_output(model, X, Y), Y, 1e-4)
    assert_close(held_out(model, X, Y, cv=5)[-1], Y, 1e-3)
    with may_stop_early():
        assert_close(fitted_output(model, X, X @ V.sum(axis=1)), X @ V.sum(axis=1), 1e-10)


@on(FIT_ROUTES)
@pytest.mark.parametrize("algorithm", ["nipals", "simpls"])
def test_row_10_tied_singular_values(algorithm, route):
    y = np.arange(24) % 4
    X = np.hstack([np.eye(4)[y], np.eye(6)[np.arange(24) // 4]])
    first, second = (
        PLS(3, algorithm).fit(rows, np.eye(4)[labels])
        for rows, labels in ((X, y), (X[::-1], y[::-1]))
    )
    assert_close(first.x_rotations_, second.x_rotations_, 1e-5)
    products = first.x_scores_.T @ first.x_scores_
    assert_close(products, np.diag(np.diag(products)), 1e-12)
    assert_close(first.predict(X), np.eye(4)[y])


@over([LDA(), LDA(0), QDA(), QDA(0, 0.1), QDA(0.5, 0)])
@both_shapes
def test_row_11_a_variable_without_spread_within_classes_is_used(model, p):
    X, y = class_data(60, p, gap=0)
    X[:, 0] = y * 0.1
    fitted = clone(model).fit(X[:30], y[:30])
    assert np.isfinite(fitted.predict_log_proba(X[30:])).all()
    if model.shrinkage or p < 30:  # otherwise it is one of many directions without spread
        assert fitted.score(X[30:], y[30:]) == 1
        assert cross_validate(model, X[:30], y[:30]).error[0] == 0


def test_row_12_far_more_variables_than_rows():
    X, y = class_data(115, 50)
    few = np.concatenate([np.flatnonzero(y == label)[:5] for label in range(3)])
    assert QDA().fit(X[few], y[few]).score(X, y) > 0.9
    X, y = class_data(440, 10304, classes=40)
    model = LDA()
    assert peak_bytes(lambda: model.fit(X[40:], y[40:])) < X[40:].nbytes
    assert model.score(X[:40], y[:40]) > 0.5


@over_routes([*CLASSIFIERS, QDA(0, 0), PLSDA(3, coding="baek"), PLSDA()])
@pytest.mark.parametrize("label", [-1, 9])
def test_row_13_a_class_of_one_row(model, label, route):
    X, y = class_data(19, gap=3)
    X[5], y[5] = X[5] + 9, label
    result = cross_validate(model, X, y, cv="loo")
    assert (result.predictions[:, 5] != label).all() and result.error[-1] >= 1 / 19
    assert (result.predictions[-1] == refit(model, X, y, np.arange(19))).all()
    fitted = clone(model).fit(X, y)
    assert fitted.classes_[fitted.predict_proba(X)[5].argmax()] == label


@over(CLASSIFIERS)
def test_row_14_labels_come_back_as_given(model):
    X, y = class_data()
    expected = clone(model).fit(X, y).predict(X)
    for names in (["b", "c", "a"], [-7, 10**15, 3], [2.0, -1.0, 0.0]):
        labels = np.array(names)[y]
        predicted = clone(model).fit(X, labels).predict(X)
        assert predicted.dtype == labels.dtype and (predicted == np.array(names)[expected]).all()
        assert cross_validate(model, X, labels, cv=3).predictions.dtype == labels.dtype
    for continuous in (y + 0.5, (y + 0.5).astype(object)):
        with pytest.raises(ValueError, match="continuous.*use PLS"):
            clone(model).fit(X, continuous)


@over_routes([PLS(10), PCR(10), PLSDA(10)])
def test_row_15_seven_rows(model, route):
    X, y = data_for(model, 7, 20)
    with pytest.warns(FewerComponentsWarning, match="asked for 10 .* hold 5"):
        result = cross_validate(model, X, y)
    assert "hold 5 components" in str(result)
    assert_close(result.predictions[-1], refit(model, X, y, np.arange(7)))
    assert 1 <= type(model)().fit(X, y).n_components_ <= 5


@over([PLSDA(3), PLSDA(), PLSDA(keep=20), PCADA(), LDA()])
@pytest.mark.parametrize("copies", [1, 3])
def test_row_16_pure_noise_gives_chance(model, copies):
    errors = []
    for seed in range(5):
        X, y = np.random.default_rng(seed).normal(size=(40, 5000)), np.arange(40) % 2
        rows = np.arange(40).repeat(copies)
        errors.append(cross_validate(model, X[rows], y[rows], cv=4, groups=rows).error[-1])
    assert 0.39 < np.mean(errors) < 0.61  # three standard errors of 200 tosses


@over([PLSDA(3), PLSDA(), PLSDA(keep=20), PCADA()])
def test_row_16_pure_noise_gives_probabilities_near_a_half(model):
    confidence = []
    for seed in range(5):
        X, y = np.random.default_rng(seed).normal(size=(140, 5000)), np.arange(40) % 2
        confidence.append(clone(model).fit(X[:40], y).predict_proba(X[40:]).max(axis=1).mean())
    assert np.mean(confidence) < 0.65


@on(FOLD_ROUTES)
def test_row_17_a_weak_signal_gets_a_model_and_figures(route):
    random = np.random.default_rng(0)
    X = random.normal(size=(25, 12))
    y = 0.1 * X[:, 0] + random.normal(size=25)
    result = cross_validate(PLS(3), X, y)
    assert result.q2[0] < 0
    assert_close(result.predictions, refit_every_count(PLS(3), X, y, np.arange(25)))
    assert PLS().fit(X, y).n_components_ == cross_validate(PLS(12), X, y).best()


@over_routes(REGRESSORS)
def test_row_18_q2_comes_from_pooled_errors(model, route):
    X, Y = regression_data()
    result = cross_validate(model, X, np.column_stack([Y, np.full(30, 0.1)]), cv="loo")
    errors = ((result.predictions[..., :2] - Y) ** 2).mean(axis=1)
    assert_close(result.q2_by_response[:, :2], 1 - errors / Y.var(axis=0))
    assert (result.q2_by_response[:, 2] == 1).all()


@over_routes([*MODELS, PCA(3), PLS()])
@both_shapes
@pytest.mark.parametrize("value, name", [(np.nan, "NaN"), (-np.inf, "-inf")])
def test_row_19_a_bad_cell_is_named(model, p, value, name, route):
    X, y = data_for(model, p=p)
    fitted, spoilt = clone(model).fit(X, y), X.copy()
    spoilt[12, 4] = value
    frame = pd.DataFrame(spoilt).add_suffix(" nm")
    calls = [
        (lambda: clone(model).fit(frame, y), '"4 nm"'),
        (lambda: clone(model).fit(spoilt, y, np.arange(21) != 12), "4"),
        (lambda: (fitted.transform if isinstance(model, PCA) else fitted.predict)(spoilt), "4"),
    ]
    if not isinstance(model, PCA):
        calls.append((lambda: cross_validate(model, frame, y, cv=3), '"4 nm"'))
        with pytest.raises(ValueError, match="y has .*at row 3"):
            clone(model).fit(X, np.where(np.arange(21) == 3, value, y.T).T)
    for call, column in calls:
        with pytest.raises(ValueError, match=rf"X has {name} at row 12, column {column} \(1 in"):
            call()


@over([*MODELS, PCA(3)])
@pytest.mark.parametrize(
    "frame",
    [pd.DataFrame, lambda X: pd.DataFrame(X).add_prefix("v"), pl.DataFrame],
    ids=["numbered", "named", "polars"],
)
def test_row_20_columns_are_aligned_by_name(model, frame):
    X, y = data_for(model)
    table = frame(X)
    fitted = clone(model).fit(table, y)
    use = fitted.transform if isinstance(model, PCA) else fitted.predict
    assert_close(use(table[list(table.columns)[::-1]]), use(X))
    with pytest.raises(ValueError, match=f'lacks "{table.columns[0]}"'):
        use(table[list(table.columns)[1:]])


@over([*MODELS, PLS(), PCA()])
def test_row_21_bad_input_is_explained_and_loses_nothing(model):
    X, y = data_for(model)
    fitted = clone(model).fit(X, y)
    use = fitted.transform if isinstance(model, PCA) else fitted.predict
    before, text = use(X), pd.DataFrame(X).astype(object)
    text.iloc[3, 2] = "n/a"
    cases = [
        ((X[:0], y[:0]), "X is empty"),
        ((X[:1], y[:1]), "only 1 sample"),
        ((X[:, 0], y), "must be 2-D"),
        ((scipy.sparse.csr_array(X), y), "sparse"),
        ((X + 1j, y), "Complex"),
        ((text, y), 'text "n/a" at row 3, column "2"'),
        ((X.astype(str), y), "text"),
        (([[1, 2], [3]], y), "differ in length"),
        ((X * 1e200, y), "too large"),
        ((X * 1e-200, y), "too small"),
        ((X, y, -np.ones(21)), "negative at row 0"),
        ((X, y, np.ones(3)), "one weight for"),
        ((X, y, np.zeros(21)), "every sample_weight is zero"),
    ]
    if not isinstance(model, PCA):
        cases.append(((X, y[1:]), "y has 20 rows but X has 21"))
    if is_classifier(model):
        cases += [((X, 0 * y), "only one class"), ((X, ["a", 1, 2] * 7), "mixes kinds")]
    for arguments, message in cases:
        with pytest.raises((ValueError, TypeError), match=message):
            fitted.fit(*arguments)
        assert (use(X) == before).all()
