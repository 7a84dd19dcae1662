"""Steps for spectra and omics tables, given to a model as ``steps=[…]``."""

from .absorbance import Absorbance
from .baseline import Baseline
from .crop import Crop
from .detrend import Detrend
from .emsc import EMSC
from .epo import EPO
from .filter import Filter
from .impute import Impute
from .log import Log
from .msc import MSC
from .normalise import Normalise
from .resample import Resample
from .savitzky_golay import SavitzkyGolay
from .snv import SNV
from .steps import Step, Transform, preprocess

__all__ = [
    "Absorbance", "Baseline", "Crop", "Detrend", "EMSC", "EPO", "Filter", "Impute", "Log", "MSC",
    "Normalise", "Resample", "SNV", "SavitzkyGolay", "Step", "Transform", "preprocess",
]  # fmt: skip
