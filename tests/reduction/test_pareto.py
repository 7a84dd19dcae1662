import numpy as np
import pytest

from pls_core import PLS, cross_validate
from tests.reference import reductions
from tests.support import (
    ALGORITHMS,
    FOLD_ROUTES,
    assert_close,
    forced,
    regression_data,
    regressor,
    routes_of,
)


def textbook(algorithm, X, Y, new):
    roots, sd = np.sqrt(X.std(axis=0, ddof=1)), Y.std(axis=0, ddof=1)
    return reductions.fit(algorithm, X / roots, Y / sd, 3, False).predict(new / roots) * sd


def in_many_units(p):
    X, Y = regression_data(30, p, 3)
    return X * np.logspace(-1, 2, p), Y * [1, 30, 0.1]


@pytest.mark.parametrize("algorithm, route", routes_of(ALGORITHMS, FOLD_ROUTES))
@pytest.mark.parametrize("p", [6, 50])
def test_pareto_divides_x_by_the_root_of_its_sd_and_y_by_its_sd(algorithm, route, p):
    (X, Y), folds = in_many_units(p), np.arange(30) % 3
    model = regressor(algorithm, 3, "pareto")
    with forced(route):
        assert_close(model.fit(X, Y).predict(X), textbook(algorithm, X, Y, X), 1e-10)
        held = cross_validate(model, X, Y, cv=folds).predictions[-1, folds == 0]
    assert_close(held, textbook(algorithm, X[folds > 0], Y[folds > 0], X[folds == 0]), 1e-10)
    assert_close(model.x_scale_, np.sqrt(X.std(axis=0, ddof=1)))


def test_streams_and_missing_cells_are_scaled_alike():
    X, Y = in_many_units(6)
    assert_close(PLS(3, scale="pareto").partial_fit(X, Y).predict(X), textbook("nipals", X, Y, X))
    X[3, 4] = np.nan
    model = PLS(3, scale="pareto", missing="skip").fit(X, Y)
    assert_close(model.x_scale_, np.sqrt(np.nanstd(X, axis=0, ddof=1)))
