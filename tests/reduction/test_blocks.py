import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pls_core import PCA, PCR, PLS, Crop, SparsePLS
from tests.support import assert_close, regression_data, seeds

BLOCKS = {"wide": range(9), "narrow": [9, 10, 11]}


@pytest.mark.parametrize(
    "model", [PLS(3), PLS(3, keep=6), PCR(3), PCA(3), SparsePLS(3, 4)], ids=repr
)
@given(seed=seeds, power=st.sampled_from([0, 0.5, 1]))
def test_it_equals_giving_each_block_the_same_variance_by_hand(model, seed, power):
    X, y = regression_data(20, 12, 1, seed)
    Z = (X - X.mean(axis=0)) / X.std(axis=0) ** power
    for columns in BLOCKS.values():
        Z[:, columns] /= np.linalg.norm(Z[:, columns])
    scale, use = {0: False, 0.5: "pareto", 1: True}[power], getattr(type(model), "predict", None)
    ours = model.set_params(scale=scale, blocks=BLOCKS).fit(X + 1e4, y)
    shares, found = ours.x_variance_ratio_, use and use(ours, X + 1e4)
    assert sum(ours.block_importance_.values()) == pytest.approx(1)
    by_hand = model.set_params(scale=False, blocks=None).fit(Z, y)
    assert_close(shares, by_hand.x_variance_ratio_)
    if use:
        assert_close(found, use(by_hand, Z))


def test_blocks_by_name_number_slice_or_mask_agree_and_follow_the_steps():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 12)), columns=np.arange(12.0) + 900)
    ways = [
        BLOCKS,
        {"wide": X.columns[:9], "narrow": ["909", "910", "911"]},
        {"wide": slice(9), "narrow": np.arange(12) >= 9},
    ]
    first, *rest = (PLS(2, steps=[Crop((903, 911))], blocks=way).fit(X, X[910]) for way in ways)
    assert_close(first.block_importance_["narrow"], np.sum(first.vip_[-3:] ** 2) / 9)
    for other in rest:
        assert_close(other.coef_, first.coef_)


@pytest.mark.parametrize(
    "blocks, message",
    [
        ({"a": range(9)}, "in no block"),
        ({"a": range(12), "b": [3]}, "more than one block"),
        ({"a": ["x"]}, "X has none"),
        ({"a": []}, "must list"),
        ([range(12)], "blocks is"),
    ],
)
def test_bad_blocks_are_explained(blocks, message):
    with pytest.raises(ValueError, match=message):
        PLS(2, blocks=blocks).fit(*regression_data(20, 12, 1, 0))


@pytest.mark.parametrize("labels", [np.arange(12)[::-1], 1000 + 2 * np.arange(12)])
def test_whole_numbers_that_label_a_frame_are_not_positions(labels):
    X, y = regression_data(20, 12, 1, 0)
    frame = pd.DataFrame(X, columns=labels)
    by_label = PLS(2, blocks={"wide": frame.columns[:9], "narrow": list(labels[9:])}).fit(frame, y)
    assert_close(by_label.coef_, PLS(2, blocks=BLOCKS).fit(X, y).coef_)
