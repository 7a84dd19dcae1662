import numpy as np
import pytest

from pls_core import kennard_stone

RNG = np.random.default_rng(0)
TABLES = {
    "cloud": RNG.normal(size=(700, 6)),
    "ties and copies": RNG.integers(5, size=(600, 3)) * 1.0,
    "copies": np.tile(RNG.normal(size=(150, 20)), (3, 1)),
    "constant": np.ones((300, 2)),
    "offset": 1e9 + RNG.normal(size=(300, 4)),
    "one row": np.ones((1, 2)),
}


def naive(X):
    distances = ((X[:, None] - X) ** 2).sum(axis=2)
    chosen = [int(distances.max(axis=1).argmax())]
    while len(chosen) < len(X):
        nearest = distances[chosen].min(axis=0)
        nearest[chosen] = -1
        chosen.append(int(nearest.argmax()))
    return chosen


@pytest.mark.parametrize("name", TABLES)
def test_equals_the_naive_choice_in_any_unit(name):
    X, expected = TABLES[name], naive(TABLES[name])
    for unit in (1, 2.0**600, 2.0**-600):
        assert kennard_stone(X * unit, len(X)).tolist() == expected
    assert kennard_stone(X, 1).tolist() == expected[:1]


def test_bad_input_is_refused():
    with pytest.raises(ValueError, match="the 2 rows"):
        kennard_stone([[0], [1]], 3)
    with pytest.raises(ValueError, match="NaN at row 1"):
        kennard_stone([[0], [np.nan]], 2)
