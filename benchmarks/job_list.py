"""The whole jobs that users wait for: default calls on wide and tall real data, and commands.

They use only what release 0.2.0 has too. Each entry prepares its data and returns the call to time.
"""

import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np

import pls_core

from . import data

# The file, and the column of y if it has several.
SETS = {
    "corn 80×700": ("spectra/corn.npz", 2),
    "wheat 523×100": ("spectra/wheat_kernels.npz", 0),
    "leukaemia 72×7,129": ("omics/all_aml_72.npz", None),
    "SRBCT 63×2,308": ("omics/srbct.npz", None),
    "strawberry 983×235": ("corpus/classes/ucr_strawberry.npz", None),
}
REGRESSIONS, CLASSIFIERS = ("PLS", "SparsePLS", "AutoPLS"), ("PLSDA", "SparsePLSDA", "AutoPLSDA")
# Each permutation of a model that tunes itself is a nested validation. To keep a run short, they
# get five folds and few permutations.
PERMUTATIONS, FEW_PERMUTATIONS = {"PLS": 49, "PLSDA": 49}, 3
# The jobs that do more than in release 0.2.0: they fit the automatic models' members that learn a
# relevance, which only spectra get, or nest the folds of their intervals.
DOES_MORE = r"AutoPLS\(|AutoPLSDA.*strawberry|`diagnose`|`fit`|`fit --report`, gasoline"


def load(name):
    file, column = SETS[name]
    arrays = np.load(data.real(file))
    y = arrays["y"] if column is None else arrays["y"][:, column].astype(float)
    return arrays["X"].astype(float), y


def fit(model, name, folder):
    return partial(getattr(pls_core, model)().fit, *load(name))


def validate(model, name, folder):
    return partial(pls_core.cross_validate, getattr(pls_core, model)(), *load(name))


def permute(model, components, name, count, folder):
    test = partial(pls_core.permutation_test, cv=None if components else 5)
    return partial(test, getattr(pls_core, model)(*components), *load(name), count)


def cliff(K, rank, noise, missing, folder):
    X, y = data.smooth_spectra(rank, noise)
    if missing == "skip":
        X[3, 100] = np.nan
    return partial(pls_core.cross_validate, pls_core.PLS(K, missing=missing), X, y, "loo")


def orl_leave_one_out(folder):
    faces = data.orl(4)
    return partial(pls_core.cross_validate, pls_core.PLSDA(50), faces.data, faces.target, "loo")


def intervals(model, name, folder):
    X, y = load(name)
    fitted = getattr(pls_core, model)().fit(X, y)
    return partial(pls_core.diagnose, fitted, X, y)


def bootstrap(name, folder):
    X, y = load(name)
    return partial(pls_core.bootstrap, pls_core.PLS(10).fit(X, y), X, y)


def command(*arguments):
    line = [sys.executable, "-m", "pls_core", *map(str, arguments)]
    return partial(subprocess.run, line, check=True, capture_output=True)


def write_table(X, y, folder):
    path, header = Path(folder, "table.csv"), ",".join(f"v{j}" for j in range(X.shape[1]))
    np.savetxt(path, np.column_stack([y, X]), "%.7g", ",", header="y," + header, comments="")
    return path


def fit_command(get_data, folder):
    return command("fit", write_table(*get_data(), folder), "--target", "y")


def many_spectra():
    spectra = pls_core.make_spectra(10_000, 100)
    return spectra.X, spectra.y


def report_command(file, target, folder):
    page = Path(folder, "report.html")
    return command("fit", data.real(file), "--target", target, "--report", page)


def predict_command(name, folder):
    table, model = write_table(*load(name), folder), Path(folder, "model.npz")
    command("fit", table, "--target", "y", "-o", model)()
    return command("predict", model, table)


def enrol_command(folder):
    return command("enrol", data.real("orl"), "-o", Path(folder, "faces.npz"))


def jobs():
    """Return the jobs by group and name."""
    pairs = [
        (model, name)
        for name, (_, column) in SETS.items()
        for model in (CLASSIFIERS if column is None else REGRESSIONS)
    ]
    corn, wheat, leukaemia, _, _ = SETS
    return {
        "cliffs": {
            "`PLS(8)`, rank 6, a missing cell": partial(cliff, 8, 6, 0, "skip"),
            "`PLS(15)`, rank 6, a missing cell": partial(cliff, 15, 6, 0, "skip"),
            "`PLS(30)`, noisy, a missing cell": partial(cliff, 30, 6, 1e-2, "skip"),
            "`PLS(30)`, rank 20, nearly noiseless": partial(cliff, 30, 20, 1e-4, "error"),
        },
        "fits": {f"`{model}()`, {name}": partial(fit, model, name) for model, name in pairs},
        "validation": {
            **{f"`{model}()`, {name}": partial(validate, model, name) for model, name in pairs},
            "`PLSDA(50)`, ORL, leave-one-out": orl_leave_one_out,
        },
        "permutations": {
            **{
                f"{count} of `{model}()`, {name}": partial(permute, model, (), name, count)
                for model, name in pairs
                for count in [PERMUTATIONS.get(model, FEW_PERMUTATIONS)]
            },
            f"999 of `PLS(10)`, {corn}": partial(permute, "PLS", (10,), corn, 999),
            f"999 of `PLSDA(5)`, {leukaemia}": partial(permute, "PLSDA", (5,), leukaemia, 999),
        },
        "resampling": {
            f"`bootstrap` of `PLS(10)`, {corn}": partial(bootstrap, corn),
            f"`diagnose` of `PLS()`, {wheat}": partial(intervals, "PLS", wheat),
        },
        "commands": {
            f"`fit`, {corn}": partial(fit_command, partial(load, corn)),
            f"`fit`, {wheat}": partial(fit_command, partial(load, wheat)),
            "`fit`, synthetic 10,000×100": partial(fit_command, many_spectra),
            "`fit --report`, gasoline": partial(report_command, "gasoline.csv", "octane"),
            "`fit --report`, sacurine": partial(report_command, "omics/sacurine.csv", "gender"),
            f"`predict`, {corn}": partial(predict_command, corn),
            "`enrol`, ORL": enrol_command,
            "`evaluate`, ORL": lambda folder: command("evaluate", data.real("orl")),
            "`reproduce`, ORL": lambda folder: command("reproduce", data.real("orl")),
        },
    }
