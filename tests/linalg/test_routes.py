"""The route that each kind of job takes. All give one answer, so only the time would tell."""

import pytest
from sklearn.base import clone

from pls_core import PCA, PCR, PLS, cross_validate
from pls_core.linalg import costs
from tests.support import regression_data

UNASKED = None  # so small that the costs are not worth counting

FITS = [
    ((40, 8, 2), PLS(2), UNASKED),
    ((60, 401, 1), PLS(15), UNASKED),
    ((100, 5000, 1), PLS(2), "rows"),
    ((100, 5000, 1), PLS(15), "gram"),
    ((100, 5000, 20), PLS(15), "gram"),
    ((400, 2576, 40), PLS(15), "rows"),
    ((500, 500, 1), PLS(15), "rows"),
    ((1000, 300, 1), PLS(15), "rows"),
    ((20000, 50, 1), PLS(2), "rows"),
    ((20000, 50, 1), PLS(15), "scatter"),
    ((5000, 100, 10), PLS(15), "scatter"),
    ((40, 8, 2), PCA(5), "scatter"),
    ((60, 401, 1), PCA(5), "gram"),
    ((100, 5000, 1), PCR(5), "gram"),
    ((500, 500, 1), PCA(5), UNASKED),
    ((1000, 300, 1), PCA(5), "scatter"),
    ((20000, 50, 1), PCR(5), "scatter"),
]
VALIDATIONS = [
    ((40, 8, 2), PLS(2), "loo", "rows"),
    ((60, 401, 1), PLS(15), "loo", "implicit gram"),
    ((60, 401, 1), PLS(15, scale=False), "loo", "gram"),
    ((100, 5000, 1), PLS(15), 5, "gram"),
    ((100, 5000, 1), PLS(15, scale=False), 5, "gram"),
    ((100, 5000, 20), PLS(2), 5, "rows"),
    ((100, 5000, 20), PLS(15), "loo", "gram"),
    ((400, 2576, 40), PLS(15), 5, "rows"),
    ((400, 2576, 40), PLS(15, scale=False), 5, "gram"),
    ((300, 20, 1), PLS(15), 5, "downdated"),
    ((300, 20, 1), PLS(15), "loo", "downdated"),
    ((1000, 300, 1), PLS(15), 5, "downdated"),
    ((1000, 300, 1), PLS(2), "loo", "downdated"),
    ((20000, 50, 1), PLS(2), 5, "scatter"),
    ((5000, 100, 10), PLS(2), 5, "scatter"),
    ((5000, 100, 10), PLS(15), 5, "scatter"),
    ((60, 401, 1), PCR(5), "loo", "gram"),
    ((300, 20, 1), PCR(5), "loo", "downdated"),
    ((500, 500, 1), PCR(5), 5, "downdated"),
    ((500, 500, 1), PCR(5, scale=False), 5, "gram"),
    ((1000, 300, 1), PCR(5), 5, "downdated"),
    ((20000, 50, 1), PCR(5), 5, "scatter"),
]


@pytest.fixture
def chosen(monkeypatch):
    routes, cheapest = [], costs.cheapest_route
    monkeypatch.setattr(
        costs, "cheapest_route", lambda job: routes.append(cheapest(job)) or routes[-1]
    )
    return routes


@pytest.mark.parametrize("shape, model, route", FITS, ids=str)
def test_the_route_of_a_fit(shape, model, route, chosen):
    clone(model).fit(*regression_data(*shape))
    assert set(chosen) == (set() if route is UNASKED else {route})


@pytest.mark.parametrize("shape, model, cv, route", VALIDATIONS, ids=str)
def test_all_the_folds_take_one_route(shape, model, cv, route, chosen):
    cross_validate(model, *regression_data(*shape), cv=cv)
    assert chosen == [route]
