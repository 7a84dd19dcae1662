import csv
import io
import json

import numpy as np
import pytest

from pls_core import PLS, PLSDA, AutoPLS, cross_validate, diagnose, load, make_spectra, save
from pls_core.cli import fit
from pls_core.cli.main import main
from pls_core.cli.table_options import reword_as_flags
from pls_core.faces import FaceRecognizer, make_faces
from pls_core.study.chance import chance_p_value, guessing_baseline
from pls_core.study.samples import infer_task

GRAIN = make_spectra(40, 30)
AXIS = 1100 + 40 * np.arange(30)
NAMES = [f"s{row}" for row in range(40)]
QUICK = ("--model", "pls")


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(path="t.csv", X=GRAIN.X, names=NAMES, headers=AXIS, **others):
        with open(path, "w", newline="", encoding="utf-8") as file:
            columns = [names, *others.values(), *np.transpose(X)]
            rows = [["" if cell != cell else cell for cell in row] for row in zip(*columns)]
            csv.writer(file).writerows([["sample", *others, *headers], *rows])
        return path

    return write


@pytest.fixture
def model(write, run):
    run("fit", write(fat=GRAIN.y), "--target", "fat", *QUICK, "-o", "m.npz")
    return "m.npz"


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_with_no_table_it_beats_plain_pls_on_spectra_that_it_calls_synthetic(run):
    data, _ = run("fit", "--json")
    found = data["targets"]["analyte"]
    assert data["synthetic"] and "synthetic" in data["notes"][0] and found["beats_chance"]
    assert found["model"]["rmse"] < found["plain_pls"]["rmse"] < found["guessing"]["rmse"]


