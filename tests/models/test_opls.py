import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import is_classifier
from sklearn.utils.estimator_checks import check_estimator

from pls_core import (
    OPLS,
    OPLSDA,
    PLS,
    PLSDA,
    SNV,
    FewerComponentsWarning,
    bootstrap,
    cross_validate,
    diagnose,
    load,
    permutation_test,
    save,
)
from tests.reference.refits import refit
from tests.support import (
    answers,
    assert_close,
    assert_same_answers,
    class_data,
    regression_data,
    same_signs,
    seeds,
)

scales = st.sampled_from([True, False, "pareto"])
widths, counts = st.sampled_from([8, 50]), st.integers(0, 4)
both = pytest.mark.parametrize("kind", [OPLS, OPLSDA])


def sample(kind, p=12, seed=0):
    return class_data(24, p, 2, seed) if is_classifier(kind()) else regression_data(24, p, 1, seed)


def textbook(Z, y, count):
    """Weights, scores and loadings by deflating Z, with the predictive ones first."""
    w, found = y @ Z / np.linalg.norm(y @ Z), []
    for _ in range(count):
        p = Z @ w @ Z
        away = p - (p @ w) * w
        away /= np.linalg.norm(away)
        t = Z @ away
        found.append((away, t, t @ Z / (t @ t)))
        Z = Z - np.outer(t, found[-1][2])
    t = Z @ w
    return map(np.column_stack, zip((w, t, t @ Z / (t @ t)), *found))


@both
@given(seed=seeds, p=widths, count=counts, scale=scales, keep=st.sampled_from([None, 6]))
def test_the_rotation_equals_deflation(kind, seed, p, count, scale, keep):
    X, y = sample(kind, p, seed)
    model = kind(count, scale, keep=keep).fit(X, y)
    Z = (X - model.x_mean_) / model.x_scale_
    W, T, P = textbook(Z, y - y.mean(), count)
    for name, expected in {"weights": W, "scores": T, "loadings": P}.items():
        assert_close(getattr(model, f"x_{name}_"), expected[:, :1])
        others = getattr(model, f"orthogonal_{name}_")
        assert_close(same_signs(others, expected[:, 1:]), expected[:, 1:])
    assert_close(model.transform(X), np.hstack([model.x_scores_, model.orthogonal_scores_]))
    assert_close(model.x_variance_ratio_, (T**2).sum(0) * (P**2).sum(0) / (Z**2).sum())
    assert_close(model.r2y_, np.corrcoef(T[:, 0], y)[0, 1] ** 2)
    assert_close(np.mean(model.vip_[model.support_] ** 2), 1)
    used = np.column_stack([T[:, 0], Z[:, model.support_]]).T
    assert_close(model.s_plot_[model.support_].T, [np.cov(used)[0, 1:], np.corrcoef(used)[0, 1:]])
    assert not model.s_plot_[~model.support_].any()


@both
@given(seed=seeds, p=widths, count=counts, scale=scales)
def test_orthogonal_scores_are_uncorrelated_with_y(kind, seed, p, count, scale):
    (X, y), weights = sample(kind, p, seed), np.random.default_rng(seed).integers(1, 4, 24)
    scores = kind(count, scale).fit(X, y, weights).transform(X)
    correlations = np.corrcoef(y.repeat(weights), scores.repeat(weights, axis=0).T)[0, 1:]
    assert correlations[0] > 0 and np.abs(correlations[1:]).max(initial=0) < 1e-8


@pytest.mark.parametrize("kind, plain", [(OPLS, PLS), (OPLSDA, PLSDA)])
@given(seed=seeds, p=widths, count=counts | st.just("auto"), scale=scales)
def test_opls_predicts_as_pls(kind, plain, seed, p, count, scale):
    X, y = sample(kind, p, seed)
    model = kind(count, scale, steps=[SNV()]).fit(X[4:], y[4:])
    pls = plain(count if count == "auto" else count + 1, scale=scale, steps=[SNV()])
    use = "predict" if kind is OPLS else "predict_proba"
    assert_close(getattr(model, use)(X), getattr(pls.fit(X[4:], y[4:]), use)(X))
    assert model.n_orthogonal_ == pls.n_components_ - 1


@both
def test_held_out_equals_refitting_with_each_count(kind):
    (X, y), folds = sample(kind), np.arange(24) % 3
    expected = [refit(kind(count), X, y, folds) for count in range(3)]
    assert_close(cross_validate(kind(2), X, y, folds).predictions, expected)


