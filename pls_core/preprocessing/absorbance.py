"""From reflectance or transmittance to absorbance."""

from dataclasses import dataclass

import numpy as np

from ..core.parameters import is_share, require
from ..linalg.arrays import Array
from .settings import by_arguments
from .steps import RowStep


@by_arguments
@dataclass(eq=False, repr=False)
class Absorbance(RowStep):
    """Each reflectance or transmittance x becomes -log₁₀ x. Percentages give 2 less throughout.

    Arguments
    ---------
    floor
        Lower values are raised to this. With None, zeros and negative values are refused.

    Example
    -------
    >>> from pls_core import Absorbance, preprocess
    >>> preprocess([Absorbance()], [[0.1, 0.01]]).tolist()
    [[1.0, 2.0]]
    """

    floor: float | None = None

    def __post_init__(self) -> None:
        sound = self.floor is None or is_share(self.floor) and self.floor > 0
        require(sound, "floor", self.floor, "None, or above 0 and at most 1")

    def apply(self, spectra: Array) -> Array:
        if self.floor is not None:
            np.maximum(spectra, self.floor, out=spectra)
        elif (bad := spectra <= 0).any():
            row, column = np.argwhere(bad)[0]
            raise ValueError(
                f"Absorbance met {spectra[row, column]:g} in column {column}, which has no "
                "logarithm; put it before steps that centre, Crop that range, or pass floor=1e-4"
            )
        np.log10(spectra, out=spectra)
        spectra *= -1
        return spectra

    def needs(self, wanted: Array, count: int) -> Array:
        return wanted