def test_the_error_is_that_of_ten_folds_that_part_neither_replicates_nor_groups(write, run):
    names = [f"s{row // 2}" for row in range(40)]
    batch = [f"b{row // 4}-{(row % 4 + 1) // 2}" for row in range(40)]  # they chain rows in fours
    write(names=names, fat=GRAIN.y, batch=batch)
    for options, size in (((), 2), (("--groups", "batch"), 4)):
        data, _ = run("fit", "t.csv", "--target", "fat", *QUICK, *options, "--json")
        expected = cross_validate(PLS(), GRAIN.X, GRAIN.y, 10, np.arange(40) // size)
        assert data["groups"] == 40 // size
        assert data["targets"]["fat"]["model"]["rmse"] == pytest.approx(expected.error[0])


def test_a_guess_is_learned_without_the_rows_it_is_for():
    y = GRAIN.y
    guess = guessing_baseline(cross_validate(PLS(2), GRAIN.X, y, "loo"))
    np.testing.assert_allclose(guess.predictions[-1], (y.sum() - y) / 39)


def test_noise_with_unequal_classes_seldom_beats_chance():
    random, y, rows = np.random.default_rng(0), np.repeat(["a", "b"], [32, 8]), np.arange(40)
    model = PLSDA(2, priors="equal")
    results = [cross_validate(model, random.normal(size=(40, 5)), y, 10) for _ in range(60)]
    assert sum(chance_p_value(y, one.predictions[-1], rows, rows) <= 0.05 for one in results) <= 3
    assert chance_p_value(y, y, rows, rows) < 0.01


def test_replicates_add_no_evidence():
    y, said, rows = GRAIN.y[:10], GRAIN.y[:10] + 9 * np.cos(np.arange(10)), np.arange(10)
    fivefold = (np.repeat(values, 5) for values in (y, said, rows, rows))
    assert chance_p_value(*fivefold) == pytest.approx(chance_p_value(y, said, rows, rows))


@pytest.mark.parametrize(
    "values, task, remedy",
    [([0, 1], "classification", "--task regression"), ([0, 5, 20], "regression", "--task class")],
)
def test_few_whole_numbers_name_the_other_task(values, task, remedy):
    inferred, why = infer_task(np.array(values * 5, float), ["dose"])
    assert inferred == task and remedy in why


@pytest.mark.parametrize("name", ["auto", "pls", "opls", "sparse", "pca"])
def test_each_model_classifies_reports_and_predicts(write, run, name):
    X = GRAIN.X + np.outer(np.arange(40) < 10, np.arange(30) % 3)
    write(X=X, kind=np.where(np.arange(40) < 10, "rare", "usual"))
    report = ("--report", "r.html") * (name == "pca")
    run("fit", "t.csv", "--target", "kind", "--model", name, "-o", "m.npz", *report)
    first = rows_of(run("predict", "m.npz", "t.csv")[0])[0]
    assert first["kind"] == "rare" and float(first["probability_rare"]) > 0.5


def test_rows_that_cannot_be_used_are_named(write, run):
    write(kind=["", "lone", *["a", "b"] * 19])
    data, err = run("fit", "t.csv", "--target", "kind", *QUICK, "--json")
    assert data["rows"] == 38 and '"s0"' in err and '"s1"' in err and "too small" in err


def test_several_targets_with_gaps_in_them_and_in_x(write, run):
    X, water = GRAIN.X.copy(), np.where(np.arange(40) == 3, np.nan, 30 - GRAIN.y)
    X[5, 7] = np.nan
    write(X=X, fat=GRAIN.y, water=water)
    out, _ = run("fit", "t.csv", "--target", "fat", "--target", "water", *QUICK, "-o", "m.npz")
    row = rows_of(run("predict", "m.npz", "t.csv")[0])[5]
    assert "1 missing cell" in out and row["missing_cells"] == "1"
    assert float(row["water_lower"]) < float(row["water"]) < float(row["water_upper"])


def test_a_wrong_reference_value_is_a_sample_to_check(write, run):
    write(fat=GRAIN.y + 15 * (np.arange(40) == 9))
    data, _ = run("fit", "t.csv", "--target", "fat", *QUICK, "--json")
    assert "s9" in [one["sample"] for one in data["check"]]


def test_a_test_table_is_scored_and_its_training_samples_are_named(write, run):
    write(X=GRAIN.X[:30], fat=GRAIN.y)
    write("u.csv", GRAIN.X[29:], NAMES[29:], fat=GRAIN.y[29:])
    data, err = run("fit", "t.csv", "--target", "fat", *QUICK, "--test", "u.csv", "--json")
    errors = PLS().fit(GRAIN.X[:30], GRAIN.y[:30]).predict(GRAIN.X[29:]) - GRAIN.y[29:]
    assert data["targets"]["fat"]["test"]["rmse"] == pytest.approx(np.sqrt(np.mean(errors**2)))
    assert '"s29"' in err and '"s30"' not in err


def test_an_exploration_finds_and_flags_a_spike(write, run):
    write(X=GRAIN.X + np.outer(np.arange(40) == 4, np.arange(30) == 9))
    assert '"s4"' in run("fit", "t.csv", "-o", "m.npz")[0]
    row = rows_of(run("predict", "m.npz", "t.csv")[0])[4]
    assert row["outlier"] == "yes" and "PC1" in row


def test_columns_are_matched_by_axis_and_the_rest_listed(write, run, model):
    headers = [f"{position} nm" for position in [2300, *AXIS[::-1]]]
    out, err = run(
        "predict", model, write("n.csv", np.c_[GRAIN.y, GRAIN.X[:, ::-1]], NAMES, headers)
    )
    predicted = [float(row["fat"]) for row in rows_of(out)]
    np.testing.assert_allclose(predicted, load(model).predict(GRAIN.X), rtol=1e-7)
    assert out.startswith("sample,fat,fat_lower,fat_upper,outlier") and '"2300 nm"' in err


def test_another_grid_is_refused(write, run, model):
    _, err = run("predict", model, write("n.csv", headers=AXIS + 10), code=1)
    assert '"1100"' in err and "model's grid" in err


def test_a_row_with_a_gap_keeps_its_place_and_json_holds_no_nan(write, run, model, capsys):
    X = GRAIN.X.copy()
    X[1, 4] = np.nan
    assert main(["predict", model, write("n.csv", X), "--json"]) == 0
    rows = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)["predictions"]
    assert [row["fat"] is None for row in rows[:3]] == [False, True, False]


