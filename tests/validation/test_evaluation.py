import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from sklearn.svm import SVC

from pls_core import LDA, PLS, PLSDA, NotFittedError, cross_validate, evaluate
from tests.support import assert_close

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(80, 5)), [f"s{row}" for row in range(80)], list("abcde"))
Y = pd.DataFrame({"fat": X.a + X.b, "oil": 9 * X.c}) + RNG.normal(size=(80, 2))
LABELS = np.array(list("pqr"))[(X.to_numpy()[:, :3] + RNG.normal(size=(80, 3))).argmax(axis=1)]


@pytest.mark.parametrize("model", [PLS(3), PLS(), Ridge()], ids=repr)
def test_figures_of_merit_follow_their_definitions(model):
    result = evaluate(model.fit(X[:50], Y[:50]), X[50:].iloc[:, ::-1], Y[50:])
    predicted, measured = model.predict(X[50:]), Y[50:].to_numpy()
    errors = predicted - measured
    assert_close(result.rmse[-1], np.sqrt((errors**2).mean(axis=0)))
    assert_close(result.bias[-1], errors.mean(axis=0))
    assert_close(result.sep[-1], errors.std(axis=0, ddof=1))
    assert_close(result.rpd[-1], measured.std(axis=0, ddof=1) / errors.std(axis=0, ddof=1))
    assert_close(
        result.slope[-1], [np.polyfit(*pair, 1)[0] for pair in zip(measured.T, predicted.T)]
    )
    assert result.is_test and result.sample_names == tuple(X.index[50:])
    assert "RMSEP" in repr(result)
    assert not any(word in repr(result) for word in ("CV", "fold", "least", "highest"))


def test_every_count_is_given_and_responses_are_matched_by_name():
    model = PLS(3).fit(X[:50], Y[:50])
    result = evaluate(model, X[50:], Y[50:][["oil", "fat"]])
    assert_close(result.predictions, [model.predict(X[50:], k) for k in (1, 2, 3)])
    assert_close(result.y, Y[50:].to_numpy())


def test_weights_count_rows_and_repeats_do_not():
    model, weights = PLS(2).fit(X[:50], Y[:50]), np.arange(80) % 3
    rows = np.repeat(np.arange(80), weights)
    a, b = evaluate(model, X, Y, sample_weight=weights), evaluate(model, X.iloc[rows], Y.iloc[rows])
    for name in ("rmse", "bias", "sep", "slope", "rpd"):
        assert_close(getattr(a, name), getattr(b, name))
    result = cross_validate(model, X, Y, 4, repeats=3)
    assert_close(result.sep, (result.predictions - result.y).std(axis=1) * np.sqrt(80 / 79))
    assert not result.is_test and result.sample_names == tuple(X.index)
    assert cross_validate(model, X.reset_index(drop=True), Y.to_numpy(), 4).sample_names is None


@pytest.mark.parametrize("model", [PLSDA(2), LDA(), LogisticRegression(), SVC()], ids=repr)
@pytest.mark.parametrize("unseen", ["", "p", "r"])
def test_classes_may_be_unseen_or_absent(model, unseen):
    train, test = (np.arange(80) < 50) & (LABELS != unseen), (np.arange(80) >= 50) & (LABELS != "q")
    result = evaluate(model.fit(X[train], LABELS[train]), X[test], LABELS[test])
    predicted, true = model.predict(X[test]), LABELS[test]
    assert result.predictions[-1].tolist() == predicted.tolist()
    assert_close(
        result.balanced_error[-1], np.mean([(predicted[true == c] != c).mean() for c in "pr"])
    )
    assert result.confusion().sum(axis=1).tolist() == [(true == c).sum() for c in "pqr"]
    assert "nan" not in repr(result)


def test_two_classes_agree_with_scikit_learn():
    y = LABELS == "p"
    model = PLSDA(2).fit(X[:50], y[:50])
    result = evaluate(model, X[50:], y[50:])
    assert_close(result.auc[-1], roc_auc_score(y[50:], model.decision_function(X[50:])))
    assert_close(
        1 - result.balanced_error[-1], balanced_accuracy_score(y[50:], model.predict(X[50:]))
    )
    assert evaluate(model, X[y], y[y]).pairs is None


def test_a_mismatch_is_refused():
    with pytest.raises(NotFittedError):
        evaluate(PLS(), X, Y)
    with pytest.raises(ValueError, match="no label can match"):
        evaluate(LDA().fit(X, LABELS), X, np.arange(80) % 3)
    for model in (PLS(2), Ridge()):
        with pytest.raises(ValueError, match="1 responses but the model has 2"):
            evaluate(model.fit(X, Y), X, Y.fat)
