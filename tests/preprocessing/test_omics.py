"""Log, Impute, Filter and PQN on tables with NaN and zeros."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone, is_classifier

import pls_core as pc
from pls_core import PLS, Crop, Filter, Impute, Log, Normalise, preprocess

USUAL = [Filter(), Impute(), Normalise("pqn"), Log()]


def metabolites(n=30, p=14):
    """m0 is never seen, m1 is all zero, m2 is flat, and m3 is seen once."""
    random, y = np.random.default_rng(0), np.arange(n) % 2
    X = np.exp(random.normal(5, 0.3, (n, p)) + random.normal(0, 0.5, (n, 1)))
    X[:, -3:] *= 1 + 5 * y[:, None]
    X[random.random(X.shape) < 0.06] = np.nan
    X[random.random(X.shape) < 0.03] = 0
    X[:, :4], X[0, 3] = [np.nan, 0, 0.1, np.nan], 9
    return pd.DataFrame(X, columns=[f"m{j}" for j in range(p)]), y


def naive(step, train, new):
    seen = [column[~np.isnan(column)] for column in train.T]
    if isinstance(step, Filter):
        shares = (np.isnan(train) | (train == 0) & step.zeros).mean(axis=0)
        varying = [len(set(c)) > 1 and c.std() > step.spread * abs(c.mean()) for c in seen]
        return new[:, (shares <= step.missing) & varying]
    if isinstance(step, Log):
        seen, new = [c + step.offset for c in seen], new + step.offset
        zeros = [min(c[c > 0], default=train[train > 0].min() + step.offset) / 2 for c in seen]
        return np.log(np.where(new == 0, zeros, new)) / np.log(step.base)
    if isinstance(step, Normalise):
        areas = train / np.nanmean(train, axis=1, keepdims=True) / train.shape[1]
        reference = pd.DataFrame(areas).mean().to_numpy()
        usable = (new > 0) & (reference > 0)
        return np.array([x / np.median(x[u] / reference[u]) for x, u in zip(new, usable)])
    if step.method == "median":
        return np.where(np.isnan(new), [np.median(c) if len(c) else 0 for c in seen], new)
    return np.where(np.isnan(new), [min(c[c > 0], default=0) / 2 for c in seen], new)


@pytest.mark.parametrize(
    "step",
    [*USUAL, Impute("median"), Log(2, 1), Filter(0.1), Filter(0.1, zeros=False), Filter(1, 0.6)],
    ids=repr,
)
def test_a_step_equals_its_definition_on_copies_and_ignores_rows_without_weight(step):
    X = metabolites()[0].to_numpy()
    for seed in range(5):
        counts = np.random.default_rng(seed).integers(0, 4, len(X))
        expected = naive(step, X.repeat(counts, axis=0), X)
        assert_allclose(clone(step).fit(X, sample_weight=counts).transform(X), expected)


@pytest.mark.parametrize("steps", [USUAL, USUAL[1:], [Log(), Impute("median")]], ids=repr)
def test_each_fold_learns_from_its_training_rows_alone(steps):
    table, y = metabolites()
    folds = np.arange(len(y)) % 3
    found = pc.cross_validate(PLS(2, steps=steps), table, y, cv=folds).predictions[-1]
    for held in folds == np.arange(3)[:, None]:
        X = table.to_numpy()
        for step in steps:
            X = naive(step, X[~held], X)
        assert_allclose(found[held], PLS(2).fit(X[~held], y[~held]).predict(X[held]), atol=1e-9)


@pytest.mark.parametrize(
    "model",
    [
        *(kind(steps=USUAL) for kind in (PLS, pc.PLSDA, pc.AutoPLS, pc.AutoPLSDA)),
        pc.KernelPLS(2, gamma=0.01, steps=USUAL),
        pc.Search(pc.PLSDA(2, steps=USUAL), {"keep": [3, None]}),
    ],
    ids=lambda model: type(model).__name__,
)
def test_every_model_takes_nan_and_zeros_after_the_usual_steps(model, tmp_path):
    X, y = metabolites()
    fitted = clone(model).fit(X, y)
    pc.save(fitted, tmp_path / "model")
    assert_allclose(pc.load(tmp_path / "model").predict(X), fitted.predict(X))
    folds = np.arange(len(y)) % 3
    held = pc.cross_validate(model, X, y, cv=folds).predictions[-1]
    assert ((held if is_classifier(model) else held > 0.5) == y).mean() > 0.75
    error = (held != y).mean() if is_classifier(model) else np.sqrt(((held - y) ** 2).mean())
    assert_allclose(pc.permutation_test(model, X, y, cv=folds, n_permutations=2).error, error)
    if not isinstance(model, pc.KernelPLS):
        assert np.isfinite(pc.diagnose(fitted, X, y, cv=2).outliers(X).q).all()


def test_pca_takes_them_too():
    X, _ = metabolites()
    model = pc.PCA(2, steps=USUAL).fit(X)
    assert_allclose(model.transform(X), pc.PCA(2).fit_transform(preprocess(USUAL, X)))
    assert np.isfinite(pc.diagnose(model, X, cv=3).outliers(X).q).all()


def test_names_and_origins_survive_steps_and_saving(tmp_path):
    X, y = metabolites()
    pc.save(PLS(2, steps=[Crop((2, 9)), *USUAL]).fit(X, y), tmp_path / "model")
    columns = pc.load(tmp_path / "model").snapshot.fitted.columns
    assert columns.names == tuple(X.columns[4:10])
    assert_array_equal(columns.origins, range(4, 10))
    assert list(Filter().fit(X).get_feature_names_out()) == list(X.columns[4:])
    remade = PLS(2, steps=[Impute(), pc.Resample(np.linspace(0, 12, 14)), Filter()]).fit(X, y)
    assert remade.snapshot.fitted.columns.origins is None


@pytest.mark.parametrize("count", [2, "auto"])
def test_the_cell_that_is_named_is_one_that_the_steps_left(count):
    X, y = metabolites()
    X.iloc[:, 4:] = X.iloc[:, 4:].fillna(1)
    X.iloc[7, 9] = np.nan
    with pytest.raises(ValueError, match=r'NaN at row 7, column "m9" \(1 in all\).*Impute'):
        PLS(count, steps=[Filter()]).fit(X, y)
    X.iloc[8, 5] = np.inf
    with pytest.raises(ValueError, match='inf at row 8, column "m5"'):
        PLS(count, steps=USUAL).fit(X, y)


@pytest.mark.parametrize("step", [Log(), Impute()], ids=repr)
def test_negative_values_are_refused_by_the_users_own_column(step):
    X, y = metabolites()
    X.iloc[3, 9] = -2
    for table, name in ((X, '"m9"'), (X.to_numpy(), "9")):
        with pytest.raises(ValueError, match=f"met -2 in column {name}.*logged"):
            PLS(2, steps=[Filter(), step]).fit(table, y)


def test_a_filter_that_leaves_nothing_says_why():
    with pytest.raises(ValueError, match="3 are mostly missing and 1 are flat"):
        preprocess([Filter()], metabolites()[0].iloc[:, :4])
