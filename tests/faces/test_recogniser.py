from pathlib import Path

import numpy as np
import pytest

from pls_core import cross_validate, load
from pls_core.faces import FaceRecognizer, make_faces
from tests.support import assert_close

FACES = make_faces(8, 6)
IMAGES, NAMES = FACES.images, FACES.target_names[FACES.target]
TRAIN = (np.arange(48) % 6 < 4) & (FACES.target < 7)


def fitted(rows, **options):
    return FaceRecognizer().fit(IMAGES[rows], NAMES[rows], **options)


def assert_same_model(model, other, columns=slice(None)):
    new = IMAGES[~TRAIN]
    assert_close(model.decision_function(new)[:, columns], other.decision_function(new), 1e-5)
    ours, theirs = (one.snapshot.fitted.gates for one in (model, other))
    assert_close(ours.scores, theirs.scores, 1e-5)
    assert_close(ours.limits[columns], theirs.limits, 1e-5)


@pytest.fixture(scope="module")
def model():
    return fitted(TRAIN)


def test_identify_ranks_people_and_turns_away_strangers(model):
    known, blank = model.identify([IMAGES[0], np.full((40, 30), 9)], runners_up=2)
    assert known.name == NAMES[0]
    assert known.score > known.runners_up[0].score > known.runners_up[1].score
    assert blank.name is None and len(blank.runners_up) == 2
    strangers = model.identify(IMAGES[42:])
    assert sum(one.name is None for one in strangers) >= 5
    nearest = [one.name or one.runners_up[0].name for one in strangers]
    assert nearest == list(model.predict(IMAGES[42:]))


def test_names_and_file_order_do_not_matter(model):
    random = np.random.default_rng(0)
    rows, renamed = random.permutation(np.flatnonzero(TRAIN)), random.permutation(7)
    other = FaceRecognizer().fit(IMAGES[rows], renamed[FACES.target[rows]])
    assert_same_model(other, model, renamed[FACES.target[np.isin(NAMES, model.classes_)][::6]])


def test_copies_of_a_photograph_count_once(model):
    assert_same_model(fitted(np.repeat(np.flatnonzero(TRAIN), 2)), model)


@pytest.mark.parametrize("strangers", [None, IMAGES[42:]], ids=["alone", "with strangers"])
def test_adding_and_removing_equal_a_refit(strangers):
    first = TRAIN & (FACES.target != 2)
    later = np.r_[np.flatnonzero(TRAIN & ~first), 4]  # a new person, and more of a known one
    model = fitted(first, strangers=strangers).add(IMAGES[later], NAMES[later])
    everyone = np.r_[np.flatnonzero(first), later]
    assert_same_model(model, fitted(everyone, strangers=strangers))
    rest = everyone[NAMES[everyone] != NAMES[0]]
    assert_same_model(model.remove(NAMES[0]), fitted(rest, strangers=strangers))
    assert NAMES[0] not in model.classes_ and len(model.snapshot.fitted.rows) == len(rest)


def test_a_change_that_cannot_be_made_is_explained(model):
    with pytest.raises(ValueError, match="nobody.* is not enrolled"):
        model.remove("nobody")
    with pytest.raises(ValueError, match="fewer than two"):
        model.remove(model.classes_[1:])
    assert len(model.classes_) == 7
    old = load(Path(__file__).parents[1] / "storage" / "format_1" / "faces.npz")
    with pytest.raises(ValueError, match="enrol everybody once more"):
        old.add(IMAGES[:1], ["new"])


def test_one_image_a_person_in_mixed_sizes_and_colour():
    faces = make_faces(20, 2)
    mixed = [
        np.dstack([image] * 3) if row % 2 else image.repeat(2, 0).repeat(2, 1)
        for row, image in enumerate(faces.images[::2])
    ]
    model = FaceRecognizer(false_accept=None).fit(mixed, np.arange(20))
    assert model.score(faces.images[::2], np.arange(20)) == 1
    plain = FaceRecognizer(false_accept=None).fit(faces.images[::2], np.arange(20))
    assert np.mean(model.predict(faces.images[1::2]) == plain.predict(faces.images[1::2])) >= 0.8


@pytest.mark.parametrize(
    "rows, labels, message",
    [
        ([0, 1], ["a", "a"], "one person"),
        ([0, 1], ["a"], "2 images but 1 names"),
        ([0, 0], ["a", "b"], "all alike"),
    ],
)
def test_bad_enrolments_are_explained(rows, labels, message):
    with pytest.raises(ValueError, match=message):
        FaceRecognizer().fit(IMAGES[rows], labels)


@pytest.mark.parametrize("descriptor, count", [("pixels", "auto"), ("gradients", 5)])
def test_cross_validation_equals_refitting(descriptor, count):
    model, train = FaceRecognizer(descriptor, None, count), np.arange(48) % 6 < 4
    assert_close(
        cross_validate(model, IMAGES, NAMES, cv=train).scores[0, ~train],
        model.fit(IMAGES[train], NAMES[train]).decision_function(IMAGES[~train]),
    )
