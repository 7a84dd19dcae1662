import argparse
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest

from pls_core import OPLSDA, PLS, PLSDA, cross_validate, plots
from pls_core.cli import fit, two_classes
from pls_core.cli.fit_study import run_study
from pls_core.cli.main import main
from pls_core.study import analysis, discrimination
from pls_core.study.findings import json_summary
from pls_core.study.model_section import _add_s_plot

RNG = np.random.default_rng(0)
Y = np.repeat(["case", "well"], [16, 24])
X = (RNG.normal(size=(40, 8)) + (Y == "case")[:, None] * [1, 1, 0, 0, 0, 0, 0, 0]) * range(1, 9)


@pytest.fixture
def analyse(tmp_path):
    rows = [f"s{i},{Y[i]},p{i // 2}," + ",".join(map(str, X[i])) for i in range(40)]
    (tmp_path / "t.csv").write_text("\n".join(["id,state,patient,a,b,c,d,e,f,g,h", *rows]))

    def run(*options, permutations=None):
        parser = argparse.ArgumentParser()
        fit.add_arguments(parser)
        arguments = parser.parse_args([str(tmp_path / "t.csv"), "--target", "state", *options])
        study = next(part for part in run_study(arguments) if hasattr(part, "validation"))
        options = argparse.Namespace(permutations=permutations)
        return study, two_classes.prepare(options, study, discrimination.discrimination(study))

    return run


def figures_of(study):
    return json_summary(study, discrimination.discrimination(study))["targets"]["state"]["model"]


def test_the_figures_are_those_of_the_library_for_the_last_class(analyse):
    study, extras = analyse("--model", "pls", "--components", "2", "--groups", "none")
    figures = figures_of(study)
    result = cross_validate(PLSDA(2, priors="equal"), X, Y, study.validation.n_folds)
    assert figures["balanced_error"] == pytest.approx(result.balanced_error[-1])
    assert figures["auc"] == pytest.approx(result.auc[-1])
    assert figures["auc_interval"] == pytest.approx(result.auc_interval())
    assert figures["q2"] == pytest.approx(result.q2[-1])
    assert figures["r2y"] == pytest.approx(OPLSDA(1).fit(X, Y).r2y_)
    assert "no estimate" in extras.blocks[0]
    for order in [("case", "well"), ("well", "case")]:
        turned = replace(study, samples=replace(study.samples, named_classes=order))
        figures = figures_of(turned)
        right = [np.mean(result.predictions[-1][Y == name] == name) for name in order]
        assert [figures["specificity"], figures["sensitivity"]] == pytest.approx(right)


def test_an_average_of_models_says_that_q2_is_that_of_plain_pls(analyse):
    study, extras = analyse()
    figures = figures_of(study)
    assert figures["q2_and_r2y_from"] == "plain_pls" and "plain PLS-DA" in extras.blocks[0]
    samples, folds = study.samples, study.validation.result.folds
    regression = cross_validate(PLS(), samples.X, (Y == "well").astype(float), folds)
    assert figures["q2"] == pytest.approx(regression.q2[-1])


@pytest.mark.usefixtures("analyse")
def test_the_report_and_the_text_share_their_slow_figures(tmp_path, monkeypatch):
    pytest.importorskip("matplotlib")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("pls_core.report.Page.plot", Mock())
    monkeypatch.setattr(discrimination, "cross_validate", Mock(wraps=cross_validate))
    monkeypatch.setattr(analysis, "compare", Mock(wraps=analysis.compare))
    assert main(["fit", "t.csv", "--target", "state", "--report", "r.html"]) == 0
    assert (discrimination.cross_validate.call_count, analysis.compare.call_count) == (1, 1)


def test_permutations_keep_groups_whole(analyse):
    _, extras = analyse("--model", "pls", "--groups", "patient", permutations=9)
    test = extras.data["permutation_test"]
    assert (test["shuffled"], len(test["permuted"])) == ("whole groups", 9)
    assert "cannot give a p under 0.1" in extras.blocks[-1]


@pytest.mark.parametrize("order", [("case", "well"), ("well", "case")])
def test_the_s_plot_is_no_line_and_both_plots_follow_the_positive_class(analyse, order):
    figure = pytest.importorskip("matplotlib.figure").Figure()
    ax, roc_ax = figure.subplots(2)
    study, _ = analyse("--model", "opls")
    study = replace(study, samples=replace(study.samples, named_classes=order))
    page = argparse.Namespace(subsection=str, plot=lambda draw, caption: draw(ax))
    _add_s_plot(page, study, 1)
    covariance, correlation = np.asarray(ax.collections[0].get_offsets()).T
    slopes = covariance / correlation
    assert slopes.max() > 2 * slopes.min()
    assert (correlation[1] > 0) == (order[-1] == "case")
    plots.roc(study.validation.result, ax=roc_ax, positive=order[-1])
    assert roc_ax.lines[0].get_label().startswith(f"{order[1]} against {order[0]}")