def test_predict_takes_a_plain_model_and_sends_faces_to_identify(write, run):
    save(PLS(3).fit(GRAIN.X, GRAIN.y), write("p.npz"))
    assert list(rows_of(run("predict", "p.npz", write())[0])[0]) == ["sample", "prediction"]
    faces = make_faces(3, 3)
    save(FaceRecognizer().fit(faces.images, faces.target), "f.npz")
    assert "identify" in run("predict", "f.npz", "t.csv", code=1)[1]


def test_names_stay_text_and_the_page_holds_no_machine_path(write, run, tmp_path):
    names = ["=1+1", "-x", "@a", "<script>", "a;=1", *NAMES[5:]]
    write(names=names, **{"<script>": -GRAIN.y})
    paths = "-o", tmp_path / "m.npz", "--report", tmp_path / "r.html"
    run("fit", tmp_path / "t.csv", "--target", "<script>", *QUICK, *paths)
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "<script" not in page and "&lt;script" in page and str(tmp_path) not in page
    assert page.index("beats chance") < page.index("The data as read") < page.index("pls-core fit")
    rows = rows_of(run("predict", "m.npz", "t.csv")[0])
    assert [row["sample"] for row in rows[:5]] == ["'=1+1", "'-x", "'@a", "<script>", "a;'=1"]
    assert float(rows[0]["<script>"]) < 0


def test_an_output_never_replaces_an_input(model, capsys):
    for arguments in (["fit", "t.csv", "-o", "./t.csv"], ["predict", model, "t.csv", "-o", model]):
        with pytest.raises(SystemExit, match="2"):
            main(arguments)
        assert "would replace" in capsys.readouterr().err


def test_ctrl_c_leaves_the_earlier_model(run, model, monkeypatch, tmp_path):
    def interrupt(*arguments, **options):
        raise KeyboardInterrupt

    before = (tmp_path / model).read_bytes()
    monkeypatch.setattr(fit, "study_page", interrupt)
    run("fit", "t.csv", "-o", model, "--report", "r.html", code=130)
    assert (tmp_path / model).read_bytes() == before


def test_options_are_rewritten_but_not_quoted_names():
    message = 'no column "samples=3"; pass samples="rows" or missing_values=[0, "n.d."], or ids='
    assert reword_as_flags(message) == (
        'no column "samples=3"; pass --samples "rows" or --missing-values 0 '
        '--missing-values "n.d.", or --ids'
    )


def test_diagnose_takes_the_errors_that_it_would_have_refitted_for():
    X, y, folds = GRAIN.X, GRAIN.y, np.arange(40) % 4
    model, result = AutoPLS().fit(X, y), cross_validate(AutoPLS(), X, y, folds)
    shared, refitted = (diagnose(model, X, y, cv=folds, validation=v) for v in (result, None))
    np.testing.assert_allclose(shared.half_widths, refitted.half_widths)
    with pytest.raises(ValueError, match="each of these rows"):
        diagnose(model, X, y, validation=cross_validate(PLS(2), X, y, 4, repeats=2))


def test_equal_classes_are_measured_against_a_blind_guess(write, run):
    write(X=GRAIN.X[:12] + np.outer(np.arange(12) % 2, AXIS % 3), kind=["a", "b"] * 6)
    out, _ = run("fit", "t.csv", "--target", "kind", *QUICK)
    assert "about 0.0%" in out and "up to 24%" in out and "Guessing gets 50.0%" in out


