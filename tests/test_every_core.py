"""Whole jobs give the same results on threads, and use them only where that is safe and pays."""

import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold
from threadpoolctl import threadpool_limits

from pls_core import (
    LDA,
    MSC,
    PCR,
    PLS,
    PLSDA,
    SIMCA,
    SNV,
    AutoPLS,
    AutoPLSDA,
    KernelPLS,
    Search,
    SparsePLSDA,
    bootstrap,
    cross_validate,
    make_spectra,
    permutation_test,
)
from pls_core.core import progress
from pls_core.faces import FaceRecognizer, descriptors, gallery, make_faces, paper
from pls_core.learners.auto import averaging
from pls_core.linalg import costs, memory, threads
from tests.support import assert_close, peak_bytes, regression_data

SPECTRA = make_spectra(40, 60)
X, AMOUNTS = SPECTRA.X, SPECTRA.y
CLASSES = np.digitize(AMOUNTS, np.quantile(AMOUNTS, [0.3, 0.6]))


@pytest.fixture
def pools(monkeypatch):
    """Allow three threads, and list the size of each pool that starts."""
    sizes, run = [], threads._run_on_threads
    monkeypatch.setattr(threads, "_run_on_threads", lambda *job: sizes.append(job[-1]) or run(*job))
    with threadpool_limits(3, "blas"):
        yield sizes


@pytest.fixture
def eager(monkeypatch):
    """Let even the smallest job use threads."""
    monkeypatch.setattr(memory, "_MIN_CELLS_FOR_THREADS", 1)
    monkeypatch.setattr(costs, "_PIECE", 1)
    monkeypatch.setattr(costs, "_MAX_SHARE_OF_HALF", np.inf)
    monkeypatch.setattr(averaging, "_MIN_ROWS_FOR_FITS_ON_THREADS", 1)
    monkeypatch.setattr(averaging, "_MIN_ROWS_FOR_MEMBERS_ON_THREADS", 1)
    monkeypatch.setattr(descriptors, "_MIN_CHUNKS_FOR_THREADS", 2)
    monkeypatch.setattr(gallery, "_MIN_BLOCKS_PER_THREAD", 1)


def validate(model, y, **options):
    result = cross_validate(model, X, y, 5, **options)
    return result.predictions if y is AMOUNTS else result.probabilities()


def permute(model, y):
    result = permutation_test(model, X, y, 6, cv=4)
    return np.array([result.permuted, result.null_q2, result.null_r2y])


def recognise():
    faces = make_faces(6, 4)
    return FaceRecognizer().fit(faces.images, faces.target).decision_function(faces.images[:, ::-1])


JOBS = {
    "folds": lambda: validate(PLS(4), AMOUNTS, repeats=2),
    "nested folds": lambda: validate(PLS(), AMOUNTS),
    "principal components": lambda: validate(PCR(4), AMOUNTS),
    "a learned step": lambda: validate(PLS(3, steps=[MSC(), SNV()]), AMOUNTS),
    "a search": lambda: validate(Search(PLS(), {"scale": [True, False]}), AMOUNTS),
    "a kernel": lambda: validate(KernelPLS(3), AMOUNTS),
    "automatic folds": lambda: validate(AutoPLSDA(), CLASSES),
    "calibrated folds": lambda: validate(PLSDA(3), CLASSES, calibrate=True),
    "a discriminant": lambda: validate(LDA(), CLASSES),
    "inner folds": lambda: SparsePLSDA(2, keep=9).fit(X, CLASSES).predict_proba(X),
    "members": lambda: AutoPLS().fit(X, AMOUNTS).predict(X),
    "permutations": lambda: permute(PLSDA(2), CLASSES),
    "nested permutations": lambda: permute(PLS(), AMOUNTS),
    "permutations in turn": lambda: permute(PLSDA(), CLASSES),
    "resamples": lambda: bootstrap(PLS(3).fit(X, AMOUNTS), X, AMOUNTS, n_resamples=40).lower,
    "the paper": lambda: list(
        paper.reproduce(make_faces(4, 5).block_average(8), [3]).predictions["refitted"].values()
    ),
    "images": recognise,
}


