"""Finding copies of one photograph, which would flatter a cross-validated error."""

import numpy as np

from ..linalg import memory
from ..linalg.arrays import Array, squares

# Squared distance between gradient descriptors: half that of the closest two ORL photographs.
# Saving one of them again as a JPEG, or at another size, moves it less than this.
SAME_PHOTOGRAPH = 0.005


def copies(features: Array) -> Array:
    """(n,) a number for each image, shared by all copies of one photograph."""
    n, lengths = len(features), squares(features)
    earliest = np.empty(n, np.intp)
    for part in memory.chunks(n, 3 * n):
        distances = lengths[part, None] + lengths - 2 * features[part] @ features.T
        earliest[part] = (distances < SAME_PHOTOGRAPH).argmax(axis=1)
    while (earliest[earliest] != earliest).any():  # a copy of a copy
        earliest = earliest[earliest]
    return earliest
