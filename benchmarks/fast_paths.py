"""Switch off each fast path in turn, on a job that it serves. One that gains under 1.5x should go.

python -m benchmarks.fast_paths [TEXT]
"""

import sys
import warnings
from contextlib import contextmanager
from functools import partial
from unittest import mock

import numpy as np

from pls_core import (
    LDA,
    MSC,
    PCA,
    PLS,
    PLSDA,
    SNV,
    SavitzkyGolay,
    Search,
    SparsePLSDA,
    cross_validate,
    make_spectra,
    permutation_test,
)
from pls_core.core.learner import Learner
from pls_core.learners import candidates, permuted_tuning, preprocessed
from pls_core.learners.discriminant_analysis import DiscriminantAnalysis
from pls_core.learners.reduced import Reduced
from pls_core.linalg import costs, rows, shifted
from pls_core.linalg.operator import Operator
from pls_core.reduction import reducer, skipping, sparse_reducer
from pls_core.reduction.engine import extraction
from pls_core.reduction.engine.batches import OperatorBatch
from pls_core.reduction.engine.resampling import Resampler

from . import data
from .peers.race import best_seconds, duration

replace = mock.patch.object


def returning(owner, name, value):
    return replace(owner, name, lambda *arguments, **options: value)


def without_route(route):
    every = costs._route_costs
    return replace(
        costs, "_route_costs", lambda job: {k: v for k, v in every(job).items() if k != route}
    )


@contextmanager
def without_deferral():
    with replace(extraction, "DeferredCrossProduct", lambda C, *_: extraction.SmallCrossProduct(C)):
        with returning(costs, "cheapest_route", "rows"):
            yield


def fit(model, X, y=None):
    return partial(model.fit, X, y)


def validate(model, table, cv=None):
    return partial(cross_validate, model, *table, cv)


def spectra(n, p, missing=False):
    made = make_spectra(n, p)
    if missing:
        made.X[3, 100] = np.nan
    return made.X, made.y


