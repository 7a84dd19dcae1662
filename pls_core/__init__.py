"""Partial least squares, PCA, LDA and QDA on NumPy, with exact and fast cross-validation."""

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

__version__ = "0.1.0"

__all__ = [
    "LDA", "MSC", "PCA", "PCADA", "PCR", "PLS", "PLSDA", "QDA", "SNV", "FewerComponentsWarning",
    "NotFittedError", "SavitzkyGolay", "bootstrap", "compare", "cross_validate", "diagnose",
    "jackknife", "load", "permutation_test", "preprocess", "save",
]
