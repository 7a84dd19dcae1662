"""A stream's weights are scaled as those of one fit are, but only its totals can say how."""

from dataclasses import replace
from typing import NamedTuple

from ..core.dataset import Dataset, Stream
from ..core.targets import weight_unit


class Tally(NamedTuple):
    rows: int = 0  # that have any weight
    weight: float = 0.0

    def after(self, chunk: Dataset) -> "Tally":
        rows, weight = chunk.totals
        return Tally(self.rows + rows, self.weight + weight)

    def counted(self, stream: Stream) -> Stream:
        """With the moments that the scaled weights would have given."""
        unit, moments = weight_unit(*self), stream.moments
        if unit == 1:
            return stream
        if isinstance(moments, dict):  # of each fold
            moments = {
                fold: replace(part, count=part.count / unit, scatter=part.scatter / unit)
                for fold, part in moments.items()
            }
        else:  # of each class
            moments = replace(moments, counts=moments.counts / unit, scatter=moments.scatter / unit)
        return replace(stream, moments=moments)
