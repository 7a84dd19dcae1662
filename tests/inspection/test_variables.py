import numpy as np
import pandas as pd
import pytest

from pls_core import PCA, PCR, PLS, PLSDA, Crop, Search, SparsePLS
from pls_core.inspection.variables import variables
from tests.support import assert_close, class_data, regression_data

X, y = regression_data(q=1)
FRAME = pd.DataFrame(X, columns=list("abcdefgh"))


def test_each_row_holds_its_own_variables_figures_in_falling_order():
    model = PLS(3).fit(FRAME, y)
    table = pd.DataFrame(variables(model).columns).set_index("name")
    assert table["vip"].is_monotonic_decreasing
    expected = np.column_stack([model.vip_, model.coef_[0], model.selectivity_ratio_])
    assert_close(table.loc[FRAME.columns].iloc[:, :3].to_numpy(), expected)


def test_coefficients_are_ranked_whatever_the_units():
    first, second = (variables(PCR(3).fit(X * u, y), "coefficient") for u in (1, np.ones(8) * 9))
    assert_close(first.importance, second.importance)
    model = PLS(3).fit(X * 10.0 ** np.arange(8), y)
    expected = PLS(3).fit(X, y).coef_[0] * X.std(axis=0, ddof=1)
    table = variables(model, "coefficient")
    assert_close(table.importance, expected[np.argsort(-np.abs(expected))])


@pytest.mark.parametrize("classes, coding", [(2, "one-hot"), (4, "one-hot"), (4, "baek")])
def test_with_all_components_the_direction_is_the_class_of_highest_mean(classes, coding):
    rows, labels = class_data(90, p=8, classes=classes)
    rows, labels = rows[(used := (labels > 0) | (np.arange(90) < 40))], labels[used]
    table = variables(PLSDA(8, coding=coding).fit(rows, labels))
    highest = pd.DataFrame(rows).groupby(labels).mean().idxmax().to_numpy()[table.order]
    assert table.columns["direction"].tolist() == [f"higher in {label}" for label in highest]


def test_a_variable_that_only_corrects_another_still_rises_with_y():
    signal, noise = np.random.default_rng(0).normal(size=(2, 200))
    rows = np.column_stack([2 * signal + noise, signal + noise, -signal + np.cos(np.arange(200))])
    model = PLS(3).fit(rows, pd.Series(signal))
    table = variables(model)
    said = table.columns["direction"][table.order.argsort()].tolist()
    assert model.coef_[0, 1] < 0 and said == ["rises with y", "rises with y", "falls with y"]


def test_names_follow_the_steps_and_kept_variables_come_first():
    table = variables(SparsePLS(1, keep=2, steps=[Crop((3, 7))]).fit(X, X[:, 5]))
    assert table.columns["name"][0] == "x5"
    assert table.columns["kept"].tolist() == [True, True, False, False, False]


def test_a_search_gives_the_table_of_its_linear_model():
    search = Search(PLS(2), {"scale": [True, False]}).fit(FRAME, y)
    assert repr(variables(search)) == repr(variables(search.linear_model_))


def test_a_long_table_prints_its_head():
    rows = np.random.default_rng(0).normal(size=(20, 50))
    table = variables(PLS(2).fit(rows, rows[:, :2]))
    assert repr(table).endswith("and 30 more") and len(table.summary().splitlines()) == 51


def test_a_missing_figure_is_refused_with_the_remedy():
    with pytest.raises(TypeError, match="x_loadings_"):
        variables(PCA(2).fit(X))
    with pytest.raises(ValueError, match='by="coefficient"'):
        variables(PCR(2).fit(X, y))
