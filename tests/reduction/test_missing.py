import numpy as np
import pytest
from sklearn.base import clone, is_classifier

from pls_core import PCA, PCADA, PCR, PLS, PLSDA, SNV, cross_validate
from tests.reference import missing
from tests.reference.refits import refit
from tests.support import assert_close, class_data, regression_data


def with_gaps(X, share=0.08):
    return np.where(np.random.default_rng(1).random(X.shape) < share, np.nan, X)


@pytest.mark.parametrize("kind, q", [(PLS, 1), (PLS, 3), (PCR, 2)])
def test_equals_the_classical_iteration(kind, q):
    X, Y = regression_data(26, 8, q)
    gapped, Y = with_gaps(X), Y.reshape(26, q)
    model = kind(2, missing="skip").fit(gapped[:20], Y[:20])
    for new in (gapped[20:], X[20:]):
        assert_close(model.predict(new), missing.predict(gapped[:20], Y[:20], new, 2, kind is PCR))
    assert_close(model.predict(X), X @ model.coef_.T + model.intercept_)
    assert_close(model.x_scores_, model.transform(gapped[:20]))


def test_a_model_of_complete_rows_scores_incomplete_ones():
    X, Y = regression_data()
    assert_close(
        PLS(3, missing="skip").fit(X, Y).predict(with_gaps(X)),
        missing.predict(X, Y, with_gaps(X), 3, False),
    )


@pytest.mark.parametrize(
    "model", [PLS(2), PLS(), PLS(2, keep=5, steps=[SNV()]), PCR(2), PLSDA(2), PCADA(2)], ids=repr
)
@pytest.mark.parametrize("share", [0.006, 0.08])
def test_cross_validation_equals_refitting(model, share):
    X, y = class_data(18) if is_classifier(model) else regression_data(18, q=1)
    model, X, folds = (
        clone(model).set_params(missing="skip"),
        with_gaps(X, share),
        np.arange(18) % 3,
    )
    assert np.isnan(X).any()
    assert_close(cross_validate(model, X, y, cv=folds).predictions[-1], refit(model, X, y, folds))


def test_weights_equal_duplicates_and_an_empty_column_is_as_if_absent():
    X, Y = regression_data()
    X, counts = with_gaps(X), np.arange(30) % 3
    padded = np.column_stack([X, np.full(30, np.nan)])
    assert_close(
        PLS(2, missing="skip").fit(padded, Y, counts).predict(padded),
        PLS(2, missing="skip").fit(X.repeat(counts, 0), Y.repeat(counts, 0)).predict(X),
    )


def test_pca_fills_the_gaps_of_a_low_rank_table():
    random = np.random.default_rng(0)
    X = random.normal(size=(200, 2)) * [4, 1] @ random.normal(size=(2, 60))
    model = PCA(0.99, missing="skip").fit(with_gaps(X))
    assert model.n_components_ == 2
    assert np.std(model.inverse_transform(model.transform(with_gaps(X))) - X) < 0.05 * X.std()


def test_infinity_and_empty_rows_are_refused():
    X, Y = regression_data()
    X, model = with_gaps(X), PLS(2, missing="skip").fit(X, Y)
    for cells, message in (
        (np.s_[4, 1], "inf at row 4, column 1"),
        (np.s_[4], "row 4 of X has no"),
    ):
        spoilt = X.copy()
        spoilt[cells] = np.inf if "inf" in message else np.nan
        for use in (
            model.predict,
            lambda rows: clone(model).fit(rows, Y),
            lambda rows: cross_validate(model, rows, Y, cv=3),
        ):
            with pytest.raises(ValueError, match=message):
                use(spoilt)
