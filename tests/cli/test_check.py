import csv
import json

import numpy as np
import pytest

from pls_core import load, make_spectra
from pls_core.cli.main import main

SPECTRA = make_spectra(180, 40)
OLD, NEW, LATER = (slice(start, None, 3) for start in range(3))
TARGET = "<b>$fat$"


def write(path, X, axis, **columns):
    with open(path, "w", newline="") as file:
        rows = zip(range(len(X)), *columns.values(), *X.T)
        csv.writer(file).writerows(
            [["sample", *columns, *axis], *([f"{path.stem}-{i}", *row] for i, *row in rows)]
        )
    return str(path)


def table(folder, name, rows, **columns):
    return write(folder / f"{name}.csv", SPECTRA.X[rows], SPECTRA.variable_names, **columns)


def fit(folder, y):
    old, model = table(folder, "old", OLD, **{TARGET: y[OLD]}), str(folder / "model.npz")
    assert main(["fit", old, "--target", TARGET, "--model", "pls", "-o", model]) == 0
    return model


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return fit(tmp_path_factory.mktemp("fit"), SPECTRA.y)


def run(capsys, *words):
    capsys.readouterr()
    code = main([*map(str, words), "--json"])
    out, err = capsys.readouterr()
    return code, json.loads(out) if out else err


def test_a_bias_fails_and_its_correction_passes(model, tmp_path, capsys):
    new, later = (
        table(tmp_path, name, rows, **{TARGET: SPECTRA.y[rows] + 2})
        for name, rows in (("new", NEW), ("later", LATER))
    )
    fixed, page = tmp_path / "fixed.npz", tmp_path / "page.html"
    code, found = run(capsys, "check", model, new, "--correct", "-o", fixed, "--report", page)
    assert (code, found["passed"], found["action"]) == (3, False, "correct")
    assert page.read_text("utf-8").count("<img") == 2 and "<b>" not in page.read_text("utf-8")
    assert run(capsys, "check", fixed, later)[0] == 0
    predicted = [row[TARGET] for row in run(capsys, "predict", fixed, later)[1]["predictions"]]
    assert np.mean(predicted - SPECTRA.y[LATER]) == pytest.approx(2, abs=0.2)
    assert load(fixed).targets == (TARGET,)
    code, message = run(capsys, "check", fixed, new)
    assert code == 1 and '"new-0"' in message


def test_a_table_with_no_reference_values_is_checked_by_its_spectra(model, tmp_path, capsys):
    code, found = run(capsys, "check", model, table(tmp_path, "new", NEW))
    assert code == 0 and not found["targets"] and "only the spectra" in found["verdict"]


def test_a_table_with_no_axis_is_not_said_to_hold_spectra(tmp_path, capsys):
    genes, model = [f"gene {chr(65 + j // 8)}{'abcdefgh'[j % 8]}" for j in range(40)], "m.npz"
    old = write(tmp_path / "old.csv", SPECTRA.X[OLD], genes, fat=SPECTRA.y[OLD])
    run(capsys, "fit", old, "--target", "fat", "--model", "pls", "-o", tmp_path / model)
    new = write(tmp_path / "new.csv", SPECTRA.X[NEW], genes)
    verdict = run(capsys, "check", tmp_path / model, new)[1]["verdict"]
    assert "Samples unlike" in verdict and "spectra" not in verdict.lower()


def test_another_measurement_is_checked_once_it_is_chosen(tmp_path, capsys):
    old, new = (
        write(tmp_path / f"{name}.csv", SPECTRA.X[rows], headings, fat=SPECTRA.y[rows])
        for name, rows in (("dry", OLD), ("wet", NEW))
        for headings in [[f"{name}_{at}" for at in range(900, 980, 2)]]
    )
    run(capsys, "fit", old, "--target", "fat", "--model", "pls", "-o", model := tmp_path / "m.npz")
    assert 'or give --variables "wet_*"' in run(capsys, "check", model, new)[1]
    assert run(capsys, "check", model, new, "--variables", "wet_*")[1]["targets"][0]["n"] == 60


def test_reference_values_may_have_another_name_or_file(model, tmp_path, capsys):
    y = SPECTRA.y[NEW]
    renamed = table(tmp_path, "new", NEW, lab=y)
    assert run(capsys, "check", model, renamed, "--target", "lab")[1]["targets"][0]["n"] == 60
    lab = tmp_path / "lab.csv"
    lab.write_text(f"sample,{TARGET}\n" + "".join(f"new-{i},{v}\n" for i, v in enumerate(y)))
    found = run(capsys, "check", model, table(tmp_path, "new", NEW), "--metadata", lab)[1]
    assert found["targets"][0]["n"] == 60


def test_a_heading_in_another_case_is_not_passed_over(model, tmp_path, capsys):
    new = table(tmp_path, "new", NEW, **{TARGET.upper(): SPECTRA.y[NEW] + 5})
    code, message = run(capsys, "check", model, new)
    assert code == 1 and "--target" in message


def test_fractions_are_not_checked_against_percentages(model, tmp_path, capsys):
    new = table(tmp_path, "new", NEW, **{TARGET: SPECTRA.y[NEW] / 100})
    code, message = run(capsys, "check", model, new)
    assert code == 1 and "a hundredth of" in message


@pytest.mark.parametrize("options", [["--correct"], ["--correct", "-o", "MODEL"], ["-o", "x.npz"]])
def test_a_correction_needs_a_new_file(model, options):
    with pytest.raises(SystemExit, match="2"):
        main(["check", model, "new.csv", *(model if word == "MODEL" else word for word in options)])


@pytest.mark.parametrize("numbered", [False, True])
def test_a_classifier_is_checked_on_the_rows_with_labels(numbered, tmp_path, capsys):
    labels = np.unique(SPECTRA.classes, return_inverse=True)[1] if numbered else SPECTRA.classes
    model, given = fit(tmp_path, labels), ["", *labels[NEW][1:]]
    code, found = run(capsys, "check", model, table(tmp_path, "new", NEW, **{TARGET: given}))
    assert (code, found["mistakes"]["n"]) == (0, 59)
    shuffled = {TARGET: np.random.default_rng(0).permutation(labels[NEW])}
    assert run(capsys, "check", model, table(tmp_path, "new", NEW, **shuffled))[0] == 3


def test_corn_is_corrected_for_a_second_instrument(data_dir, tmp_path, capsys):
    corn = np.load(data_dir / "spectra" / "corn.npz")
    y, axis = corn["y"][:, list(corn["y_names"]).index("protein")], corn["axis"]
    paired, test = corn["transfer"], corn["test"]
    first = write(tmp_path / "first.csv", corn["X"][~test], axis, protein=y[~test])
    second = write(tmp_path / "second.csv", corn["X_mp5"][paired], axis, protein=y[paired])
    model, fixed = tmp_path / "model.npz", tmp_path / "fixed.npz"
    assert run(capsys, "fit", first, "--target", "protein", "-o", model)[0] == 0
    assert run(capsys, "check", model, second, "--correct", "-o", fixed)[0] == 3
    others = write(tmp_path / "others.csv", corn["X_mp5"][test], axis, protein=y[test])
    assert run(capsys, "check", fixed, others)[1]["targets"][0]["rmsep"] < 0.2
