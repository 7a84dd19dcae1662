import base64
import io
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from pls_core import PCA, save
from pls_core.cli import reproduce
from pls_core.cli.main import main
from pls_core.faces import make_faces

NAMES = ["ada", "Zoë", "<b>x&y", "p1", "p2", "p10"]


@pytest.fixture
def folder(tmp_path):
    faces = make_faces(6, 5)
    for row, (image, person) in enumerate(zip(faces.images, faces.target)):
        (tmp_path / "faces" / NAMES[person]).mkdir(parents=True, exist_ok=True)
        Image.fromarray(image.astype(np.uint8)).save(
            tmp_path / "faces" / NAMES[person] / f"{row}.png"
        )
    return tmp_path / "faces"


@pytest.fixture
def run(capsys):
    def run(*arguments, code=0):
        assert main(list(map(str, arguments))) == code
        out, err = capsys.readouterr()
        return json.loads(out) if "--json" in arguments else out, err

    return run


def test_orl_gives_the_known_counts_beside_the_papers(run, data_dir):
    found, _ = run("reproduce", data_dir / "orl", "--json")
    refitted, once = found["errors"]["refitted"], found["errors"]["fitted once"]
    assert refitted["LDA, PCA"] == [14, 9, 7, 6, 4, 5, 4]
    assert refitted["LDA, PLS"] == [18, 11, 9, 8, 6, 6, 5]
    assert once["LDA, PCA"] == [14, 9, 8, 7, 3, 4, 4]
    assert once["LDA, PLS"] == [10, 8, 3, 2, 4, 2, 2]
    qda = [protocol[row] for protocol in (refitted, once) for row in ("QDA, PCA", "QDA, PLS")]
    assert (
        np.abs(
            np.subtract(
                qda,
                [
                    [19, 18, 16, 16, 15, 18, 14],
                    [26, 14, 13, 18, 18, 20, 24],
                    [18, 18, 18, 17, 15, 17, 15],
                    [19, 13, 8, 11, 13, 16, 14],
                ],
            )
        ).max()
        <= 1
    )
    assert found["paper"]["LDA, PLS"] == [10, 8, 3, 2, 3, 2, 2]


def test_with_no_data_it_runs_on_drawn_faces_and_says_so():
    text = subprocess.check_output(
        [sys.executable, "-m", "pls_core", "reproduce", "--block", "16", "--components", "3:5:2"],
        cwd=Path(__file__).parents[2],
        text=True,
    )
    assert text.startswith("Synthetic faces: 30 people, 300 images, 4 x 4")
    assert len(re.findall(r"(refitted|fitted once) +\d+ +\d+\n", text)) == 8
    assert "the paper " not in text and reproduce.WHY in text


def test_orl_option_fetches(run, monkeypatch):
    monkeypatch.setattr(reproduce, "fetch_orl", lambda: make_faces(3, 4))
    assert run("reproduce", "--orl", "--json")[0]["images"] == 12


def test_enrol_then_identify(run, folder, tmp_path):
    enrolled, _ = run("enrol", folder, "-o", tmp_path / "model", "--json")
    assert sorted(enrolled["people"]) == sorted(NAMES)
    Image.new("RGB", (30, 40)).save(tmp_path / "blank.png")
    (tmp_path / "broken.png").write_text("not an image")
    images = [folder / "Zoë" / "5.png", tmp_path / "broken.png", tmp_path / "blank.png"]
    found, err = run("identify", tmp_path / "model", *images, "--json", code=1)
    assert [one["name"] for one in found["results"]] == ["Zoë", None] and "broken.png" in err
    assert found["threshold"] == enrolled["threshold"]
    assert "(stranger)" in run("identify", tmp_path / "model", images[2])[0]


def test_too_few_people_is_said_by_both_commands(run, folder, tmp_path):
    for name in NAMES[2:]:
        shutil.rmtree(folder / name)
    assert "too few to calibrate" in run("enrol", folder, "-o", tmp_path / "m")[1]
    assert "too few to calibrate" in run("identify", tmp_path / "m", folder / "ada" / "0.png")[1]
    assert run("enrol", folder, "-o", tmp_path / "m", "--false-accept", "none")[1] == ""


def test_copies_are_reported_and_cannot_vouch_for_each_other(run, folder):
    (folder / "twin").mkdir()
    stranger = Image.fromarray(make_faces(1, 1, seed=9).images[0].astype(np.uint8))
    stranger.save(folder / "twin" / "a.png")
    stranger.save(folder / "twin" / "b.bmp")
    stranger.point(lambda level: 0.9 * level).save(folder / "twin" / "c.jpg", quality=98)
    found, err = run("evaluate", folder, "--json")
    assert [[Path(name).name for name in group] for group in found["duplicates"]] == [
        ["a.png", "b.bmp", "c.jpg"]
    ]
    assert "duplicate images" in err and found["folds"] == 31
    assert sum(mistake["name"] == "twin" for mistake in found["mistakes"]) == 3


@pytest.mark.parametrize("command", ["evaluate", "reproduce"])
def test_the_report_is_self_contained_and_names_stay_text(run, folder, tmp_path, command):
    shutil.move(folder / "ada" / "0.png", folder / "<b>x&y")
    run(command, folder, "--report", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "<b>x&y" not in page and "<b>&lt;b&gt;x&amp;y</b>, taken for <b>ada</b>" in page
    sources = re.findall(r'(?:src|href)="([^"]*)"', page)
    assert len(sources) == 12 + 2 * page.count("<figure>") and page.count("<svg") == 2
    for source in sources:
        png = base64.b64decode(source.removeprefix("data:image/png;base64,"), validate=True)
        assert np.ptp(np.asarray(Image.open(io.BytesIO(png)))) > 50


def test_a_users_mistake_gets_one_line_and_code_1(run, folder, tmp_path):
    save(PCA().fit(np.eye(3)), tmp_path / "pca")
    image = folder / "ada" / "0.png"
    for arguments, message in [
        (("evaluate", tmp_path / "nowhere"), "No such file"),
        (("evaluate", image), "0.png"),
        (("enrol", folder / "ada", "-o", tmp_path / "m"), "give each person a folder"),
        (("identify", image, image), "not a pls_core model"),
        (("identify", tmp_path / "pca", image), "holds a PCA"),
        (("evaluate", folder, "--cv", 99), "only 30 rows"),
        (("reproduce", folder, "--components", 99), "at most 28"),
        (("reproduce", folder, "--block", 99), "block"),
    ]:
        out, err = run(*arguments, code=1)
        assert out == "" and message in err and err.count("\n") == 1


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["reproduce", "--block", "0"],
        ["reproduce", "--components", "9:3"],
        ["reproduce", "x", "--orl"],
        ["enrol", "x", "-o", "no/such/folder"],
        ["enrol", "x", "-o", "m", "--false-accept", "5"],
    ],
    ids=str,
)
def test_wrong_arguments_get_code_2(arguments):
    with pytest.raises(SystemExit, match="2"):
        main(arguments)


def test_ctrl_c_gets_code_130(run, monkeypatch):
    def interrupted():
        raise KeyboardInterrupt

    monkeypatch.setattr(reproduce, "make_faces", interrupted)
    assert run("reproduce", code=130)[1] == "pls-core: interrupted\n"