def test_a_models_variable_is_never_taken_for_an_identifier(write, run):
    X = np.column_stack([np.arange(40) * 7 % 31 + 40, GRAIN.X[:, :2]])
    headers, new = ["age", "b", "c"], np.column_stack([[50, 51, 52, 53], X[:4, 1:]])
    write("new.csv", new, list("abcd"), headers, fat=GRAIN.y[:4])
    write(X=X, headers=headers, fat=GRAIN.y)
    data, _ = run(
        "fit", "t.csv", "--target", "fat", *QUICK, "--test", "new.csv", "-o", "m.npz", "--json"
    )
    expected = PLS().fit(X, GRAIN.y).predict(new)
    rmse = np.sqrt(np.mean((expected - GRAIN.y[:4]) ** 2))
    assert data["targets"]["fat"]["test"]["rmse"] == pytest.approx(rmse)
    rows = run("predict", "m.npz", "new.csv", "--json")[0]["predictions"]
    assert [row["fat"] for row in rows] == pytest.approx(expected)


def test_an_infinite_cell_is_named_and_costs_only_its_own_prediction(model, write, run):
    X = GRAIN.X.copy()
    X[2, 3] = np.inf
    data, err = run("predict", model, write("new.csv", X, fat=GRAIN.y), "--json")
    found, expected = (
        [row["fat"] for row in data["predictions"]],
        PLS().fit(GRAIN.X, GRAIN.y).predict(GRAIN.X),
    )
    assert found.pop(2) is None and found == pytest.approx(np.delete(expected, 2))
    assert (
        '"s2"' in err and '"s2", in "1220"' in run("fit", "new.csv", "--target", "fat", code=1)[1]
    )


def test_two_groups_are_too_few_to_compare_and_each_guess_is_named(write, run):
    kind = ["a"] * 14 + ["b"] * 6 + ["a"] * 6 + ["b"] * 14
    write(kind=kind, day=["mon"] * 20 + ["tue"] * 20)
    out, _ = run("fit", "t.csv", "--target", "kind", "--groups", "day")
    assert "2 groups are too few to compare" in out and "cannot be told" not in out
    assert "50.0% wrong if done at random, and 70.0% by the commonest" in out


def test_another_measurement_on_the_same_axis_is_refused_unless_chosen(write, run):
    write(headers=[f"dry_{at}" for at in AXIS], fat=GRAIN.y)
    run("fit", "t.csv", "--target", "fat", *QUICK, "-o", "m.npz")
    expected = run("predict", "m.npz", "t.csv")[0]
    write("wet.csv", headers=[f"wet_{at}" for at in AXIS])
    assert '--variables "wet_*"' in run("predict", "m.npz", "wet.csv", code=1)[1]
    assert run("predict", "m.npz", "wet.csv", "--variables", "wet_*")[0] == expected
    for form in ("{}", "X{}", "{} nm"):
        assert run("predict", "m.npz", write(headers=map(form.format, AXIS)))[0] == expected


def test_another_measurement_in_a_test_table_can_only_be_renamed(write, run):
    write(headers=[f"dry_{at}" for at in AXIS], fat=GRAIN.y)
    write("wet.csv", headers=[f"wet_{at}" for at in AXIS], fat=GRAIN.y)
    message = run("fit", "t.csv", "--target", "fat", *QUICK, "--test", "wet.csv", code=1)[1]
    assert "rename them" in message and "--variables" not in message


def test_samples_are_left_out_by_drop_and_never_silently_by_exclude(write, run, tmp_path):
    command = ("fit", write(fat=GRAIN.y), "--target", "fat", *QUICK)
    for word in ("nonsense", "s3"):
        assert "--drop" in run(*command, "--exclude", word, code=1)[1]
    for flag in ("--drop", "--include"):
        assert "matches no" in run(*command, flag, "nonsense", code=1)[1]
    data, _ = run(*command, "--drop", "s3", "--drop", "s1?", "--report", "r.html", "--json")
    assert data["rows"] == 29 and "Left out by --drop" in (tmp_path / "r.html").read_text("utf-8")
    with open("t.csv") as rows, open("c.csv", "w", newline="") as columns:
        csv.writer(columns).writerows(zip(*csv.reader(rows)))
    for flag in ("--drop", "--exclude"):
        assert run("fit", "c.csv", *command[2:], flag, "s3", "--json")[0]["rows"] == 39


