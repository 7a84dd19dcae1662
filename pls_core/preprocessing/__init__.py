"""Steps for spectra, given to a model as ``steps=[…]``. Each keeps the shape of X."""

from .msc import MSC
from .savitzky_golay import SavitzkyGolay
from .snv import SNV
from .steps import preprocess

__all__ = ["MSC", "SNV", "SavitzkyGolay", "preprocess"]
