import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from pls_core.faces import make_faces


def test_the_default_is_thirty_people_with_ten_images_labelled_synthetic():
    faces = make_faces()
    assert faces.images.shape == (300, 64, 64)
    assert np.bincount(faces.target).tolist() == [10] * 30
    assert 0 <= faces.images.min() < faces.images.max() <= 255
    assert faces.synthetic and faces.block_average(4).synthetic
    assert len(set(faces.filenames)) == 300 and len(set(faces.target_names)) == 30


def test_the_seed_alone_decides_the_drawing():
    first, again, other = (make_faces(2, 3, (20, 16), seed).images for seed in (1, 1, 2))
    assert first.shape == (6, 20, 16)
    assert_array_equal(first, again)
    assert np.abs(first - other).mean() > 5


def test_people_are_neither_trivial_nor_hopeless_to_tell_apart():
    faces = make_faces().block_average(4)
    model = make_pipeline(PCA(20, svd_solver="full"), LinearDiscriminantAnalysis())
    assert 0.02 < 1 - cross_val_score(model, faces.data, faces.target).mean() < 0.3


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"n_people": 0}, "n_people is 0"),
        ({"n_images": 2.5}, "n_images is 2.5"),
        ({"size": (8, -1)}, "width is -1"),
        ({"n_people": 10**7}, "limit of 1,000,000,000"),
    ],
)
def test_impossible_settings_are_refused(settings, message):
    with pytest.raises(ValueError, match=message):
        make_faces(**settings)
