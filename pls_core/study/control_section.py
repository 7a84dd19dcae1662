"""The section of a report on a run's pooled controls."""

from functools import partial
from typing import Any

import numpy as np

from ..linalg.arrays import Array
from ..report import Page
from .quality_control import QualityControl


def add_controls(page: Page, controls: QualityControl) -> None:
    """Add the controls among the samples, before and after, and the dropped variables."""
    page.section("Quality control")
    page.items(controls.describe())
    stages = {"as measured": controls.before}
    if controls.level is not None:
        stages["after correction, each control held out of its own"] = controls.after
    for stage, X in stages.items():
        page.plot(
            partial(_plot_controls, X[:, controls.kept], controls.qc),
            f"The controls among the samples, {stage}: a PCA of the kept variables' "
            "standardised logarithms. The controls are one material, and should lie together.",
        )
    if controls.dropped:
        before = controls.deviation_before[~controls.kept]
        columns = {"variable": controls.dropped, "as measured": _format_deviations(before)}
        if controls.level is not None:
            columns["corrected"] = _format_deviations(controls.deviation_after[~controls.kept])
        with page.folded("The dropped variables, and their relative standard deviations"):
            page.table(columns, 1)


def _format_deviations(deviations: Array) -> list[str]:
    return ["absent" if np.isnan(d) else f"{d:.0%}" for d in deviations]


def _plot_controls(X: Array, qc: Array, ax: Any) -> None:
    """Draw the first two principal components of the standardised logarithms of X."""
    logs = np.log(np.where(X > 0, X, np.nan))
    spread = np.nanstd(logs, axis=0)
    logs = np.nan_to_num((logs - np.nanmean(logs, axis=0)) / np.where(spread > 0, spread, 1))
    left, sizes, _ = np.linalg.svd(np.column_stack([logs, np.zeros(len(X))]), full_matrices=False)
    scores, shares = left[:, :2] * sizes[:2], sizes**2 / (np.sum(sizes**2) or 1)
    ax.scatter(*scores[~qc].T, s=16, color="0.65", label="samples")
    ax.scatter(*scores[qc].T, s=26, color="#D55E00", marker="D", label="controls")
    ax.set(xlabel=f"PC1 ({shares[0]:.0%})", ylabel=f"PC2 ({shares[1]:.0%})")
    ax.legend()
