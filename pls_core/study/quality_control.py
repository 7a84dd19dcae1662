"""What a run's pooled controls showed."""

from dataclasses import dataclass, field

import numpy as np

from ..linalg.arrays import Array
from .prediction import ControlLevel
from .wording import format_count

MAX_DEVIATION = 0.3  # the usual limit: Dunn et al. (2011), Nature Protocols 6, 1060
SAME_POOL = (
    "The controls must be the same pooled material as in the training run: a pool of the new "
    "run's own samples divides out the signal that the model looks for."
)


@dataclass(frozen=True, eq=False)
class QualityControl:
    """A run before and after its correction, and how much each variable's controls vary."""

    variables: tuple[str, ...]
    qc: Array = field(repr=False)  # (n,) a mask of the controls
    before: Array = field(repr=False)  # (n, p)
    after: Array = field(repr=False)  # (n, p), with the controls held out of their own correction
    deviation_before: Array = field(repr=False)  # (p,) relative standard deviations
    deviation_after: Array = field(repr=False)
    kept: Array = field(repr=False)  # (p,) a mask
    level: ControlLevel | None  # what a model stores; None if nothing was corrected

    @property
    def dropped(self) -> list[str]:
        return [name for name, kept in zip(self.variables, self.kept) if not kept]

    def json(self) -> dict[str, object]:
        """Return the findings as plain data."""
        return {
            "controls": int(self.qc.sum()),
            "corrected": self.level is not None,
            "median_rsd_before": float(np.nanmedian(self.deviation_before)),
            "median_rsd_after": float(np.nanmedian(self.deviation_after)),
            "dropped": self.dropped,
        }

    def describe(self) -> list[str]:
        """Return sentences on the controls, the correction and the filter."""
        before, after = map(np.nanmedian, (self.deviation_before, self.deviation_after))
        effect = "Nothing was corrected; --order and --batch would do that."
        if self.level is not None:
            what = "drift" if self.level.order else "the batches' offsets"
            effect = f"With {what} corrected, that of held-out controls is {after:.0%}."
        return [
            f"The {self.qc.sum():,} quality controls are not modelled. Their median relative "
            f"standard deviation is {before:.0%}. {effect}",
            f"Dropped {len(self.dropped):,} of {format_count(len(self.kept), 'variable')}, for "
            f"varying by over {MAX_DEVIATION:.0%} in the controls or being too often absent there.",
        ]
