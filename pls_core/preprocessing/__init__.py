"""Steps for spectra, given to a model as ``steps=[…]``."""

from .msc import MSC
from .savitzky_golay import SavitzkyGolay
from .snv import SNV
from .steps import Step, Transform, preprocess

__all__ = ["MSC", "SNV", "SavitzkyGolay", "Step", "Transform", "preprocess"]