@pytest.mark.parametrize("name", JOBS)
def test_a_job_gives_the_same_result_on_three_threads_as_on_one(name, pools, eager):
    with threadpool_limits(1, "blas"):
        expected = JOBS[name]()
    assert not pools
    assert_close(JOBS[name](), expected, 1e-5 if name == "images" else 1e-8)  # those are float32
    assert max(pools) > 1


@pytest.mark.parametrize("name", ["folds", "nested folds", "members", "permutations", "resamples"])
def test_a_small_job_starts_no_thread(name, pools):
    JOBS[name]()
    assert not pools


def test_a_large_job_uses_threads_by_default_within_one_memory_budget(pools):
    X, y = regression_data(400, 600, q=1)

    def peak():
        return peak_bytes(lambda: cross_validate(PLS(20), X, y, "loo"))

    with threadpool_limits(1, "blas"):
        alone = peak()
    assert peak() < 1.5 * alone and pools == [3]


def test_a_bad_cell_is_named_from_a_thread(pools, eager):
    bad = X.copy()
    bad[7, 11] = np.nan
    with pytest.raises(ValueError, match="row 7, column 11"):
        cross_validate(PLS(3), bad, AMOUNTS)
    assert pools


def test_a_users_own_code_runs_only_on_the_users_thread(pools, eager):
    seen = set()

    def spy(base, method):
        def record(self, *arguments, **options):
            seen.add(threading.get_ident())
            return getattr(base, method)(self, *arguments, **options)

        return type(base.__name__, (base,), {method: record})

    steps = [spy(MSC, "learn")(), SNV()]
    for model in (
        PLS(steps=steps),
        AutoPLS(steps=steps),
        KernelPLS(2, steps=steps),
        Search(PLS(2), {"steps": [None, steps]}),
        spy(Ridge, "fit")(),
    ):
        cross_validate(model, X, AMOUNTS, 3)
    cross_validate(SIMCA(2, steps=steps), X, CLASSES, 3)
    cross_validate(PLSDA(2, steps=steps), X, CLASSES, 3, calibrate=True)
    permutation_test(PLS(2, steps=steps), X, AMOUNTS, 4, cv=3)
    permutation_test(PLSDA(), X, CLASSES, 4, cv=spy(KFold, "split")(3))
    bootstrap(PLS(2, steps=steps).fit(X, AMOUNTS), X, AMOUNTS, n_resamples=40)
    assert seen == {threading.get_ident()}


class CountingExecutor(ThreadPoolExecutor):
    pieces = 0

    def submit(self, *job):
        self.pieces += 1
        return super().submit(*job)


@pytest.mark.parametrize(
    "job, pieces",
    [
        (lambda **given: cross_validate(PLS(5), X, AMOUNTS, "loo", **given), 1),
        (lambda **given: permutation_test(PLS(2), X, AMOUNTS, 99, **given), 1),
        (lambda **given: cross_validate(Ridge(), X, AMOUNTS, 6, **given), 6),
        (lambda **given: cross_validate(AutoPLS(), X, AMOUNTS, 3, **given), 3),
    ],
)
def test_an_executor_gets_whole_batches_but_separate_fits_apart(job, pieces):
    with CountingExecutor(2) as executor:
        job(executor=executor)
    assert executor.pieces == pieces


def test_a_users_pool_of_threads_has_blas_held_to_one_and_then_restored(pools):
    limits = []

    class Watching(Ridge):
        def fit(self, X, y):
            limits.append(threads._blas_limit())
            return super().fit(X, y)

    with ThreadPoolExecutor(2) as executor:
        cross_validate(Watching(), X, AMOUNTS, 4, executor=executor)
    assert limits == [1] * 4 and threads.available() == 3


def test_the_progress_bar_appears_before_the_first_fold_ends(monkeypatch):
    written = []

    class Slow(Ridge):
        def fit(self, X, y):
            deadline = time.monotonic() + 20
            while not written and time.monotonic() < deadline:
                time.sleep(0.01)
            return super().fit(X, y)

    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0.05)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr(sys.stderr, "write", written.append)
    cross_validate(Slow(), X, AMOUNTS, 4)
    assert written[0].endswith("0/4")
