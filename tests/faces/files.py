"""Writers of the files that the tests read."""

import tracemalloc
from contextlib import contextmanager

import numpy as np


def pgm_bytes(levels, white=255, gap=b"\n", plain=False):
    height, width = levels.shape
    header = gap.join([b"P2" if plain else b"P5", b"%d" % width, b"%d" % height, b"%d\n" % white])
    if plain:
        return header + b"\n".join(b" ".join(b"%d" % v for v in row) for row in levels) + b"\n"
    return header + np.asarray(levels).astype(">u2" if white > 255 else "u1").tobytes()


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
