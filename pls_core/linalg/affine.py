"""Applying a fitted linear map to new rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from . import blocks, memory, tolerances
from .arrays import Array, require_finite


@dataclass(frozen=True)
class Affine:
    """(X - shift) @ matrix + constant."""

    shift: Array  # (p,)
    matrix: Array  # (p, m)
    constant: Array  # (m,)
    variance: Array  # (p,) of the training columns

    def __call__(self, X: Array) -> Array:
        result: Array
        if X.size <= memory.MEBIBYTE // 16:
            result = (X - self.shift) @ self.matrix + self.constant
        elif X.dtype == np.float64 and X.flags.forc and self._shift_is_small:
            result = (self.matrix.T @ X.T).T
            result += self.constant - self.shift @ self.matrix
        else:
            result = blocks.stack_blocks(
                X, lambda block: (block - self.shift) @ self.matrix, cells=memory.BLOCK // 4
            )
            result += self.constant
        # One column is enough: a bad cell spoils every sum over its row.
        require_finite(result[:, :1] if result.size else X)
        return result

    @cached_property
    def _shift_is_small(self) -> bool:
        large = self.shift**2 > tolerances.SMALL_MEAN_FOR_PRODUCTS * self.variance
        return not self.matrix[large].any()
