import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from pls_core import LDA, load, save
from tests.support import assert_close, class_data, peak_bytes, same_signs, seeds


def pooled(X, y):
    residuals = X - np.array([X[y == g].mean(axis=0) for g in range(y.max() + 1)])[y]
    return residuals.T @ residuals / (len(y) - y.max() - 1)


@given(
    seed=seeds,
    p=st.sampled_from([2, 8, 60]),
    classes=st.integers(2, 5),
    shrinkage=st.sampled_from([0, 0.3, "oas", "auto"]),
    priors=st.sampled_from([None, "equal"]),
)
def test_coordinates_solve_fishers_eigenproblem(seed, p, classes, shrinkage, priors):
    X, y = class_data(31 if shrinkage else 91, p, classes, seed)
    model, S = LDA(shrinkage, priors=priors).fit(X, y), pooled(X, y)
    within = (1 - model.shrinkage_) * S + model.shrinkage_ * np.diag(S.diagonal())
    centre, V, K = model.priors_ @ model.means_, model.scalings_, min(p, classes - 1)
    between = (model.means_ - centre).T * model.priors_ @ (model.means_ - centre)
    values = np.sort(np.linalg.eigvals(np.linalg.solve(within, between)).real)[::-1][:K]
    assert_close(V.T @ within @ V, np.eye(K))
    assert_close(V.T @ between @ V, np.diag(values))
    assert_close(model.explained_variance_ratio_, values / values.sum())
    assert_close(model.transform(X), (X - centre) @ V)


def test_plain_coordinates_are_scikit_learns_but_for_the_divisor():
    X, y = class_data(50, 6, 4)
    ours, theirs = LDA(0).fit(X, y), LinearDiscriminantAnalysis().fit(X, y)
    expected = theirs.transform(X)
    expected /= np.sqrt(pooled(expected, y)[0, 0])  # some releases divide by n, not n - G
    assert_close(same_signs(ours.transform(X), expected), expected)
    assert_close(ours.explained_variance_ratio_, theirs.explained_variance_ratio_)


def test_units_and_offsets_change_no_coordinate():
    X, y = class_data(30, 5, 4)
    changed = (X + 1e4) * [1e-6, -1, 3, -1e6, 1]
    assert_close(LDA().fit_transform(changed, y), LDA().fit_transform(X, y))


def test_means_on_a_line_give_one_coordinate():
    X, y = class_data(30, 5, 3)
    X += y[:, None] - LDA().fit(X, y).means_[y]
    assert LDA().fit_transform(X, y).shape == (30, 1)


def test_a_stream_transforms_as_one_fit():
    (X, y), stream = class_data(60, 5), LDA()
    for rows in np.split(np.arange(60), 3):
        stream.partial_fit(X[rows], y[rows])
    assert_close(stream.transform(X), LDA().fit_transform(X, y))


def test_wide_data_need_no_matrix_of_the_variables():
    X, y = class_data(12, 4000)
    assert peak_bytes(lambda: LDA().fit_transform(X, y)) < 20 * X.nbytes


def test_frames_and_coordinates_survive_cloning_and_saving(tmp_path):
    pytest.importorskip("pandas")
    X, y = class_data(20, 50, gap=0.3)
    model = clone(LDA().set_output(transform="pandas")).fit(X, y)
    save(model, tmp_path / "model")
    frame = load(tmp_path / "model").transform(X)
    assert list(frame.columns) == ["lda0", "lda1"]
    assert_close(frame, model.transform(X))