def cases():
    """Yield each path's name, the job's name, a function that makes the job, and the switch."""
    amounts, classes = data.regression, data.classes
    yield (
        "`Gram`, stored",
        "999 permutations, 60×2,000",
        lambda: partial(permutation_test, PLS(5), *amounts(60, 2000, 1), cv=5),
        without_route("gram"),
    )
    yield (
        "`Gram`, as two products",
        "leave-one-out, 300×3,000",
        lambda: validate(PLS(20), amounts(300, 3000, 1), "loo"),
        without_route("implicit gram"),
    )
    yield (
        "`Gram`, from pairs of rows",
        "nested folds, 38×5,000",
        lambda: validate(PLS(), amounts(38, 5000, 1)),
        returning(shifted, "prefers_pair_products", False),
    )
    yield (
        "`SummedGram`",
        "leave-one-out, 40×300,000",
        lambda: validate(PLS(10), amounts(40, 300_000, 1), "loo"),
        returning(Resampler, "_is_too_wide_to_hold_scales", False),
    )
    yield (
        "`Scatter`",
        "a fit, 100,000×100",
        lambda: fit(PLS(20), *amounts(100_000, 100, 1)),
        without_route("scatter"),
    )
    yield (
        "`DowndatedScatter`",
        "leave-one-out, 2,000×100",
        lambda: validate(PLS(10), amounts(2000, 100, 1), "loo"),
        without_route("downdated"),
    )
    yield (
        "`SmallRows`",
        "a fit, 60×100",
        lambda: fit(PLS(10), *amounts(60, 100, 1)),
        returning(reducer, "_is_small", False),
    )
    yield (
        "`SelectedRows`",
        "`keep=20`, 80×10,000",
        lambda: fit(PLSDA(keep=20), *classes(80, 10_000, 2)),
        replace(rows.Rows, "select_variables", Operator.select_variables),
    )
    yield (
        "separate matrix-vector products",
        "three folds, 1,000×1,000",
        lambda: validate(PLS(20), amounts(1000, 1000, 1), 3),
        returning(shifted, "prefers_matvecs", False),
    )
    yield (
        "deferred deflation, with the `Gram` that needs it",
        "40 responses, 400×10,000",
        lambda: fit(PLS(50), *amounts(400, 10_000, 40)),
        without_deferral(),
    )
    yield (
        "Lanczos",
        "`PCA(5)`, 2,000×2,000",
        lambda: fit(PCA(5), data.table(2000, 2000)[0]),
        returning(costs, "krylov_budget", 0),
    )
    yield (
        "high precision in batches",
        "leave-one-out, 90×600 of rank 6",
        lambda: validate(PLS(15), data.smooth_spectra(6, 0), "loo"),
        replace(Resampler, "_refit_at_high_precision", Resampler._refit_each),
    )
    yield (
        "errors from moments",
        "`PLS()`, 100,000×30, 10 responses",
        lambda: fit(PLS(), *amounts(100_000, 30, 10)),
        replace(Reduced, "loss_curves", Learner.loss_curves),
    )
    yield (
        "`MSC` in batches",
        "leave-one-out, 80×700",
        lambda: validate(PLS(10, steps=[MSC()]), spectra(80, 700)),
        returning(preprocessed, "cross_validate_rescaled", None),
    )
    yield (
        "missing cells in batches",
        "leave-one-out, 80×700",
        lambda: validate(PLS(10, missing="skip"), spectra(80, 700, missing=True)),
        replace(skipping, "_FEW_MISSING", -1),
    )
    yield (
        "permutations in batches",
        "199 of `PLS(5)`, 60×400",
        lambda: partial(permutation_test, PLS(5), *spectra(60, 400), 199, cv=10),
        returning(Reduced, "prefers_permutation_batches", False),
    )
    yield (
        "nested permutations in batches",
        "199 of `PLS()`, 60×400",
        lambda: partial(permutation_test, PLS(), *spectra(60, 400), 199, cv=10),
        returning(permuted_tuning, "is_batchable_nested_cv", False),
    )
    yield (
        "downdated LDA",
        "leave-one-out, 1,000×30",
        lambda: validate(LDA(), classes(1000, 30, 3), "loo"),
        replace(DiscriminantAnalysis, "predict_held_out", Learner.predict_held_out),
    )
    yield (
        "downdated scores",
        "`PLSDA(10)`, leave-one-out, 2,000×50",
        lambda: validate(PLSDA(10), classes(2000, 50, 3), "loo"),
        returning(OperatorBatch, "downdated_scores", None),
    )
    grid = {"steps": [[MSC(), SavitzkyGolay(15, 2, 1), *last] for last in ([], [SNV()])]}
    yield (
        "shared steps of a search",
        "six candidates, 200×1,000",
        lambda: fit(Search(PLS(5), grid | {"scale": [True, False, "pareto"]}), *spectra(200, 1000)),
        replace(
            candidates.Candidates,
            "_split_off_steps",
            lambda self, j: candidates._Branch(j, (), self.candidates[j].untuned_learner),
        ),
    )
    yield (
        "sparse shortlists",
        "5 classes, 60×10,000",
        lambda: fit(SparsePLSDA(3, keep=20), *classes(60, 10_000, 5)),
        replace(sparse_reducer, "_SHORTLIST_EXTRA", 10**9),
    )
    yield (
        "sparse extrapolation",
        "5 classes, 60×500",
        lambda: fit(SparsePLSDA(), *classes(60, 500, 5)),
        replace(sparse_reducer, "_STEPS_BETWEEN_EXTRAPOLATIONS", 10**9),
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print("| fast path | job | time | without it |\n|---|---|--:|--:|")
    for path, job, make, switch in cases():
        if all(text in path for text in sys.argv[1:]):
            run = make()
            on = min(best_seconds(run), best_seconds(run))
            with switch:
                off = best_seconds(run)
            print(f"| {path} | {job} | {duration(on)} | {off / on:.1f}x |", flush=True)
