import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from pls_core.faces import read_image

from .files import allocating_under, noise, pgm_bytes, write


@pytest.mark.parametrize(
    "mode, suffix",
    [
        ("L", "png"),
        ("LA", "png"),
        ("P", "png"),
        ("RGB", "bmp"),
        ("RGBA", "png"),
        ("RGB", "ppm"),
        ("L", "gif"),
        ("CMYK", "tif"),
    ],
)
def test_grey_levels_are_exact_in_every_mode(tmp_path, mode, suffix):
    levels, path = noise(6, 5), tmp_path / f"face.{suffix}"
    Image.fromarray(levels).convert(mode).save(path)
    image = read_image(path)
    assert image.dtype == np.float64
    assert_array_equal(image, levels)


def test_colours_are_weighted_by_brightness(tmp_path):
    Image.fromarray(200 * np.eye(3, dtype=np.uint8)[None]).save(tmp_path / "rgb.png")
    assert_allclose(read_image(tmp_path / "rgb.png"), [[59.8, 117.4, 22.8]])


@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_sixteen_bits_keep_their_precision(tmp_path, suffix):
    levels = np.array([[0, 1, 300, 65535]], dtype=np.uint16)
    Image.fromarray(levels).save(tmp_path / f"deep.{suffix}")
    assert_allclose(read_image(tmp_path / f"deep.{suffix}"), levels / 65535 * 255)


@pytest.mark.parametrize("levels", [np.float32([[0.5]]), np.int32([[70_000]]), np.int32([[-1]])])
def test_pixels_without_a_white_level_are_refused(tmp_path, levels):
    Image.fromarray(levels).save(tmp_path / "odd.tif")
    with pytest.raises(ValueError, match=r"odd\.tif.*no fixed white level"):
        read_image(tmp_path / "odd.tif")


def test_the_format_is_told_from_the_content(tmp_path):
    levels = noise(3, 4)
    assert_array_equal(read_image(write(tmp_path / "a.jpg", pgm_bytes(levels))), levels)


@pytest.mark.parametrize("side", [9_000, 10_000, 100_000])
def test_a_huge_png_is_refused_before_decoding(tmp_path, side):
    path = tmp_path / "huge.png"
    Image.new("L", (1, 1)).save(path)
    content = bytearray(path.read_bytes())
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    write(path, content)
    with allocating_under(1e7), pytest.raises(ValueError, match=r"huge\.png.*limit of 80,000,000"):
        read_image(path)


def test_without_pillow_pgm_is_read_and_other_formats_name_the_remedy(tmp_path, monkeypatch):
    Image.new("L", (1, 1)).save(tmp_path / "a.png")
    monkeypatch.setitem(sys.modules, "PIL", None)
    assert read_image(write(tmp_path / "a.pgm", b"P5 1 1 255\n\x07")).tolist() == [[7]]
    with pytest.raises(ImportError, match=r"a\.png.*pip install pillow"):
        read_image(tmp_path / "a.png")


def test_importing_loads_neither_pillow_nor_the_network():
    code = "import sys, pls_core.faces; print({'PIL', 'urllib.request'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
