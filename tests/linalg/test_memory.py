"""Peak memory, as the allocator counts it."""

import numpy as np
import pytest
from sklearn.base import clone, is_classifier

from pls_core import LDA, PCA, PCR, PLS, PLSDA, QDA, cross_validate
from pls_core.linalg import blocks
from tests.support import assert_close, class_data, output, peak_bytes, regression_data

MEGABYTE = 2**20


@pytest.mark.parametrize("model", [PLS(5), PCA(5), PCR(5), LDA(), QDA()], ids=repr)
@pytest.mark.parametrize("shape", [(50000, 100), (250, 20000)])
@pytest.mark.parametrize("offset", [0, 1e6])
def test_a_fit_never_copies_a_large_table(model, shape, offset):
    X, y = (class_data if is_classifier(model) else regression_data)(*shape)
    X += offset
    kept = (
        X.nbytes if isinstance(model, QDA) and shape[0] < shape[1] else 0
    )  # its model is the rows
    assert peak_bytes(lambda: clone(model).fit(X, y)) < X.nbytes / 2 + kept


def test_calibrating_on_a_long_table_holds_out_only_a_sample():
    X, y = class_data(120000, 100, classes=5, gap=0.15)
    model = PLSDA(6)
    assert peak_bytes(lambda: model.fit(X, y)) < X.nbytes / 2
    assert model.predict_proba(X).max(axis=1).mean() == pytest.approx(model.score(X, y), abs=0.03)


@pytest.mark.parametrize("shape", [(10000, 20), (400, 3000)])
def test_cross_validation_memory_does_not_grow_with_the_folds(shape):
    X, y = regression_data(*shape, q=1)
    assert peak_bytes(lambda: cross_validate(PLS(3), X, y, cv="loo")) < 110 * MEGABYTE


@pytest.fixture
def mapped(tmp_path):
    X, y = regression_data(100000, 100, 1)
    np.save(tmp_path / "X.npy", X + 1e3)
    return np.load(tmp_path / "X.npy", mmap_mode="r"), y


def test_a_memory_map_is_read_in_blocks_and_gives_the_same_model(mapped):
    X, y = mapped
    model, results = PLS(), []
    for work in (
        lambda: model.fit(X, y),
        lambda: model.predict(X),
        lambda: results.append(cross_validate(PLS(3), X, y)),
    ):
        assert peak_bytes(work) < X.nbytes / 3
    assert_close(output(model, X), output(PLS().fit(np.array(X), y), np.array(X)))
    assert_close(results[0].predictions, cross_validate(PLS(3), np.array(X), y).predictions)


def test_a_memory_map_is_fitted_in_one_pass_and_cross_validated_in_two(mapped, monkeypatch):
    X, y = mapped
    passes, row_blocks = [], blocks.row_blocks

    def counting(source, *arguments, **options):
        parts = list(row_blocks(source, *arguments, **options))
        if np.may_share_memory(source, X) and source.size == X.size:
            passes.append(len(parts))
        return iter(parts)

    monkeypatch.setattr(blocks, "row_blocks", counting)
    PLS(3).fit(X, y)
    assert sum(count > 1 for count in passes) == 1
    cross_validate(PLS(3), X, y, cv=10)
    assert sum(count > 1 for count in passes) == 3
