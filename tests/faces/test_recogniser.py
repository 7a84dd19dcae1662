import numpy as np
import pytest

from pls_core import cross_validate
from pls_core.faces import CalibrationWarning, FaceRecognizer, describe, load_faces, make_faces
from tests.reference import reductions
from tests.support import assert_close


@pytest.fixture(scope="module")
def drawn():
    faces = make_faces(12, 6)
    return faces.images, faces.target_names[faces.target], np.arange(72) % 6 < 4


def test_scores_are_cosines_in_the_metric_of_shrunk_lda(drawn):
    images, names, train = drawn
    X, codes = describe(images), np.unique(names, return_inverse=True)[1][train]
    scores = reductions.fit("nipals", X[train], np.eye(12)[codes], 20, False).scores(X)
    means = np.array([scores[train][codes == person].mean(axis=0) for person in range(12)])
    within = np.cov((scores[train] - means[codes]).T)
    root = np.linalg.cholesky(
        np.linalg.inv(0.9 * within + 0.1 * np.trace(within) / 20 * np.eye(20))
    )
    expected = reductions.unit_columns((scores @ root).T).T @ reductions.unit_columns(
        (means @ root).T
    )
    model = FaceRecognizer(n_components=20).fit(images[train], names[train])
    assert_close(model.decision_function(images), expected)


def test_the_threshold_comes_from_whole_people_held_out(drawn):
    images, names, _ = drawn
    folds = np.unique(names, return_inverse=True)[1] % 4
    scores = np.concatenate(
        [
            FaceRecognizer(false_accept=None)
            .fit(images[folds != fold], names[folds != fold])
            .decision_function(images[folds == fold])
            .max(axis=1)
            for fold in range(4)
        ]
    )
    assert_close(
        FaceRecognizer(false_accept=0.1).fit(images, names).threshold_, np.sort(scores)[-7]
    )


def test_identify_ranks_people_and_turns_away_strangers(drawn):
    images, names, _ = drawn
    model = FaceRecognizer().fit(images[:60], names[:60])
    known, blank = model.identify([images[0], np.full((40, 30), 9)], runners_up=2)
    assert (
        known.name == names[0]
        and known.score > known.runners_up[0].score > known.runners_up[1].score
    )
    assert blank.name is None and len(blank.runners_up) == 2
    strangers = model.identify(images[60:])
    assert sum(one.name is None for one in strangers) >= 10
    assert [one.name or one.runners_up[0].name for one in strangers] == list(
        model.predict(images[60:])
    )


def test_one_image_a_person_in_mixed_sizes_and_colour():
    faces = make_faces(20, 2)
    mixed = [
        np.dstack([image] * 3) if row % 2 else image.repeat(2, 0).repeat(2, 1)
        for row, image in enumerate(faces.images[::2])
    ]
    model = FaceRecognizer().fit(mixed, np.arange(20))
    assert model.score(faces.images[::2], np.arange(20)) == 1 and model.n_components_ == 19
    plain = FaceRecognizer().fit(faces.images[::2], np.arange(20))
    assert np.mean(model.predict(faces.images[1::2]) == plain.predict(faces.images[1::2])) >= 0.8


def test_too_few_people_or_images_to_calibrate_is_said(drawn):
    images, names, _ = drawn
    with pytest.warns(CalibrationWarning, match="3 people are too few"):
        model = FaceRecognizer().fit(images[:18], names[:18])
    with pytest.warns(CalibrationWarning, match="every face is given a name"):
        assert model.identify(images[-1:])[0].name is not None
    with pytest.warns(CalibrationWarning, match="12 images are too few .* about 0.077"):
        FaceRecognizer().fit(images[::6], names[::6])


@pytest.mark.parametrize(
    "rows, labels, message",
    [
        ([0, 1], ["a", "a"], "one person"),
        ([0, 1], ["a"], "2 images but 1 names"),
        ([0, 0], ["a", "b"], "all alike"),
    ],
)
def test_bad_enrolments_are_explained(drawn, rows, labels, message):
    with pytest.raises(ValueError, match=message):
        FaceRecognizer().fit(drawn[0][rows], labels)


@pytest.mark.parametrize("count", [None, "auto"])
def test_cross_validation_equals_refitting(drawn, count):
    images, names, train = drawn
    model = FaceRecognizer("pixels", None, count)
    assert_close(
        cross_validate(model, images, names, cv=train).scores[0, ~train],
        model.fit(images[train], names[train]).decision_function(images[~train]),
    )


def test_error_on_real_photographs_with_two_images_a_person(data_dir):
    orl = load_faces(data_dir / "orl")
    with np.load(data_dir / "yale.npz") as yale:
        sets = [(orl.images, orl.target, 0.075), (yale["images"], yale["target"], 0.21)]
    for images, people, target in sets:
        random = np.random.default_rng(0)
        trains = [
            np.concatenate(
                [
                    random.choice(np.flatnonzero(people == person), 2, replace=False)
                    for person in np.unique(people)
                ]
            )
            for _ in range(10)
        ]
        splits = [(train, np.setdiff1d(np.arange(len(people)), train)) for train in trains]
        assert cross_validate(FaceRecognizer(), images, people, cv=splits).error[0] <= target
