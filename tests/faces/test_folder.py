import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import ExifTags, Image

from pls_core.faces import limits, list_faces, load_faces

from .files import noise, pgm_bytes, write

NAMES = ["s1/1", "s1/2", "s1/10", "s2/1", "s2/2", "s10/1", "s10/2", "s10/3"]
# Flat 8 x 8 tiles, which JPEG stores exactly.
IMAGES = noise(len(NAMES), 3, 2).repeat(8, axis=1).repeat(8, axis=2)


@pytest.fixture
def clean(tmp_path):
    for name, image in zip(NAMES, IMAGES):
        write(tmp_path / "clean" / f"{name}.pgm", pgm_bytes(image))
    return tmp_path / "clean"


def test_people_and_files_come_in_natural_order(clean):
    faces = load_faces(clean)
    assert faces.target_names.tolist() == ["s1", "s2", "s10"]
    assert faces.target.tolist() == [0, 0, 0, 1, 1, 2, 2, 2]
    assert faces.filenames.tolist() == [str(clean / f"{name}.pgm") for name in NAMES]
    assert_array_equal(faces.images, IMAGES)
    assert_array_equal(faces.data, [image.ravel() for image in IMAGES])
    assert not faces.synthetic


def test_names_of_any_form_are_ordered_without_regard_to_case(tmp_path):
    names = ["2", "10", "ada", "Bo 1", "bo²", "Émile"]
    for name in names:
        write(tmp_path / name / "a.pgm", pgm_bytes(IMAGES[0]))
    assert load_faces(tmp_path).target_names.tolist() == names


def test_averaging_while_loading_equals_averaging_afterwards(clean):
    assert_array_equal(load_faces(clean, block=8).images, IMAGES[:, ::8, ::8])
    assert_array_equal(load_faces(clean).block_average(8).images, IMAGES[:, ::8, ::8])


def test_progress_counts_every_file(clean):
    calls = []
    load_faces(clean, progress=lambda *call: calls.append(call))
    assert calls == [(done, 8) for done in range(1, 9)]


def test_row_23_an_untidy_folder_equals_the_clean_one(clean, tmp_path):
    root = tmp_path / "untidy"
    for junk in [
        "README",
        ".DS_Store",
        "s1/Thumbs.db",
        "s1/._1.pgm",
        "s2/README.txt",
        "s10/.DS_Store",
        ".thumbnails/1.png",
        "__MACOSX/s1/._1.pgm",
        "notes/todo.txt",
    ]:
        write(root / junk, b"junk")
    deep = IMAGES.astype(np.uint16) * 257
    turn_clockwise = Image.Exif()
    turn_clockwise[ExifTags.Base.Orientation] = 6
    write(root / "s1/1.pgm", pgm_bytes(IMAGES[0], gap=b"\n# scanned in 1994\n"))
    write(root / "s1/2.PGM", pgm_bytes(deep[1], white=65535))
    write(root / "s1/10.pgm", pgm_bytes(IMAGES[2], plain=True))
    Image.fromarray(IMAGES[3]).save(root / "s2/1.JPG", quality=100)
    Image.fromarray(deep[4]).save(root / "s2/2.png")
    Image.fromarray(IMAGES[5]).convert("RGB").save(root / "s10/1.png")
    Image.fromarray(np.rot90(IMAGES[6])).save(root / "s10/2.jpeg", quality=100, exif=turn_clockwise)
    Image.fromarray(np.rot90(IMAGES[7])).save(root / "s10/3.tif", exif=turn_clockwise)

    with pytest.warns(UserWarning, match=r"no images in \S*notes; add"):
        found = load_faces(root)
    expected = load_faces(clean)
    for field in "images", "target", "target_names":
        assert_array_equal(getattr(found, field), getattr(expected, field))


@pytest.mark.parametrize("suffix", ["pgm", "png", "jpg"])
@pytest.mark.parametrize("kept", [0, 0.1, 0.7])
def test_row_23_an_image_that_cannot_be_read_is_named(clean, suffix, kept):
    path = clean / "s2" / f"broken.{suffix}"
    Image.fromarray(noise(24, 16)).save(path)
    write(path, path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(ValueError, match=rf"cannot read .*s2.broken\.{suffix}"):
        load_faces(clean)


def test_mixed_sizes_are_refused_by_name_but_can_be_read_one_by_one(clean):
    write(clean / "s2/2.pgm", pgm_bytes(noise(25, 16)))
    with pytest.raises(ValueError, match=r"2\.pgm is 16 wide and 25 high, but .*1\.pgm"):
        load_faces(clean, block=8)
    assert [len(image) for image in list_faces(clean).read()] == [24] * 4 + [25] + [24] * 3


def test_a_folder_without_people_shows_the_layout(clean):
    with pytest.raises(ValueError, match="give each person a folder"):
        load_faces(clean / "s1")


def test_too_many_pixels_are_refused_at_the_first_file(clean, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TOTAL_PIXELS", IMAGES.size - 1)
    calls = []
    with pytest.raises(ValueError, match="larger block"):
        load_faces(clean, progress=lambda *call: calls.append(call))
    assert calls == [(1, 8)]
    assert load_faces(clean, block=2).images.shape == (8, 12, 8)
