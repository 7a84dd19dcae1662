import numpy as np
import pytest

from pls_core import PLS
from tests.reference import reductions
from tests.support import assert_close, regression_data


@pytest.mark.parametrize("q", [1, 3])
def test_vip_equals_its_formula(q):
    X, Y = regression_data(30, 12, q)
    fit, model = reductions.fit("nipals", X, Y, 4, True), PLS(4).fit(X, Y)
    scores = reductions.unit_columns(fit.scores(X))
    explained = ((scores.T @ reductions.standardised(fit.Y, True)[0]) ** 2).sum(axis=1)
    assert_close(model.vip_, np.sqrt(12 * fit.weights**2 @ explained / explained.sum()))
    assert np.mean(model.vip_**2) == pytest.approx(1)


def test_selectivity_ratio_equals_the_target_projection():
    X, y = regression_data(30, 12, 1)
    model, Z = PLS(3).fit(X, y), reductions.standardised(X, True)[0]
    t = model.predict(X) - y.mean()
    explained = np.outer(t, t @ Z / (t @ t))
    assert_close(model.selectivity_ratio_, explained.var(axis=0) / (Z - explained).var(axis=0))


def test_keep_refits_on_the_variables_of_highest_vip():
    X, y = regression_data(30, 40, 1)
    top, model = np.sort(np.argsort(PLS(3).fit(X, y).vip_)[-7:]), PLS(2, keep=7).fit(X, y)
    assert list(np.flatnonzero(model.support_)) == list(np.flatnonzero(model.coef_)) == list(top)
    assert_close(model.predict(X), PLS(2).fit(X[:, top], y).predict(X[:, top]))
