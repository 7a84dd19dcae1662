import pytest

from pls_core import KernelPLS, bootstrap, diagnose, make_spectra, plots, stability, variables

GRAIN = make_spectra(30, 20)


def test_what_needs_loadings_says_that_a_curved_kernel_has_none():
    model = KernelPLS(2, gamma=0.1).fit(GRAIN.X, GRAIN.y)
    for inspect in (diagnose, stability, bootstrap):
        with pytest.raises(TypeError, match="curved kernel.*AutoPLS"):
            inspect(model, GRAIN.X, GRAIN.y)
    for inspect in (variables, plots.vip, plots.coefficients, plots.loadings):
        with pytest.raises(TypeError, match="curved kernel.*AutoPLS"):
            inspect(model)


def test_a_plot_of_a_linear_kernel_points_to_pls():
    with pytest.raises(TypeError, match="the PLS that it equals"):
        plots.vip(KernelPLS(2, "linear").fit(GRAIN.X, GRAIN.y))
