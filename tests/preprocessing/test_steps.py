import numpy as np
import pytest
from scipy.signal import savgol_filter

from pls_core import MSC, PLS, SNV, SavitzkyGolay, preprocess
from tests.support import assert_close, regression_data

SPECTRA = regression_data(12, 40)[0] + 5 * np.sin(np.arange(40) / 5)


def test_snv_standardises_each_spectrum():
    centred = SPECTRA - SPECTRA.mean(axis=1, keepdims=True)
    assert_close(preprocess([SNV()], SPECTRA), centred / SPECTRA.std(axis=1, ddof=1, keepdims=True))


@pytest.mark.parametrize("reference", [None, SPECTRA[3]], ids=["mean", "given"])
def test_msc_undoes_the_line_fitted_against_the_reference(reference):
    lines = np.polyfit(SPECTRA.mean(axis=0) if reference is None else reference, SPECTRA.T, 1)
    assert_close(preprocess([MSC(reference)], SPECTRA), ((SPECTRA.T - lines[1]) / lines[0]).T)


@pytest.mark.parametrize(
    "window, degree, derivative", [(1, 0, 0), (5, 2, 0), (11, 2, 1), (15, 4, 2), (39, 3, 3)]
)
def test_savitzky_golay_equals_scipy(window, degree, derivative):
    assert_close(
        preprocess([SavitzkyGolay(window, degree, derivative, 2.0)], SPECTRA),
        savgol_filter(SPECTRA, window, degree, derivative, 2.0),
    )


def test_a_model_applies_the_steps_that_it_learned():
    y, steps = SPECTRA[:, 0], [SavitzkyGolay(7), MSC()]
    smooth = preprocess(steps[:1], SPECTRA)
    corrected = preprocess([MSC(smooth[:9].mean(axis=0))], smooth)
    assert_close(
        PLS(2, steps=steps).fit(SPECTRA[:9], y[:9]).predict(SPECTRA[9:]),
        PLS(2).fit(corrected[:9], y[:9]).predict(corrected[9:]),
    )


@pytest.mark.parametrize("step", [SNV(), MSC(SPECTRA[0])], ids=repr)
def test_flat_spectra_stay_flat_and_missing_cells_are_skipped(step):
    assert np.ptp(preprocess([step], np.full((1, 40), 0.1))) == 0
    gapped = np.where(np.arange(40) == 0, np.nan, SPECTRA)
    rest = MSC(SPECTRA[0, 1:]) if isinstance(step, MSC) else step
    assert_close(preprocess([step], gapped)[:, 1:], preprocess([rest], SPECTRA[:, 1:]))
    with pytest.raises(ValueError, match=r"NaN at row 0, column 0 \(12 in all\)"):
        PLS(2, steps=[step]).fit(gapped, SPECTRA[:, 1])


@pytest.mark.parametrize(
    "settings, name",
    [((4,), "window"), ((5, 5), "degree"), ((5, 2, 3), "derivative"), ((41,), "window")],
)
def test_bad_windows_are_explained(settings, name):
    with pytest.raises(ValueError, match=f"{name} is .*; it must be"):
        preprocess([SavitzkyGolay(*settings)], SPECTRA)
