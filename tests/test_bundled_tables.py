"""Against R's pls and MASS, on the tables that come with scikit-learn.

`reference/bundled_tables.R` wrote the expected values, so these tests need no R.
"""

import json
from functools import cache, partial
from pathlib import Path

import numpy as np
import pytest
from sklearn import datasets

from pls_core import LDA, MSC, PCA, PCR, PLS, QDA, cross_validate, jackknife
from tests.support import assert_close, same_signs

R = json.loads((Path(__file__).parent / "reference" / "bundled_tables.json").read_text())
COMPONENTS = {"diabetes": 4, "linnerud": 2}  # one response, and three
LABELLED = ["iris", "wine", "breast_cancer"]
REGRESSORS = {"kernelpls": PLS, "simpls": partial(PLS, algorithm="simpls"), "svdpc": PCR}
CLASSIFIERS = {"lda": partial(LDA, 0), "qda": partial(QDA, 0, 0)}


@cache
def table(name):
    options = {"scaled": False} if name == "diabetes" else {}
    return getattr(datasets, f"load_{name}")(return_X_y=True, **options)


@pytest.mark.parametrize("scaling", ["unscaled", "scaled"])
@pytest.mark.parametrize("method", REGRESSORS)
@pytest.mark.parametrize("name", COMPONENTS)
def test_regressions_and_their_leave_one_out_errors_equal_r(name, method, scaling):
    (X, Y), expected = table(name), R[f"{name} {method} {scaling}"]
    model = REGRESSORS[method](COMPONENTS[name], scale=scaling == "scaled")
    assert_close(cross_validate(model, X, Y, cv="loo").rmse, expected["loo_rmsep"])
    model.fit(X, Y)
    assert_close(model.coef_, expected["coef"])
    assert_close(model.predict(X[:1]).ravel(), expected["first_fitted"])
    assert_close(100 * model.x_variance_ratio_, expected["x_variance_percent"])


@pytest.mark.parametrize("name", COMPONENTS)
def test_jackknife_spreads_equal_r(name):
    X, Y = table(name)
    model = PLS(COMPONENTS[name], scale=False).fit(X, Y)
    assert_close(jackknife(model, X, Y, cv="loo").sd, R[f"{name} jackknife"]["sd"])


@pytest.mark.parametrize("scaling", ["unscaled", "scaled"])
def test_principal_components_equal_prcomp(scaling):
    X, expected = table("wine")[0], R[f"wine prcomp {scaling}"]
    model, scores = PCA(scale=scaling == "scaled").fit(X), np.array(expected["first_scores"])
    # As ratios, so that the faintest component must be as exact as the strongest.
    assert_close(np.sqrt(model.explained_variance_) / expected["sdev"], np.ones(X.shape[1]))
    assert_close(same_signs(model.transform(X[:2])[:, :3], scores), scores)


def test_scatter_correction_of_a_new_row_equals_r():
    X = table("wine")[0]
    assert_close(MSC().fit(X[:-1]).transform(X[-1:])[0], R["wine msc"]["last_row"])


def assert_same_verdicts(posteriors, y, expected):
    assert_close(posteriors[expected["rows"]], expected["posterior"])
    assert [np.sum(posteriors.argmax(axis=1) != y)] == expected["wrong"]


@pytest.mark.parametrize("method", CLASSIFIERS)
@pytest.mark.parametrize("name", LABELLED)
def test_posteriors_equal_mass(name, method):
    X, y = table(name)
    assert_same_verdicts(CLASSIFIERS[method]().fit(X, y).predict_proba(X), y, R[f"{name} {method}"])


@pytest.mark.parametrize("method", CLASSIFIERS)
@pytest.mark.parametrize("name", LABELLED)
def test_leave_one_out_posteriors_equal_mass(name, method):
    X, y = table(name)
    result = cross_validate(CLASSIFIERS[method](priors="equal"), X, y, cv="loo")
    assert_same_verdicts(result.probabilities(), y, R[f"{name} {method} loo"])


@pytest.mark.parametrize("name", LABELLED)
def test_discriminant_directions_equal_mass(name):
    X, y = table(name)
    scaling, svd, scores = (
        np.array(R[f"{name} directions"][key]) for key in ("scaling", "svd", "first_scores")
    )
    model = LDA(0).fit(X, y)
    assert_close(same_signs(model.scalings_, scaling), scaling)
    assert_close(model.explained_variance_ratio_, svd**2 / np.sum(svd**2))
    assert_close(same_signs(model.transform(X[:2]), scores), scores)
