import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot

from pls_core import PLS, PLSDA, cross_validate, diagnose, jackknife, permutation_test, plots
from tests.support import assert_close, class_data, regression_data

X, y = regression_data(q=1)
X = pd.DataFrame(X, columns=[f"{900 + 2 * j} nm" for j in range(8)])
AWKWARD = np.array([r"$\nonsense{$", "_hidden", "a & b"])


@pytest.fixture(scope="module")
def model():
    return PLS(3).fit(X, y)


def test_error_curve_and_predictions_show_the_held_out_values():
    result, ax = cross_validate(PLS(4), X, y), pyplot.subplots()[1]
    assert plots.error_curve(result, ax=ax) is ax
    assert_close(ax.lines[0].get_ydata(), result.error)
    assert list(ax.lines[1].get_xdata()) == [result.best()]
    assert_close(
        plots.predicted(result, 2).collections[0].get_offsets(),
        np.column_stack([y, result.predictions[1]]),
    )


def test_variables_stand_on_the_users_own_axis(model):
    intervals = jackknife(model, X, y)
    for ax, values in (
        (plots.vip(model), model.vip_),
        (plots.loadings(model, [2]), model.x_loadings_[:, 1]),
        (plots.coefficients(model, intervals), model.coef_[0]),
    ):
        assert_close(ax.lines[0].get_xydata(), np.column_stack([900 + 2 * np.arange(8), values]))
        assert ax.get_xlabel() == "nm"
    assert_close(ax.collections[0].get_paths()[0].vertices[:, 1].max(), intervals.upper.max())
    assert_close(plots.vip(model, axis=np.arange(8)[::-1]).lines[0].get_xdata(), np.arange(8)[::-1])


def test_outliers_and_permutations_show_their_limits(model):
    found = diagnose(model, X, y).training
    ax = plots.outliers(found)
    assert (ax.lines[0].get_xdata()[0], ax.lines[1].get_ydata()[0]) == (
        found.t2_limit,
        found.q_limit,
    )
    assert sorted(int(text.get_text()) for text in ax.texts) == list(np.flatnonzero(found.flagged))
    for test in (permutation_test(model, X, y, 50), permutation_test(PLSDA(2), *class_data(), 50)):
        ax = plots.permutations(test)
        assert sum(bar.get_height() for bar in ax.patches) == 50
        assert ax.lines[0].get_xdata()[0] == test.observed


def test_an_ellipse_holds_its_share_of_the_class():
    rows, labels = class_data(3000, classes=2)
    ax = plots.scores(PLSDA(2).fit(rows, labels), rows, labels)
    inside = ax.lines[0].get_path().contains_points(ax.collections[0].get_offsets())
    assert inside.mean() == pytest.approx(0.95, abs=0.015)


def test_names_stay_text():
    rows, labels = class_data(p=3)
    frame, labels = pd.DataFrame(rows, columns=AWKWARD), AWKWARD[labels]
    fitted, result = PLSDA(2).fit(frame, labels), cross_validate(PLSDA(2), frame, labels)
    scores, confusion = plots.scores(fitted, frame, labels), plots.confusion(result)
    for ax in (scores, confusion, plots.vip(fitted)):
        ax.figure.canvas.draw()
    assert len(scores.get_legend().get_texts()) == 3
    assert (confusion.images[0].get_array() == result.confusion()).all()


def test_confusion_is_per_repeat_and_plots_say_which_model_they_show():
    ax = plots.confusion(cross_validate(PLSDA(2), *class_data(30), cv=3, repeats=4))
    assert ax.images[0].get_array().sum() == pytest.approx(30)
    assert ax.get_title() == "2 components, mean per repeat"
    result = cross_validate(PLS(4), X, y)
    assert plots.predicted(result).get_title().startswith("4 components\n")
    assert plots.predicted(result, 1).get_title().startswith("1 component\n")
    assert "chosen in each fold" in plots.predicted(cross_validate(PLS(), X, y, 3)).get_title()


def test_rates_are_drawn_as_given_from_zero():
    rates = dict(zip(AWKWARD, [[0.9, 0.8], [0.7, 0.6], [0.5, 0.4]]))
    for ax in (plots.error_rates([1, 2], rates), plots.trade_off([0.01, 0.1], rates, 0.05)):
        ax.figure.canvas.draw()
        assert [list(line.get_ydata()) for line in ax.lines[:3]] == list(rates.values())
        assert ax.get_ylim()[0] <= 0
    assert ax.lines[3].get_xdata()[0] == 0.05 and len(ax.get_legend().get_texts()) == 4
    with pytest.raises(ValueError, match="each of the 3 settings"):
        plots.error_rates([1, 2, 3], rates)
