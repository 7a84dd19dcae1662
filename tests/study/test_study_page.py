"""What the report of `pls-core fit` tells an auditor."""

import html
import re

import numpy as np
import pandas as pd
import pytest

from pls_core import PCR, PLS, SNV, cross_validate, plots
from pls_core.cli.fit_study import run_study
from pls_core.cli.main import parser
from pls_core.report import page as page_module
from pls_core.study import findings
from pls_core.study.component_curve import component_curve
from pls_core.study.study_page import study_page
from pls_core.study.verdict import verdict

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(40, 12))
Y = np.column_stack([X[:, 0] + X[:, 1], X[:, 5] - X[:, 6]]) + 0.2 * RANDOM.normal(size=(40, 2))
BOTH = "--target", "fat", "--target", "<oil>"


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(page_module, "_plot_to_png", lambda draw: b"")  # drawing is slow
    frame = pd.DataFrame(X, columns=[f"{1000 + 2 * j} nm" for j in range(12)])
    frame = frame.assign(fat=Y[:, 0], **{"<oil>": Y[:, 1]})
    frame.insert(0, "sample", [f"<s{i}>" for i in range(40)])
    frame.to_csv("t.csv", index=False)
    return frame


def study_of(*options):
    words = ["fit", "t.csv", *options]
    return run_study(parser(words).parse_args(words))[-1]


def section(page, heading):
    return html.unescape(page.split(f"<h2>{heading}</h2>")[1].split("<h2>")[0])


def test_the_saved_model_and_its_training_error_are_reported(run, tmp_path):
    options = "--model", "pls", "--components", 3, "--steps", "snv", "--report", "r.html"
    data = run("fit", "t.csv", *BOTH, *options, "--json")[0]
    rmsec = np.sqrt(((PLS(3, steps=[SNV()]).fit(X, Y).predict(X) - Y) ** 2).mean(axis=0))
    np.testing.assert_allclose(list(data["rmsec"].values()), rmsec)
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "RMSEC (no estimate of error)" in page and f">{rmsec[1]:.3f}<" in page
    assert "Components: 3." in page and "Steps: SNV()" in page and "after the steps" in page
    assert page.index("RMSECV") < page.index("The data as read") and "<oil>" not in page
    for caption in re.findall("<figcaption>(.*?)<", page):
        assert "fat" in caption or "oil" in caption


@pytest.mark.parametrize("name, model", [("pls", PLS), ("opls", PLS), ("pca", PCR)])
def test_the_error_curve_is_on_the_studys_folds_and_passes_the_saved_model(name, model):
    study = study_of("--target", "fat", "--model", name, "--components", "3")
    curve, result = component_curve(study), study.validation.result
    assert curve.saved == 3 < len(curve.errors)
    np.testing.assert_allclose(curve.errors[2], result.rmse[-1])
    larger = cross_validate(model(6), X, Y[:, 0], result.folds)
    np.testing.assert_allclose(curve.errors[5], larger.rmse[-1])


def test_samples_left_out_are_listed_with_the_reason_and_long_lists_fold(run, table, tmp_path):
    table.loc[3, "fat"] = np.nan
    table.to_csv("t.csv", index=False)
    run("fit", "t.csv", *BOTH[:2], "--model", "pls", "--drop", "<s1?>", "--report", "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    left_out = section(page, "The samples left out")
    assert 'no "fat": "<s3>"' in left_out and "<s3>" not in page
    summary, folded = re.search("<summary>(.*?)</summary>(.*?)</details>", left_out).groups()
    assert "--drop, 10 rows" in summary and "<s19>" not in summary and "<s19>" in folded
    assert "<s19>" in left_out.split('class="unfolded"')[1]  # the copy that prints


def test_a_callers_sections_come_before_the_record():
    study = study_of("--target", "fat", "--model", "pls")
    sections = [lambda page: page.section("Mine")]
    page = study_page(study, None, "", [], [], {}, sections=sections).html()
    assert page.index("The variables that") < page.index("Mine") < page.index("To repeat this")
    assert "None: every sample" in section(page, "The samples left out")


@pytest.mark.filterwarnings("ignore:these test samples")
def test_with_several_targets_each_figure_in_the_verdict_names_its_own():
    lines = verdict(study_of(*BOTH, "--model", "pls", "--test", "t.csv"))
    for line, name in zip(lines, ["fat", "<oil>"]):
        assert all(name in sentence for sentence in line.split(". "))
    assert re.search(r'\d in "fat", [\d.]+ in "<oil>"', lines[2])


def test_a_trend_and_a_coefficient_of_opposite_signs_are_told_apart():
    signal, noise = X[:, 0], X[:, 1]
    columns = {"sum": signal + 2 * noise, "background": noise + 0.2 * signal, "fat": signal}
    pd.DataFrame(columns).assign(fat=signal + 0.1 * X[:, 2]).to_csv("t.csv", index=False)
    study = study_of("--target", "fat", "--model", "pca", "--components", "2")
    rows = {row[0]: row[1:3] for row in zip(*findings.leading_variables(study, 2).values())}
    assert rows["background"] == ("rises with fat", "lowers the predicted fat")


def test_a_coefficient_names_the_target_that_it_is_for():
    study = study_of(*BOTH, "--model", "pca", "--components", "12")
    shown = findings.leading_variables(study, 4)
    effects = dict(zip(shown["variable"], shown["with the others held fixed"]))
    assert effects["1000 nm"] == "raises the predicted fat"
    assert effects["1012 nm"] == "lowers the predicted <oil>"


def test_one_targets_coefficients_are_drawn_alone():
    from matplotlib.figure import Figure

    model = PLS(2).fit(X, Y)
    ax = plots.coefficients(model, response=1, ax=Figure().subplots())
    np.testing.assert_array_equal(ax.lines[0].get_ydata(), model.coef_[1])
    assert len(ax.lines) == 2  # with the line at zero
