import ast
import doctest
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import pls_core

ROOT = Path(__file__).parents[1]
LAYERS = [
    "linalg",
    "estimator",
    "validation",
    "preprocessing",
    "reduction",
    "discriminant",
    "inspection",
    "faces",
    "saving",
    "cli",
]


def test_imports_point_down_the_layers():
    package, seen = Path(pls_core.__file__).parent, set()
    for path in package.glob("*/*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level == 2 and node.module:
                seen.add(used := node.module.split(".")[0])
                assert LAYERS.index(used) < LAYERS.index(path.parent.name), path
            elif isinstance(node, (ast.Import, ast.ImportFrom)):
                assert "pls_core" not in ast.unparse(node), path
    assert len(seen) > 6


def test_using_the_library_imports_only_numpy_and_the_standard_library():
    code = """
import sys
before = set(sys.modules)
from pls_core import *
import pls_core.faces, pls_core.cli.main, pls_core.inspection.plots
faces = pls_core.faces.make_faces(3, 4, (8, 8))
cross_validate(PLSDA(), faces.data, faces.target)
new = {name.split(".")[0] for name in set(sys.modules) - before
       if getattr(sys.modules[name], "__file__", None)}
print(sorted(name for name in new - sys.stdlib_module_names if "sysconfigdata" not in name))
"""
    output = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True)
    assert output.strip() == "['numpy', 'pls_core']"


def test_every_public_name_loads_and_is_documented():
    assert sorted(pls_core._HOMES) == sorted(pls_core.__all__)
    assert all(getattr(pls_core, name).__doc__ for name in pls_core.__all__)


PAGES = [ROOT / "README.rst", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.filterwarnings("ignore::ResourceWarning")  # a cluster's sockets close late
@pytest.mark.parametrize(
    "page", [page for page in PAGES if ">>>" in page.read_text("utf-8")], ids=lambda page: page.name
)
def test_examples_in_the_docs_run(page, request, tmp_path, monkeypatch):
    text = page.read_text("utf-8").replace("```", "\n")
    if 'environ["PLS_CORE_DATA"]' in text:
        monkeypatch.setenv("PLS_CORE_DATA", str(request.getfixturevalue("data_dir")))
    monkeypatch.chdir(tmp_path)
    examples = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    outcome = runner.run(examples)
    assert outcome.attempted and not outcome.failed


def test_the_readme_figure_can_be_drawn(tmp_path):
    runpy.run_path(str(ROOT / "docs" / "draw_figure.py"))["draw"](tmp_path / "figure.png")
    assert (tmp_path / "figure.png").stat().st_size > 10_000
