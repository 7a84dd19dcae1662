"""Each shortcut for an awkward shape, against the loop that it stands for."""

from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.data import smooth_spectra
from pls_core import (
    MSC,
    PCR,
    PLS,
    PLSDA,
    SNV,
    cross_validate,
    jackknife,
    make_spectra,
    permutation_test,
)
from pls_core.linalg import gram, memory
from pls_core.reduction.engine import resampling
from pls_core.reduction.missing import IncompleteData
from pls_core.reduction.reducer import LinearReducer
from pls_core.reduction.skipping import SkipMissingReducer
from pls_core.validation.permutation import draw_permutations
from pls_core.validation.statistics import sign_flip_p_values
from tests.reference import reductions
from tests.reference.refits import refit, refit_every_count
from tests.support import (
    assert_close,
    class_data,
    forced,
    may_stop_early,
    regression_data,
    routes_for,
    seeds,
)

scales = st.sampled_from([True, False, "pareto"])


@pytest.mark.parametrize("algorithm", ["nipals", "simpls"])
@given(seed=seeds, p=st.sampled_from([1, 4, 30]))
def test_more_responses_than_rows_or_variables(algorithm, seed, p):
    (X, Y), count, folds = regression_data(14, p, 45, seed), min(p, 3), np.arange(14) % 3
    model = PLS(count, algorithm)
    assert_close(
        model.fit(X, Y).predict(X), reductions.fit(algorithm, X, Y, count, True).predict(X)
    )
    expected = refit_every_count(model, X, Y, folds, None)
    for route in routes_for(model):
        with forced(route):
            assert_close(cross_validate(model, X, Y, cv=folds).predictions, expected)


@given(seed=seeds, scale=scales, weighted=st.booleans(), kind=st.sampled_from([PLS, PLSDA]))
def test_msc_in_one_batch_equals_learning_it_in_each_fold(seed, scale, weighted, kind):
    spectra, folds = make_spectra(18, 30, seed), np.arange(18) % 6
    X, y = spectra.X, spectra.y if kind is PLS else spectra.classes
    model, weights = (
        kind(3, scale=scale, steps=[SNV(), MSC()][seed % 2 :]),
        1 + np.arange(18) % 3 * weighted,
    )
    with mock.patch.object(MSC, "learn", side_effect=AssertionError):
        batched = cross_validate(model, X, y, cv=folds, sample_weight=weights)
    with mock.patch.object(MSC, "stretch", return_value=None):
        looped = cross_validate(model, X, y, cv=folds, sample_weight=weights)
    assert_close(
        *(np.diff(r.scores) if kind is PLSDA else r.predictions for r in (batched, looped))
    )


@pytest.mark.parametrize("spoil", [lambda row: 1.0, lambda row: -row, lambda row: row * 1e9])
def test_msc_with_a_wild_row_still_equals_refitting(spoil):
    spectra, folds, model = make_spectra(12, 30), np.arange(12), PLS(3, steps=[MSC()])
    X = spectra.X.copy()
    X[4] = spoil(X[4])
    expected = refit_every_count(model, X, spectra.y, folds, None)
    assert_close(cross_validate(model, X, spectra.y, cv=folds).predictions, expected)


@given(seed=seeds, p=st.sampled_from([6, 40]), gaps=st.integers(1, 9), scale=scales)
def test_a_few_gaps_in_one_batch_equal_refitting(seed, p, gaps, scale):
    (X, y), random = regression_data(20, p, 1, seed), np.random.default_rng(seed)
    X[random.choice(20, gaps, replace=False), random.integers(p, size=gaps)] = np.nan
    model, folds, weights = (
        PLS(3, scale=scale, missing="skip"),
        np.arange(20) % 5,
        random.integers(1, 4, 20),
    )
    with mock.patch.object(SkipMissingReducer, "fit", side_effect=AssertionError):
        found = cross_validate(model, X, y, cv=folds, sample_weight=weights)
    assert_close(found.predictions, refit_every_count(model, X, y, folds, weights))


@pytest.mark.filterwarnings("ignore::pls_core.FewerComponentsWarning")
@given(seed=seeds, rank=st.integers(1, 5), q=st.integers(1, 2), scale=scales)
def test_folds_that_run_out_of_rank_together_equal_refitting(seed, rank, q, scale):
    random, folds = np.random.default_rng(seed), np.arange(16) % 8
    amounts = random.random((16, rank))
    X, Y = amounts @ random.random((rank, 40)), amounts @ random.random((rank, q))
    Y += seed % 2 * random.normal(size=Y.shape)
    with mock.patch.object(LinearReducer, "fit", side_effect=AssertionError):
        found = cross_validate(PLS(7, scale=scale), X, Y, cv=folds)
    assert (found.fold_components == rank).all()
    assert_close(found.predictions[-1], refit(PLS(rank, scale=scale), X, Y, folds, None))


