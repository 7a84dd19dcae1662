"""Tiny, discrete and degenerate tables, where ranks collapse and ties abound."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pls_core import LDA, PCA, PCADA, PCR, PLS, PLSDA, QDA, cross_validate
from tests.reference import reductions
from tests.reference.refits import refit
from tests.support import FOLD_ROUTES, assert_close, forced, may_stop_early, routes_for, seeds

# These tables repeat rows on purpose.
pytestmark = pytest.mark.filterwarnings("ignore:row .* has copies")


def taking(route, models):
    return st.sampled_from([model for model in models if route in routes_for(model)])


@st.composite
def tables(draw):
    n, p = draw(st.integers(3, 14)), draw(st.integers(1, 25))
    random = np.random.default_rng(draw(seeds))
    X = random.normal(size=(n, p)) * (random.random((n, p)) < draw(st.sampled_from([0, 0.1, 0.5])))
    if draw(st.booleans()):
        X = np.sign(X)
    if draw(st.booleans()):
        X = X[random.integers(n, size=n)]
    return X + draw(st.sampled_from([0, 0.1, 1e6])), random


@pytest.mark.parametrize("route", FOLD_ROUTES)
@given(tables(), st.data())
def test_regression_equals_refitting(route, table, choice):
    model = choice.draw(taking(route, [PLS(1), PLS(30), PLS(30, scale=False), PCR(30), PLS()]))
    X, random = table
    y = random.normal(size=len(X))
    with forced(route), may_stop_early():
        held = cross_validate(model, X, y, cv="loo").predictions[-1]
    assert_close(held, refit(model, X, y, np.arange(len(X))), 1e-7)


@pytest.mark.parametrize("route", FOLD_ROUTES[:-1])
@given(tables(), st.data())
def test_all_components_give_least_squares(route, table, choice):
    model = choice.draw(taking(route, [PLS(30), PLS(30, "simpls"), PCR(30)]))
    X, random = table
    Y = random.normal(size=(len(X), 2))
    with forced(route), may_stop_early():
        assert_close(model.fit(X, Y).predict(X), reductions.least_squares(X - X[0], Y))
        assert PCA().fit(X).n_components_ == np.linalg.matrix_rank(X - X[0])


CLASSIFIERS = [
    LDA(),
    LDA(0),
    QDA(),
    QDA(0, 0),
    PLSDA(),
    PLSDA(2, QDA()),
    PLSDA(keep=2),
    PCADA(),
    PCADA(30, LDA(0)),
]


@pytest.mark.parametrize("route", FOLD_ROUTES)
@given(tables(), st.data())
def test_classifiers_give_probabilities_that_agree_with_their_labels(route, table, choice):
    model = choice.draw(taking(route, CLASSIFIERS))
    X, random = table
    y = random.permutation(len(X)) % random.integers(2, 6)
    with forced(route), may_stop_early():
        probabilities = model.fit(X, y).predict_proba(X)
        result = cross_validate(model, X, y, cv="loo")
    assert_close(probabilities.sum(axis=1), np.ones(len(X)))
    assert_close(probabilities[np.arange(len(X)), model.predict(X)], probabilities.max(axis=1))
    assert not np.isnan(result.scores).any()
    if np.bincount(y).min() >= 2 and len(np.unique(X, axis=0)) == len(X):  # folds can hold pairs
        assert 0 <= result.auc[-1] <= 1
    assert (result.predictions != y)[:, np.bincount(y)[y] == 1].all()
