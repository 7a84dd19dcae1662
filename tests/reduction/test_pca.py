import numpy as np
import pytest
from hypothesis import given

from pls_core import PCA
from pls_core.linalg import eigen
from tests.reference import reductions
from tests.support import assert_close, forced, problems, regression_data, same_signs


@pytest.mark.parametrize("route", ["chosen", "gram", "scatter"])
@given(problems())
def test_all_components_equal_the_svd_and_restore_the_rows(route, problem):
    with forced(route):
        model = PCA(scale=problem.scale).fit(problem.X)
    Z, mean, divisor = reductions.standardised(problem.X, problem.scale)
    variances = np.linalg.svd(Z, compute_uv=False)[: problem.rank] ** 2 / (len(Z) - 1)
    assert_close(model.explained_variance_, variances)
    assert_close(model.explained_variance_ratio_, variances / variances.sum())
    assert_close(model.components_ @ model.components_.T, np.eye(problem.rank))
    assert_close((model.inverse_transform(model.transform(problem.X)) - mean) / divisor, Z)


@pytest.mark.parametrize("jitter, rank", [(0, 9), (1e-7, 29)])
def test_replicates_add_components_only_if_they_differ(jitter, rank):
    random = np.random.default_rng(0)
    X = random.normal(size=(10, 500)).repeat(3, axis=0) + jitter * random.normal(size=(30, 500))
    with forced("gram"):
        model = PCA().fit(X)
    variances = np.linalg.svd(X - X.mean(axis=0), compute_uv=False)[:rank] ** 2 / 29
    np.testing.assert_allclose(model.explained_variance_, variances, rtol=1e-6)


@pytest.mark.parametrize("share", [0.3, 0.9, 0.999, 1.0])
def test_a_share_takes_the_fewest_components_that_reach_it(share):
    X, _ = regression_data()
    reached = np.cumsum(PCA(share).fit(X).explained_variance_ratio_)
    assert reached[-1] >= share - 1e-12 and (reached[:-1] < share).all()


@pytest.mark.parametrize("shape", [(600, 640), (640, 600), (1300, 1250)])
def test_krylov_route_equals_the_svd(shape, monkeypatch):
    random = np.random.default_rng(0)
    X = random.normal(size=(shape[0], 20)) @ random.normal(size=(20, shape[1])) + random.normal(
        size=shape
    )
    answers, krylov = [], eigen.krylov_eigenpairs
    monkeypatch.setattr(
        eigen, "krylov_eigenpairs", lambda *args: answers.append(krylov(*args)) or answers[-1]
    )
    found = PCA(3).fit(X).components_.T
    assert len(answers) == 1 and answers[0] is not None
    Z = X - X.mean(axis=0)
    assert_close(found, same_signs(np.linalg.eigh(Z.T @ Z)[1][:, :-4:-1], found), 1e-11)
