"""One PLS model for each person against all the others, fitted as one batch.

A cosine to a person's template counts all that their face has. Their PLS model counts what sets it
apart from the others', which better survives harsh light and a covered part. The method is that of
Schwartz, Guo and Davis (2010), "A robust and scalable approach to face identification", ECCV.

Two changes are our own. Each person is one row, their mean face in the gallery's metric: that is as
accurate as a row for each image, and its cost does not grow with the images. And only the direction
of the coefficients is kept. Their length grows without bound as two people look more alike, and
would let such a pair claim everybody's images.
"""

import numpy as np

from ..linalg import memory
from ..linalg.arrays import Array
from ..linalg.gram import Gram
from ..linalg.rows import rows_of_one_fit
from ..linalg.shifted import ShiftedTable
from ..linalg.standardise import ScalePowers
from ..linalg.tolerances import NO_REFIT_PRECISION
from ..reduction.pls_reducer import PLSReducer
from .views import scale_to_unit_length

N_COMPONENTS = 5  # in the gallery's metric, more change nothing
_CENTRE_ONLY = ScalePowers(0, 0)


def fit_one_against_all(faces: Array) -> Array:
    """Return the PLS coefficients that tell each of G faces from the rest, at unit length.

    `faces` and the result are (G, p). A face that nothing sets apart gets zeros.
    """
    n_people, p = faces.shape
    n_components = max(1, min(N_COMPONENTS, n_people - 1))
    table = ShiftedTable(faces, None, memory.MAX_COPY_FOR_FOLDS, always_shift=True)
    coefficients = np.empty_like(faces)
    # A batch holds some 250 people, and only more than that are split.
    cells_each = (4 * n_components + 6) * n_people + 2 * p
    for part in memory.batch_slices(n_people, cells_each, memory.batch_budget() / 2):
        indicators = np.eye(part.stop - part.start, n_people, part.start)[..., None]
        with np.errstate(all="ignore"):
            rows = rows_of_one_fit(faces, indicators, None, _CENTRE_ONLY, table)
            coefficients[part] = _fit_coefficients(Gram(rows, True, _CENTRE_ONLY), n_components)
    return coefficients


def _fit_coefficients(operator: Gram, n_components: int) -> Array:
    """Return the (B, p) PLS coefficients of each fit's one response, at unit length."""
    _, components = PLSReducer(_CENTRE_ONLY).run(operator, n_components, NO_REFIT_PRECISION)
    coordinates = components.y_loadings.mT @ components.directions
    return scale_to_unit_length(operator.to_variables(coordinates)[:, 0])
