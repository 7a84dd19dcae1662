import numpy as np
import pytest

from pls_core import PLS, PLSDA, SNV, cross_validate, make_spectra


def test_the_seed_decides_the_spectra():
    assert np.array_equal(make_spectra().X, make_spectra().X)
    assert not np.array_equal(make_spectra().X, make_spectra(seed=1).X)


@pytest.mark.parametrize("n, p", [(1, 1), (7, 33), (10, 3000)])
def test_every_row_and_column_has_its_own_name(n, p):
    spectra = make_spectra(n, p)
    assert spectra.X.shape == (len(set(spectra.sample_names)), len(set(spectra.variable_names)))
    assert spectra.X.shape == (n, p) and spectra.y.shape == spectra.groups.shape == (n,)
    assert [float(name.split()[0]) for name in spectra.variable_names] == spectra.axis.tolist()


def test_the_default_spectra_show_what_the_examples_teach():
    spectra = make_spectra()
    X, y = spectra.X, spectra.y
    plain = cross_validate(PLS(), X, y).error[0]
    assert cross_validate(PLS(steps=[SNV()]), X, y).error[0] < plain < y.std() / 3
    assert cross_validate(PLS(), X, y, groups=spectra.groups).error[0] > plain
    assert cross_validate(PLSDA(), X, spectra.classes).error[0] < 0.1
