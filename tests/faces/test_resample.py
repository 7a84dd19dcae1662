import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from PIL import Image

from pls_core.faces import block_average, resize

from .files import noise

sides = st.integers(1, 30)


@given(sides, sides, st.data())
def test_block_average_equals_a_loop_over_whole_blocks(height, width, data):
    block = data.draw(st.integers(1, min(height, width)))
    images = noise(2, height, width)
    expected = [
        [
            [image[i : i + block, j : j + block].mean() for j in range(0, width - block + 1, block)]
            for i in range(0, height - block + 1, block)
        ]
        for image in images
    ]
    assert_allclose(block_average(images, block), expected, rtol=1e-14)


@pytest.mark.parametrize("block", [0, -1, 6, 2.0])
def test_an_impossible_block_is_refused(block):
    with pytest.raises(ValueError, match="from 1 to 5"):
        block_average(noise(8, 5), block)


@given(sides, sides, sides, sides)
def test_resize_equals_pillow(height, width, new_height, new_width):
    images = noise(2, height, width)
    expected = [
        Image.fromarray(np.float32(image)).resize((new_width, new_height), Image.BILINEAR)
        for image in images
    ]
    # Pillow works in float32.
    assert_allclose(resize(images, (new_height, new_width)), np.array(expected), atol=1e-4)
