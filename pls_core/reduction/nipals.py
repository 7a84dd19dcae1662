"""NIPALS: each component is regressed out of X and Y before the next is sought.

Deflating Z itself would cost a copy of it. Deflating only C = Z'Y gives the same components, if
each weight w is turned into the direction b that has the same scores on the undeflated Z.
"""

from .engine.components import Components
from .engine.extraction import Extraction


def nipals(run: Extraction) -> Components:
    C = run.cross_product()  # Z'Y
    while True:
        w = C.dominant()  # the dominant left singular vector of C
        b = run.orthogonalised(w)  # w - Σ_j (p_j'w) b_j
        p, Yt = run.add(b, C)  # t = Z b,  p = Z't / t't,  q = Y't / t't
        if run.full:
            return run.components()
        C.subtract(p, Yt)  # C - (t't) p q'
        C = run.refreshed(C)
