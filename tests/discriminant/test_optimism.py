import numpy as np
import pytest
from sklearn.base import clone

from pls_core import LDA, PCADA, PLSDA, QDA, cross_validate
from tests.reference import optimism
from tests.support import assert_close, class_data, forced, routes_for, uncalibrated


def replicated(p, classes, most=3):
    """24 samples in classes of unequal size, measured up to `most` times each."""
    random = np.random.default_rng(p)
    X, y = class_data(24, p, classes + 1, gap=0.6)
    units = np.arange(24).repeat(random.integers(1, most + 1, 24))
    return X[units] + 0.5 * random.normal(size=(len(units), p)), y[units] % classes, units


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("target", ["diagonal", "identity"])
@pytest.mark.parametrize("p, most", [(6, 1), (80, 1), (30, 3), (80, 3)])
def test_lda_equals_its_formula(p, most, target, classes):
    X, y, units = replicated(p, classes, most)
    expected = optimism.lda(X, y, 1.1 * X, target, units if most > 1 else None)
    model = LDA(target=target).fit(X, y, groups=units)
    assert_close(np.diff(model.predict_log_proba(1.1 * X)), np.diff(expected))


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("most", [1, 3])
@pytest.mark.parametrize("model", [PLSDA(1), PLSDA(5), PLSDA(4, coding="baek"), PCADA(5)], ids=repr)
def test_the_rule_on_scores_equals_its_formula(model, most, classes):
    X, y, units = replicated(80, classes, most)
    fitted = clone(model).fit(X, y, groups=units)
    expected = optimism.on_scores(X, y, 1.1 * X, fitted.x_rotations_, units)
    # The library adds 1e-7 to the diagonal of B'B.
    assert_close(np.diff(uncalibrated(fitted, 1.1 * X)), np.diff(expected), 1e-6)


@pytest.mark.parametrize("p", [6, 19, 30, 80])
@pytest.mark.parametrize("model", [PLSDA(4), PLSDA(3, keep=5), PCADA(4), LDA(), QDA()], ids=repr)
def test_held_out_replicates_equal_refitting(model, p):
    X, y, units = replicated(p, 3)
    folds, weights = units % 5, 1 + np.arange(len(X)) % 3
    for route in routes_for(model):
        with forced(route):
            held = cross_validate(model, X, y, folds, units, sample_weight=weights).scores[-1]
        for train in folds != np.array([[0], [4]]):  # 19 units, and 20
            fitted = clone(model).fit(X[train], y[train], weights[train], units[train])
            assert_close(np.diff(held[~train]), np.diff(uncalibrated(fitted, X[~train])))


@pytest.mark.parametrize("model", [PLSDA(3), LDA()], ids=repr)
def test_groups_that_span_classes_are_not_replicates(model):
    X, y = class_data(30, 60)
    plain, batched = (clone(model).fit(X, y, groups=g) for g in (None, np.arange(30) // 10))
    assert_close(uncalibrated(batched, X), uncalibrated(plain, X))


@pytest.mark.parametrize("kind", [LDA, QDA, PLSDA, PCADA])
def test_priors_may_be_given_by_name(kind):
    X, y = class_data()
    y = np.array(["b", "c", "a"])[y]
    named, ordered = (kind(priors=priors) for priors in ({"c": 1, "a": 5, "b": 2}, [5, 2, 1]))
    assert_close(named.fit(X, y).predict_proba(X), ordered.fit(X, y).predict_proba(X))
    assert_close(*(cross_validate(model, X, y, 3).scores for model in (named, ordered)))


def test_priors_are_given_once():
    X, y = class_data(31)
    models = PLSDA(2, priors="equal"), PLSDA(2, LDA(priors="equal"))
    assert_close(*(model.fit(X, y).predict_proba(X) for model in models))
    with pytest.raises(ValueError, match="None when the classifier has its own"):
        PLSDA(2, LDA(priors="equal"), priors=[1, 2, 3]).fit(X, y)