@pytest.mark.parametrize("options, width", [((), 5), (("--include", "percent"), 6)])
def test_a_table_with_columns_that_were_set_aside_is_tested_and_predicted(
    write, run, options, width
):
    write(X=GRAIN.X[:, :5], headers="abcde", fat=GRAIN.y, percent=100 * GRAIN.y)
    out, _ = run(
        "fit", "t.csv", "--target", "fat", *QUICK, *options, "--test", "t.csv", "-o", "m.npz"
    )
    assert ('--include "percent"' in out) == (not options)
    out, err = run("predict", "m.npz", "t.csv")
    assert len(rows_of(out)) == 40 and f"Matched {width} variables" in err


def test_noise_from_patients_beats_chance_only_with_groups_none(write, run):
    random, patient = np.random.default_rng(0), np.arange(60) // 3
    X = random.normal(size=(20, 30))[patient] + random.normal(0, 0.7, (60, 30))
    write(X=X, names=range(60), kind=np.array(["a", "b"])[patient % 2], patient=patient)
    for options, beats_chance in (((), False), (("--groups", "none"), True)):
        data, _ = run("fit", "t.csv", "--target", "kind", *QUICK, *options, "--json")
        assert data["targets"]["kind"]["beats_chance"] == beats_chance


def test_redirected_predictions_are_utf8_whatever_the_console(write, model, monkeypatch):
    names = [f"Łódź é 小麦 {row}" for row in range(40)]
    stream = io.TextIOWrapper(io.BytesIO(), encoding="cp1252")
    monkeypatch.setattr("sys.stdout", stream)
    assert main(["predict", model, write("new.csv", names=names)]) == 0
    assert [row["sample"] for row in rows_of(stream.buffer.getvalue().decode())] == names


def test_resample_is_a_flag_that_is_recorded_and_remembered(write, run):
    assert reword_as_flags('pass resample=True, not "resample=True"') == (
        'pass --resample, not "resample=True"'
    )
    words = ("fit", write(fat=GRAIN.y), "--target", "fat", *QUICK, "--resample")
    data, _ = run(*words, "-o", "m.npz", "--json")
    assert data["command"].endswith(" --resample --output m.npz")
    assert load("m.npz").reading == {"resample": True}


def test_a_test_table_of_fractions_is_refused_for_a_model_of_percentages(write, capsys):
    write(fat=GRAIN.y), write("new.csv", fat=GRAIN.y / 100)
    assert main(["fit", "t.csv", "--target", "fat", "--test", "new.csv", *QUICK]) == 1
    assert "in new.csv is about a hundredth of that in t.csv" in capsys.readouterr().err


@pytest.mark.parametrize("target, n_names", [("fat", 4), ("kind", 6)])
def test_rows_taken_as_replicates_are_freed_by_the_advice(write, run, capsys, target, n_names):
    countries = [f"land {row % n_names}" for row in range(40)]
    kinds = ["abc"[row % n_names % 3] for row in range(40)]
    write(names=countries, fat=GRAIN.y, kind=kinds, lot=NAMES)
    words = ["fit", "t.csv", "--target", target, *QUICK]
    assert main(words) == 1
    message = capsys.readouterr().err
    assert "--groups none" in message and '--ids "lot"' in message
    for advice in (("--groups", "none"), ("--ids", "lot")):
        assert run(*words, *advice, "--json")[0]["targets"]


@pytest.mark.parametrize("step", ["log", "absorbance", "omics"])
def test_a_step_that_refuses_a_value_advises_what_a_command_can_do(write, capsys, step):
    write(X=GRAIN.X - GRAIN.X.mean(), fat=GRAIN.y)
    assert main(["fit", "t.csv", "--target", "fat", *QUICK, "--steps", step]) == 1
    remedy = capsys.readouterr().err.partition("leave")[2]
    assert step in remedy and "out of --steps" in remedy and "=" not in remedy
