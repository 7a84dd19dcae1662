"""Writers of the files that the tests read."""

import struct
import tracemalloc
from contextlib import contextmanager

import numpy as np


def pgm_bytes(levels, white=255, gap=b"\n", plain=False):
    height, width = levels.shape
    header = gap.join([b"P2" if plain else b"P5", b"%d" % width, b"%d" % height, b"%d\n" % white])
    if plain:
        return header + b"\n".join(b" ".join(b"%d" % v for v in row) for row in levels) + b"\n"
    return header + np.asarray(levels).astype(">u2" if white > 255 else "u1").tobytes()


def tiff_bytes(levels, bits, white_is_zero=False):
    """Unsigned grey levels in one little-endian strip. At 12 bits the width must be even."""
    height, width = levels.shape
    if bits == 12:
        strip = bytes.fromhex("".join(f"{level:03x}" for level in levels.flat))
    else:
        strip = levels.astype(f"<u{bits // 8}").tobytes()
    tags = {256: width, 257: height, 258: bits, 262: not white_is_zero, 273: 8, 279: len(strip)}
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    directory = struct.pack("<H", len(tags)) + entries + bytes(4)
    return b"II*\0" + struct.pack("<I", 8 + len(strip)) + strip + directory


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def noise(*shape, seed=0):
    return np.random.default_rng(seed).integers(0, 256, shape, dtype=np.uint8)


@contextmanager
def allocating_under(n_bytes):
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < n_bytes
    finally:
        tracemalloc.stop()