@pytest.mark.parametrize("kind, plain", [(OPLS, PLS), (OPLSDA, PLSDA)])
def test_inspection_is_that_of_pls(kind, plain):
    X, y = sample(kind)
    ours, pls = kind(2).fit(X, y), plain(3).fit(X, y)
    for ask in (
        lambda model: diagnose(model, X, y, cv=3).outliers(X).t2,
        lambda model: bootstrap(model, X, y, n_resamples=20).upper,
        lambda model: permutation_test(model, X, y, 19, cv=3, progress=False).p_value,
    ):
        assert_close(ask(ours), ask(pls))


@both
def test_a_loaded_model_gives_the_same_answers(kind, tmp_path):
    X, y = sample(kind)
    save(model := kind(2).fit(X, y), tmp_path / "model")
    assert_same_answers(answers(load(tmp_path / "model"), X), answers(model, X), 1e-14)


@both
@pytest.mark.filterwarnings("ignore:Estimator .* does not inherit")
def test_check_estimator_finds_no_failure(kind):
    check_estimator(kind(0), on_skip=None)


def test_a_constant_y_leaves_no_component():
    X, _ = sample(OPLS)
    with pytest.warns(FewerComponentsWarning):
        model = OPLS(1).fit(X, np.ones(24))
    assert model.transform(X).shape == (24, 0) and model.n_orthogonal_ == model.r2y_ == 0
    assert not model.vip_.any() and not model.s_plot_.any()


@pytest.mark.parametrize("use", [lambda model, X, y: model.fit(X, y), cross_validate])
def test_what_opls_cannot_fit_is_refused_with_a_remedy(use):
    with pytest.raises(ValueError, match="2 responses.*use PLS"):
        use(OPLS(), *regression_data())
    with pytest.raises(ValueError, match="3 classes.*use PLSDA"):
        use(OPLSDA(), *class_data())
    with pytest.raises(ValueError, match="n_orthogonal is -1.*0 or more"):
        use(OPLS(-1), *sample(OPLS))


@pytest.fixture(scope="module")
def sacurine(data_dir):
    cells = np.loadtxt(
        data_dir / "omics/sacurine.csv", str, delimiter=",", skiprows=1, quotechar='"'
    )
    reference = json.loads((data_dir / "omics/reference.json").read_text())
    return cells[:, 3:].astype(float), cells[:, 0], reference


@both
@pytest.mark.parametrize("scale, key", [(True, "ropls_oplsda"), ("pareto", "ropls_oplsda_pareto")])
def test_opls_matches_ropls(sacurine, kind, scale, key):
    X, y, reference = sacurine
    model, theirs = kind(2, scale).fit(X, y if kind is OPLSDA else (y == "F") * 1.0), reference[key]
    for name in ("scores", "loadings", "weights"):
        for ours, expected in ((f"x_{name}_", name), (f"orthogonal_{name}_", f"ortho_{name}")):
            assert_close(same_signs(getattr(model, ours), theirs[expected]), theirs[expected])
    assert_close(model.y_loadings_, theirs["c"])
    assert_close(model.vip_, theirs["vip"])
    shares = theirs["model"]["R2X"]
    assert_close([model.r2x_predictive_, model.r2x_orthogonal_], [shares[0], sum(shares[1:3])])
    assert_close([model.r2x_, model.r2y_], [theirs["summary"][f"R2{side}(cum)"] for side in "XY"])


def test_plsda_matches_ropls(sacurine):
    X, y, reference = sacurine
    model, theirs = PLSDA(3).fit(X, y), reference["ropls_plsda"]
    # Our rotations have unit length, and ropls's have a product of 1 with their weights.
    factors = np.sum(model.x_rotations_ * theirs["weights"], axis=0)
    assert_close(model.x_scores_ / factors, theirs["scores"])
    assert_close(model.x_loadings_ * factors, theirs["loadings"])
    assert_close(same_signs(model.x_weights_, theirs["weights"]), theirs["weights"])
    assert_close(model.vip_, theirs["vip"])
    assert_close(model.x_variance_ratio_, theirs["model"]["R2X"])
    assert_close(model.y_variance_ratio_, theirs["model"]["R2Y"])


@pytest.mark.parametrize("orthogonal, plain", [(OPLS, PLS), (OPLSDA, PLSDA)])
def test_blocks_are_weighted_as_in_pls(orthogonal, plain):
    X = np.random.default_rng(0).normal(size=(40, 12))
    y, blocks = (X[:, 0] + X[:, 5] > 0).astype(int), {"a": range(2), "b": range(2, 12)}
    own, other = orthogonal(1, blocks=blocks).fit(X, y), plain(2, blocks=blocks).fit(X, y)
    np.testing.assert_allclose(own.coef_, other.coef_)
    assert own.block_importance_ == pytest.approx(other.block_importance_)
    assert not np.allclose(own.coef_, orthogonal(1).fit(X, y).coef_)
