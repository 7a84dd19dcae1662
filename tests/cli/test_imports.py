import subprocess
import sys
from pathlib import Path


def test_the_commands_that_apply_a_model_start_without_plots_or_reports():
    code = "import sys; from pls_core.cli import check, export, predict; print(*sys.modules)"
    root = Path(__file__).parents[2]
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=root, text=True).split()
    assert "pls_core.cli.check" in loaded
    assert {"pls_core.plots", "pls_core.report", "pls_core.study.analysis"}.isdisjoint(loaded)
