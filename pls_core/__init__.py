"""Partial least squares, PCA, LDA and QDA on NumPy, with exact and fast cross-validation."""

import importlib
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

# Each name is imported on first use, so a program pays only for the models it needs.
_HOMES = {
    "LDA": "discriminant.lda",
    "PCADA": "discriminant.pcada",
    "PLSDA": "discriminant.plsda",
    "QDA": "discriminant.qda",
    "PCA": "reduction.pca",
    "PCR": "reduction.pcr",
    "PLS": "reduction.pls",
    "cross_validate": "validation.cross_validation",
    "compare": "validation.comparison",
    "permutation_test": "validation.permutation",
    "diagnose": "inspection.diagnostics",
    "load": "saving",
    "save": "saving",
    **dict.fromkeys(["bootstrap", "jackknife"], "inspection.intervals"),
    **dict.fromkeys(["FewerComponentsWarning", "NotFittedError"], "estimator.errors"),
    **dict.fromkeys(["MSC", "SNV", "SavitzkyGolay", "preprocess"], "preprocessing"),
}

__all__ = [
    "LDA",
    "MSC",
    "PCA",
    "PCADA",
    "PCR",
    "PLS",
    "PLSDA",
    "QDA",
    "SNV",
    "FewerComponentsWarning",
    "NotFittedError",
    "SavitzkyGolay",
    "bootstrap",
    "compare",
    "cross_validate",
    "diagnose",
    "jackknife",
    "load",
    "permutation_test",
    "preprocess",
    "save",
]

if TYPE_CHECKING:
    from .discriminant.lda import LDA
    from .discriminant.pcada import PCADA
    from .discriminant.plsda import PLSDA
    from .discriminant.qda import QDA
    from .estimator.errors import FewerComponentsWarning, NotFittedError
    from .inspection.diagnostics import diagnose
    from .inspection.intervals import bootstrap, jackknife
    from .preprocessing import MSC, SNV, SavitzkyGolay, preprocess
    from .reduction.pca import PCA
    from .reduction.pcr import PCR
    from .reduction.pls import PLS
    from .saving import load, save
    from .validation.comparison import compare
    from .validation.cross_validation import cross_validate
    from .validation.permutation import permutation_test


def __getattr__(name: str) -> Any:
    if name in ("faces", "plots"):
        return importlib.import_module(
            ".faces" if name == "faces" else ".inspection.plots", __name__
        )
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(importlib.import_module(f".{_HOMES[name]}", __name__), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "faces", "plots", "__version__"]
