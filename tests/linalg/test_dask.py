"""On a real cluster of two worker processes, on loopback."""

import os
import signal
import time

import dask.array as da
import numpy as np
import pytest
from distributed import Client, LocalCluster, get_task_stream
from sklearn.base import clone, is_classifier

from pls_core import LDA, PCA, PCR, PLS, PLSDA, QDA, SNV, cross_validate, permutation_test
from tests.support import assert_close, class_data, output, regression_data

# The cluster's own sockets and futures are closed by the collector, after a worker is killed.
pytestmark = [
    pytest.mark.filterwarnings("ignore::ResourceWarning"),
    pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning"),
    pytest.mark.xdist_group("cluster"),
]
UNEVEN = (0, 1, 170, 0, 29, 100)


@pytest.fixture(scope="module")
def client():
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        with Client(cluster) as client:
            yield client


@pytest.mark.parametrize(
    "model",
    [PLS(3), PLS(), PLS(2, steps=[SNV()]), PCR(3), PCA(3), LDA(), QDA(), PLSDA(3)],
    ids=repr,
)
@pytest.mark.parametrize("wide", [False, True], ids=["tall", "wide"])
def test_results_equal_those_in_memory(client, model, wide):
    X, y = (class_data if is_classifier(model) else regression_data)(
        *(21, 300) if wide else (300, 7)
    )
    X += 1e8
    lazy = da.from_array(X, chunks=(-1, UNEVEN) if wide else (UNEVEN, (3, 4)))
    fitted, expected = clone(model).fit(lazy, da.from_array(y)), clone(model).fit(X, y)
    outputs = output(fitted, lazy)
    assert isinstance(outputs, da.Array)
    assert_close(outputs.compute(), output(expected, X))
    if hasattr(fitted, "coef_"):
        assert_close(fitted.coef_, expected.coef_)
    if not isinstance(model, PCA):
        ours, theirs = (cross_validate(model, table, y, cv=3) for table in (lazy, X))
        assert_close(ours.error, theirs.error)
        assert_close(ours.predictions, theirs.predictions)


def test_predictions_are_lazy_and_labels_keep_their_type(client):
    X, y = class_data()
    model = LDA().fit(X, np.array(["a", "bb", "c"])[y])
    assert list(model.predict(da.from_array(X, chunks=7)).compute()) == list(model.predict(X))
    never = da.from_array(X, chunks=7).map_blocks(lambda block: 1 / 0, meta=X[:0])
    assert model.predict_proba(never).shape == (30, 3)


def test_a_bad_cell_is_named_by_its_row_in_the_whole_array(client):
    X, y = regression_data(300, 7)
    X[222, 3] = np.nan
    with pytest.raises(ValueError, match="NaN at row 222, column 3"):
        PLS(2).fit(da.from_array(X, chunks=(UNEVEN, -1)), y)


def test_rank_deficient_data_are_redone_from_the_chunks(client):
    X, y = regression_data(300, 7)
    X[:, 0] = X[:, 1] + 1e-9 * X[:, 0]
    lazy = da.from_array(X, chunks=(100, -1))
    assert_close(
        PCA().fit(lazy).explained_variance_ ** 0.5, PCA().fit(X).explained_variance_ ** 0.5, 1e-13
    )
    assert_close(PLS(7).fit(lazy, y).predict(X), PLS(7).fit(X, y).predict(X), 1e-5)


def test_the_cluster_serves_as_an_executor(client):
    X, y = regression_data()
    executor = client.get_executor()
    assert_close(
        cross_validate(PLS(3), X, y, cv=4, executor=executor).predictions,
        cross_validate(PLS(3), X, y, cv=4).predictions,
    )
    assert_close(
        permutation_test(PLS(2), X, y, 9, cv=3, executor=executor).permuted_errors,
        permutation_test(PLS(2), X, y, 9, cv=3).permuted_errors,
    )


@pytest.mark.parametrize("shape, chunks", [((40000, 50), (2500, -1)), ((50, 40000), (-1, 2500))])
def test_no_task_ever_returns_much_of_X(client, shape, chunks):
    X = da.random.default_rng(0).normal(size=shape, chunks=chunks)
    y = np.random.default_rng(0).normal(size=shape[0])
    with get_task_stream(client) as stream:
        cross_validate(PLS(2), X, y, cv=3)
        PLS(2).fit(X, y)
    assert len(stream.data) > 16 and max(task["nbytes"] for task in stream.data) < X.nbytes / 8


def test_a_worker_killed_part_way_changes_nothing(client, tmp_path):
    X, y = regression_data(300, 7)
    X += 1e8

    def read(block, block_id=None):
        if block_id[0] == 5 and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), signal.SIGTERM if os.name == "nt" else signal.SIGKILL)
        time.sleep(0.01)
        return block

    lazy = da.from_array(X, chunks=(25, -1)).map_blocks(read, meta=X[:0])
    before = set(client.run(os.getpid).values())
    assert_close(PLS(3).fit(lazy, y).coef_, PLS(3).fit(X, y).coef_)
    (tmp_path / "killed").unlink()
    assert_close(cross_validate(PLS(3), lazy, y).error, cross_validate(PLS(3), X, y).error)
    client.wait_for_workers(2)
    assert (tmp_path / "killed").exists() and set(client.run(os.getpid).values()) != before
