"""What a user meets in an editor: docstrings whose examples run, and types that catch slips."""

import doctest
import importlib
import inspect
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import pls_core
from pls_core.faces import FaceRecognizer, Identification

ROOT = Path(pls_core.__file__).parent.parent
MODULES_WITH_EXAMPLES = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted((ROOT / "pls_core").rglob("*.py"))
    if ">>>" in path.read_text(encoding="utf-8")
]
EXPORTS = [getattr(pls_core, name) for name in pls_core.__all__] + [FaceRecognizer, Identification]
CLASSES = [kind for kind in EXPORTS if inspect.isclass(kind) and not issubclass(kind, Exception)]


@pytest.mark.parametrize("name", MODULES_WITH_EXAMPLES)
def test_docstring_examples_run_on_their_own(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runner = doctest.DocTestRunner(verbose=False)
    for test in doctest.DocTestFinder().find(importlib.import_module(name), globs={}):
        runner.run(test)
    assert runner.tries and not runner.failures


@pytest.mark.parametrize("kind", CLASSES)
def test_docstring_has_an_example_and_names_every_argument_and_attribute(kind):
    prose, prompt, _ = kind.__doc__.partition(">>>")
    assert prompt, "it has no example"
    names = [*inspect.signature(kind).parameters, *(n for n in dir(kind) if n.endswith("_"))]
    assert {n for n in names if not n.startswith("_")} <= set(re.findall(r"\w+", prose))


# Each line that mypy must refuse ends with the code of its error.
PROGRAM = """
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from typing_extensions import assert_type

import pls_core.plots
from pls_core import LDA, PCA, PCADA, PCR, PLS, PLSDA, QDA, cross_validate, plots
from pls_core import ClassificationResult, RegressionResult
from pls_core.faces import FaceRecognizer, Identification

Array = np.ndarray[Any, np.dtype[Any]]
X, y = np.eye(4), np.arange(4)

pls, plsda = PLS(2, scale="pareto").fit(X, y), PLSDA(2, QDA()).fit(X, y)
assert_type(pls, PLS)
assert_type(plsda, PLSDA)
assert_type(PCA().fit(X), PCA)
assert_type(pls.predict(X), Array)
assert_type(pls.transform(X), Array)
assert_type(plsda.predict(X), Array)
assert_type(plsda.predict_proba(X), Array)
assert_type(LDA().fit(X, y).predict_proba(X), Array)
assert_type(FaceRecognizer().fit([X], y).identify([X]), list[Identification])

assert_type(pls.coef_, Array)
assert_type(pls.vip_, Array)
assert_type(pls.n_components_, int)
assert_type(plsda.classes_, Array)
assert_type(plsda.temperature_, float)
assert_type(PCR().intercept_, Array)
assert_type(PCADA().x_scores_, Array)
assert_type(PCA().components_, Array)
assert_type(LDA().shrinkage_, float)
assert_type(QDA().means_, Array)

result = cross_validate(pls, X, y, cv=2, seed=1)
assert_type(result, RegressionResult)
assert_type(cross_validate(plsda, X, y), ClassificationResult)
assert_type(result.best(rule="one-sigma"), int)
assert_type(plots.error_curve(result), Axes)
assert_type(pls_core.plots.scores(pls, X), Axes)

from pls_core import PSL  # attr-defined
pls_core.cross_validat  # attr-defined
plots.error_curv  # attr-defined
pls.coefs_  # attr-defined
PLS(algorithm="x")  # arg-type
PLS(scale="x")  # arg-type
PLS(missing="x")  # arg-type
PLSDA(coding="x")  # arg-type
LDA(target="x")  # arg-type
result.best(rule="x")  # arg-type
"""


def test_mypy_knows_the_types_and_refuses_each_slip(tmp_path):
    pytest.importorskip("mypy")
    pytest.importorskip("matplotlib")
    (tmp_path / "user.py").write_text(PROGRAM)
    run = subprocess.run(
        # As for an installed package, errors inside the library are not the user's.
        [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", "user.py"],
        cwd=tmp_path,
        env={**os.environ, "MYPYPATH": str(ROOT)},
        capture_output=True,
        text=True,
    )
    lines = PROGRAM.splitlines()
    errors = re.findall(r"^user\.py:(\d+): error: .*\[([\w-]+)\]$", run.stdout, re.MULTILINE)
    found = [(lines[int(number) - 1], code) for number, code in errors]
    expected = [(line, line.partition("  # ")[2]) for line in lines if "  # " in line]
    assert found == expected, run.stdout + run.stderr
