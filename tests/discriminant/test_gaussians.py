import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pls_core import LDA, QDA
from tests.reference.gaussians import log_posteriors
from tests.support import assert_close, class_data, forced, seeds

targets = st.sampled_from(["diagonal", "identity"])


@st.composite
def labelled(draw):
    classes, seed = draw(st.integers(2, 4)), draw(seeds)
    n, p = draw(st.integers(4 * classes, 40)), draw(st.integers(1, 60))
    X, y = class_data(n + 5, p, classes, seed)
    if draw(st.booleans()) and p > 2:
        X[:, -1] = X[:, 0] - X[:, 1]
    X = (X + 10) * 10.0 ** np.random.default_rng(seed).uniform(-1, 1, p) ** draw(st.integers(0, 1))
    keep = np.argsort(np.arange(n + 5) + (n + 5) * _rank_in_class(y))
    return X[keep[:n]], y[keep[:n]], X[keep[n:]] * 1.01


def _rank_in_class(y):
    return np.array([np.sum(y[:row] == y[row]) for row in range(len(y))])


@given(labelled(), st.sampled_from(["oas", 0.01, 0.5, 1]), targets, st.booleans())
def test_lda_equals_the_gaussian_densities(data, shrinkage, target, tiny_blocks):
    X, y, new = data
    with forced(tiny_blocks=tiny_blocks):
        model = LDA(shrinkage, target).fit(X, y)
        assert_close(
            1 + -model.predict_log_proba(new), 1 - log_posteriors(X, y, new, 1, shrinkage, target)
        )


@given(
    labelled(),
    st.sampled_from(["auto", 0, 0.3, 1]),
    st.sampled_from(["oas", 0.01, 1]),
    targets,
    st.booleans(),
)
def test_qda_equals_the_gaussian_densities(data, pooling, shrinkage, target, tiny_blocks):
    X, y, new = data
    with forced(tiny_blocks=tiny_blocks):
        model = QDA(pooling, shrinkage, target).fit(X, y)
        assert_close(
            1 - model.predict_log_proba(new),
            1 - log_posteriors(X, y, new, pooling, shrinkage, target),
        )


@pytest.mark.parametrize("p", [3, 14, 50])
@pytest.mark.parametrize("model, pooling", [(LDA(0), 1), (QDA(0, 0), 0), (QDA(0.5, 0), 0.5)])
def test_unshrunk_models_use_the_inverse_or_the_quasi_inverse(model, pooling, p):
    X, y = class_data(35, p)
    assert_close(
        model.fit(X[5:], y[5:]).predict_log_proba(X[:5]),
        log_posteriors(X[5:], y[5:], X[:5], pooling, 0),
    )


@pytest.mark.parametrize("kind, pooling", [(LDA, 1), (QDA, "auto")])
@pytest.mark.parametrize("priors, shares", [("equal", [1, 1, 1]), ([0.7, 0.2, 0.1], [7, 2, 1])])
def test_priors_weigh_the_densities(kind, pooling, priors, shares):
    X, y = class_data(31)
    model = kind(shrinkage="oas", priors=priors).fit(X, y)
    assert_close(
        model.predict_proba(X), np.exp(log_posteriors(X, y, X, pooling, "oas", priors=shares))
    )
    assert_close(model.priors_, np.divide(shares, sum(shares)))
    assert_close(model.means_[1], X[y == 1].mean(axis=0))
    assert len(model.summary().splitlines()) == 5


def test_many_classes_equal_the_gaussian_densities():
    X, y = class_data(240, 5, classes=60)
    assert_close(LDA("oas").fit(X, y).predict_log_proba(X), log_posteriors(X, y, X, 1, "oas"))


@pytest.mark.parametrize("classes", [2, 3])
def test_lda_coefficients_give_its_decisions(classes):
    X, y = class_data(classes=classes)
    model = LDA().fit(X + 5, y)
    linear = (X + 5) @ model.coef_.T + model.intercept_
    decisions = model.decision_function(X + 5).reshape(linear.shape)
    if classes > 2:
        linear, decisions = np.diff(linear), np.diff(decisions)
    assert_close(linear, decisions)


@pytest.mark.parametrize("priors", ["flat", [0.5, 0.5], [1, 0, -1]])
def test_bad_priors_are_refused(priors):
    with pytest.raises(ValueError, match="priors is"):
        LDA(priors=priors).fit(*class_data())
