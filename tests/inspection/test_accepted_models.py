import re

import numpy as np
import pytest

import pls_core
from pls_core import LDA, PLS, KernelPLS, Search, bootstrap, diagnose, jackknife
from pls_core.models.model import Model
from pls_core.models.roles import Regressor

X = np.random.default_rng(0).normal(size=(30, 5))
Y = X @ [3, 2, 1, 0, 0] + np.cos(np.arange(30))


@pytest.fixture(scope="module")
def fits():
    public = (getattr(pls_core, name) for name in pls_core.__all__)
    kinds = {kind for kind in public if isinstance(kind, type) and issubclass(kind, Model)}
    models = [kind() for kind in kinds - {Model, Search, KernelPLS, pls_core.PCA}]
    models += [Search(PLS(), {"n_components": [1, 2]}), KernelPLS(kernel="linear"), pls_core.PCA(2)]
    targets = [Y if isinstance(model, (Regressor, Search)) else Y > 0 for model in models]
    return [(model.fit(X, y), y) for model, y in zip(models, targets)]


@pytest.mark.parametrize("inspect", [diagnose, jackknife, bootstrap])
def test_a_refusal_lists_exactly_the_models_that_are_accepted(inspect, fits):
    accepted, lists = set(), []
    for model, y in fits:
        try:
            inspect(model, X, y)
            accepted.add(type(model).__name__)
        except TypeError as error:
            lists += re.findall("pass a fitted (.*)", str(error))
    assert len(lists) >= 3 and LDA.__name__ not in accepted
    assert all(set(re.findall(r"[A-Z]\w+", listed)) == accepted for listed in lists)
