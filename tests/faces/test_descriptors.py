import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.neighbors import KNeighborsClassifier

from pls_core.faces import describe, load_faces, make_faces
from pls_core.faces import descriptors as d

from .files import allocating_under, noise, pgm_bytes, write

FACES = make_faces(4, 5, (40, 32)).images


def window_mean(image, row, column, sigma_down, sigma_across):
    y, x = np.indices(image.shape) + 0.5
    weights = np.exp(-(((y - row) / sigma_down) ** 2) / 2 - ((x - column) / sigma_across) ** 2 / 2)
    return np.average(image, weights=weights)


def naive_cells(image):
    log = np.log(image / image.mean() + d.BLACK_LEVEL)
    even = np.empty_like(log)
    for i, j in np.ndindex(log.shape):
        shading = window_mean(log, i + 0.5, j + 0.5, d.SHADING_SIGMA, d.SHADING_SIGMA)
        even[i, j] = log[i, j] - d.SHADING_REMOVED * shading
    dy, dx = np.gradient(even)
    step = 2 * np.pi / d.N_ORIENTATIONS
    tall, wide = np.divide(image.shape, d.GRID)
    cells = np.empty((d.N_ORIENTATIONS, *d.GRID))
    for k in range(d.N_ORIENTATIONS):
        gap = np.abs(np.angle((dx + 1j * dy) * np.exp(-1j * k * step)))
        votes = np.hypot(dx, dy) * np.maximum(0, 1 - gap / step)
        for i, j in np.ndindex(d.GRID):
            cells[k, i, j] = window_mean(
                votes, (i + 0.5) * tall, (j + 0.5) * wide, d.CELL_SIGMA * tall, d.CELL_SIGMA * wide
            )
    return np.sqrt(cells)


@pytest.mark.parametrize("shape", [(20, 16), (9, 13)])
def test_histograms_equal_a_loop_over_the_image_and_its_mirror(shape):
    images = noise(2, *shape).astype(float)
    for found, image in zip(d.gradient_histograms(images), images):
        own, mirrored = naive_cells(image), naive_cells(image[:, ::-1])
        expected = (1 + d.ASYMMETRY) * own + (1 - d.ASYMMETRY) * mirrored
        assert_allclose(found, expected.ravel() / np.linalg.norm(expected), atol=1e-12)


@pytest.mark.parametrize("step, orientation", [((1, 0), 4), ((-1, 0), 12), ((0, -1), 8)])
def test_a_ramp_votes_for_its_own_direction(step, orientation):
    y, x = np.indices((64, 64))
    cells = describe([100 + step[0] * y + step[1] * x]).reshape(16, -1)
    assert (cells.argmax(axis=0) == orientation).all()


@pytest.mark.parametrize("descriptor, length", [("gradients", 1280), ("pixels", 1024)])
def test_a_row_depends_on_its_own_image_alone(descriptor, length):
    images = [*FACES, noise(70, 90), FACES[0]]
    rows = describe(iter(images), descriptor)
    assert rows.shape == (22, length)
    assert_array_equal(rows, [describe([image], descriptor)[0] for image in images])


@given(st.floats(-12, 12))
def test_exposure_changes_nothing(exponent):
    image = noise(1, 64, 64) + np.linspace(0, 1, 64)
    assert_allclose(describe(image * 10**exponent), describe(image), atol=1e-8)


def test_colour_whole_numbers_and_files_equal_the_grey_array(tmp_path):
    grey = FACES[0]
    path = write(tmp_path / "a.pgm", pgm_bytes(grey))
    forms = [
        np.uint8(grey),
        np.dstack([grey] * 3),
        np.dstack([grey] * 3 + [0 * grey]),
        grey[..., None],
        grey.tolist(),
        path,
        str(path),
    ]
    assert_array_equal(describe(forms), describe([grey] * len(forms)))


def test_pixels_are_the_grey_levels():
    images = noise(3, 32, 32)
    assert_array_equal(describe(images, "pixels"), images.reshape(3, -1))


@pytest.mark.parametrize("level", [0, 0.1, 255])
def test_a_blank_image_gives_zeros(level):
    assert_array_equal(describe([np.full((37, 23), level)]), 0)


def test_memory_does_not_hold_all_the_images():
    image = np.float64(noise(300, 300))
    with allocating_under(2e7):
        assert len(describe(image.copy() for _ in range(200))) == 200


@pytest.mark.parametrize(
    "images, message",
    [
        ([], "no images"),
        ("ada.jpg", "single path"),
        (FACES[0], r"image 0 has shape \(32,\).*in a list"),
        (noise(40, 32, 3), "3 wide and 32 high.*in a list"),
        ([noise(3, 40, 32)], r"shape \(3, 40, 32\)"),
        ([FACES[0], np.full((9, 9), np.nan)], "image 1 has nan at row 0, column 0"),
        ([FACES[0] - 300], "before centring"),
        ([FACES[0] * 1j], "complex128"),
    ],
)
def test_what_is_not_a_list_of_images_is_refused(images, message):
    with pytest.raises(ValueError, match=message):
        describe(images)


def test_an_unknown_descriptor_lists_the_choices():
    with pytest.raises(ValueError, match="'hog'.*'gradients', 'pixels'"):
        describe(FACES, "hog")


@pytest.mark.parametrize("side_light", [0, 0.9])
def test_gradients_halve_the_errors_of_pixels_on_photographs(data_dir, side_light):
    faces = load_faces(data_dir / "orl")
    train = np.arange(400) % 10 < 5
    lit = faces.images[~train] * (1 + side_light * np.linspace(-1, 1, 92))
    errors = {}
    for name in "gradients", "pixels":
        nearest = KNeighborsClassifier(1).fit(
            describe(faces.images[train], name), faces.target[train]
        )
        errors[name] = np.sum(nearest.predict(describe(lit, name)) != faces.target[~train])
    assert errors["gradients"] <= errors["pixels"] / 2