@pytest.mark.parametrize("model", [PLS(3), PLSDA(3), PCR(3), PLS(3, scale="pareto")], ids=repr)
def test_summing_grams_over_blocks_of_columns_equals_one_product(model):
    X, y = class_data(12, 3000, seed=0)
    X[:, 7] = 1
    y = y if isinstance(model, PLSDA) else y + X[:, 0]

    def results():
        found = cross_validate(model, X, y, cv="loo")
        held = np.diff(found.scores) if isinstance(model, PLSDA) else found.predictions
        return held, jackknife(model.fit(X, y), X, y).sd

    expected = results()
    with (
        mock.patch.multiple(memory, BATCH_CELLS=30_000, BLOCK_CELLS=20_000),
        mock.patch.object(resampling.costs, "cheapest_route", return_value="gram"),
        mock.patch.object(resampling, "SummedGram", wraps=gram.SummedGram) as summed,
    ):
        for found, wanted in zip(results(), expected):
            assert_close(found, wanted)
    assert summed.called


@settings(max_examples=6)
@given(seed=seeds, q=st.integers(1, 2), cv=st.sampled_from([None, 3]), grouped=st.booleans())
def test_nested_shuffles_in_batches_equal_validating_each(seed, q, cv, grouped):
    (X, y), groups = regression_data(26, 40, q, seed), np.arange(26) // 2 if grouped else None
    found = permutation_test(PLS(), X, y, 4, cv=cv, groups=groups, statistic="error")
    orders = draw_permutations(PLS().dataset(X, y, None, groups), range(4), 0)
    expected = [cross_validate(PLS(), X, y[order], cv, groups).error[0] for order in orders]
    assert_close(found.permuted_errors, expected)
    assert_close(found.error, cross_validate(PLS(), X, y, cv, groups).error[0])


@pytest.mark.parametrize("tails", [2, 50])
def test_flipping_only_the_largest_signs_gives_the_same_p_values(tails):
    random = np.random.default_rng(0)
    differences = random.standard_t(tails, (6, 2000)) + 0.02
    sums = random.choice([-1, 1], (9999, 2000)) @ differences.T
    expected = (sums >= differences.sum(axis=1)).mean(axis=0)
    found = sign_flip_p_values(differences, 9999, 0, two_sided=False)
    assert (
        np.abs(found - expected) <= 4 * np.sqrt(2 * expected * (1 - expected) / 9999) + 2e-4
    ).all()


def test_without_calibration_a_classifier_gives_the_same_labels():
    X, y = class_data(40, 12, seed=0, gap=0.5)
    plain = PLSDA(3, calibrate=False).fit(X, y)
    assert plain.temperature_ == 1 and (plain.predict(X) == PLSDA(3).fit(X, y).predict(X)).all()


def test_a_missing_cell_stays_in_one_batch_when_y_is_fitted_almost_exactly():
    spectra = make_spectra(40, 200)
    X, model = spectra.X.copy(), PLS(20, missing="skip")
    X[3, 100] = np.nan
    assert 1 - model.fit(X, spectra.y).score(X, spectra.y) < 1e-7
    with mock.patch.object(IncompleteData, "from_arrays", side_effect=AssertionError("refitted")):
        batched = cross_validate(model, X, spectra.y, "loo").predictions[-1]
    left_out = np.eye(len(X), dtype=bool)
    looped = [model.fit(X[~row], spectra.y[~row]).predict(X[row])[0] for row in left_out]
    np.testing.assert_allclose(batched, looped, rtol=1e-9)


@pytest.mark.parametrize("rank, K, max_refits", [(6, 13, 1), (3, 12, 9), (20, 20, 1)])
def test_a_missing_cell_in_noiseless_spectra_is_refitted_only_where_digits_lack(
    rank, K, max_refits
):
    X, y = smooth_spectra(rank, noise=0)
    X[3, 100] = np.nan
    model, folds = PLS(K, missing="skip"), np.arange(90) % 9
    with mock.patch.object(
        IncompleteData, "from_arrays", wraps=IncompleteData.from_arrays
    ) as refits:
        with may_stop_early():
            batched = cross_validate(model, X, y, folds).predictions[-1]
    assert refits.call_count <= max_refits
    assert_close(batched, refit(model, X, y, folds))
