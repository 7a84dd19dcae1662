"""Products with only the selected variables, and with float32 tables too large to copy."""

import numpy as np
import pytest

from pls_core import PLS, cross_validate
from pls_core.linalg import rows
from tests.support import assert_close, forced, regression_data


@pytest.mark.parametrize("route", ["rows", "gram", "implicit gram"])
@pytest.mark.parametrize("q", [1, 3])
def test_folds_that_select_few_variables_equal_fits_to_just_those(route, q, monkeypatch):
    (X, y), folds = regression_data(24, 400, q), np.arange(24) % 4
    X += 1e4
    expected, coefficients = np.empty(y.shape), np.zeros((q, 400))
    for test in folds == np.arange(4)[:, None]:
        top = np.argsort(PLS(3).fit(X[~test], y[~test]).vip_)[-30:]
        fitted = PLS(4).fit(X[~test][:, top], y[~test])
        expected[test] = fitted.predict(X[test][:, top])
    coefficients[:, top] = fitted.coef_

    made, narrow = [], rows.SelectedRows
    monkeypatch.setattr(rows, "SelectedRows", lambda *given: made.append(1) or narrow(*given))
    with forced(route):
        assert_close(cross_validate(PLS(4, keep=30), X, y, folds).predictions[-1], expected)
        assert_close(PLS(4, keep=30).fit(X[~test], y[~test]).coef_, coefficients)
    assert len(made) == 2


@pytest.mark.parametrize("route", ["rows", "gram", "implicit gram"])
@pytest.mark.parametrize("offset", [0, 100, 1e5])
@pytest.mark.parametrize("shape", [(40, 90), (200, 20)])
def test_a_large_float32_table_gives_the_model_of_its_float64_copy(shape, offset, route):
    X, y = regression_data(*shape)
    X = (X + offset).astype(np.float32)
    expected = PLS(5).fit(X.astype(float), y).coef_
    with forced(route, tiny_blocks=True):
        assert_close(PLS(5).fit(X, y).coef_, expected, 1e-9)
