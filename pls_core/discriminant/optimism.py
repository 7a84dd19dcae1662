"""A class's mean holds its own rows' noise, so it lies further out than new rows of it will.

On wide data that is most of the distance between the means, and it is largest for the smallest
class, which then never wins. A linear rule allows for it in two ways: each class's constant
moves to where new rows will lie, and the log densities shrink by the share of the separation
that is real. On pure noise they vanish, and the posteriors are the priors.
"""

from dataclasses import dataclass

import numpy as np

from ..linalg.arrays import Array, ratio


@dataclass(frozen=True)
class Optimism:
    """For slopes β_g, with e_h the noise in the mean of class h. Arrays are (B, G) or (B, 1)."""

    own: Array  # β_g'e_g
    common: Array  # β_g'e, for the noise e in the mean of all the rows
    variables: Array  # how many the noise is spread over
    spread: Array | float = 1.0  # the variance of new rows along the slopes, over the model's

    def allowed_for(self, apparent: Array, counts: Array) -> tuple[Array, Array]:
        """From β_g'μ_g: what to add to each constant, and the factor (B, 1) for the logits."""
        separation, noise = (np.vecdot(counts, part)[:, None] for part in (apparent, self.own))
        # Where the estimate of what is real lies within its own error, a little of it is kept.
        real, error = separation - noise, noise * np.sqrt(ratio(2.0, self.variables))
        real = (real + np.hypot(real, error)) / 2
        factor = np.minimum(ratio(real, separation * self.spread, otherwise=1.0), 1.0)
        return (self.own + self.common) / 2, factor
