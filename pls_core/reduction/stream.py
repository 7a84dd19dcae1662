"""Reductions fitted to a stream of chunks, from moments alone."""

from dataclasses import replace

import numpy as np

from ..estimator.base import State
from ..estimator.dataset import Dataset, Schema, require_enough_rows
from ..estimator.errors import FewerComponentsWarning, warn
from ..estimator.parameters import is_auto, is_count
from ..estimator.registry import register
from ..estimator.streaming import Streaming
from ..linalg import tolerances
from ..linalg.moments import Moments, labelled_moments, merge_labelled, pool
from ..linalg.scatter import Scatter
from ..preprocessing.steps import as_steps, learn_steps
from ..validation.splits import DEFAULT_FOLDS, row_hashes
from .base import Reducing
from .projection import Projection

register(Moments)


class StreamingReduction(Streaming[State], Reducing[State]):
    """The stream is the moments of each fold: ten for "auto", otherwise one."""

    def _absorb(self, data: Dataset) -> dict[int, Moments]:
        steps, seen = as_steps(self.steps), self._stream or {}
        if any(step.learns for step in steps):
            raise ValueError(
                "MSC needs the mean of all the rows, which a stream has not yet "
                "seen; pass MSC(reference), or use fit"
            )
        X = learn_steps(steps, data.X, data.row_weights)[1]
        if self._has_gaps(X):
            raise ValueError("X has NaN, and moments cannot skip cells; use fit, or fill them in")
        for part in list(seen.values())[:1]:
            if (expected := len(part.mean) - X.shape[1]) != data.Y.shape[1]:
                raise ValueError(
                    f"y has {data.Y.shape[1]} responses but earlier chunks had "
                    f"{expected}; pass the same responses"
                )
        # A row's own cells decide its fold: order cannot matter, and copies stay together.
        labels = (
            ((row_hashes(X) >> 32) % DEFAULT_FOLDS).astype(np.int8)
            if is_auto(self.n_components)
            else None
        )
        return merge_labelled(seen, labelled_moments(X, data.Y, data.weights, labels))

    def _total(self) -> Moments:
        total = pool(list(self._stream.values()))
        require_enough_rows(total.rows, total.count)
        return total

    def _from_moments(self, moments: Moments, schema: Schema, asked: int) -> Projection:
        most = max(1, min(asked, moments.rows - 1, schema.n_features))
        with np.errstate(all="ignore"):
            found = self._method.run(
                Scatter([moments], schema.n_features, self.scale),
                most,
                floor=tolerances.RESOLVED_IN_A_STREAM,
            )
        return Projection.each_of(*found)[0]

    def _streamed(self, schema: Schema, asked: int) -> Projection:
        total = self._total()
        projection = self._from_moments(total, schema, asked)
        possible = min(total.rows - 1, int(np.count_nonzero(projection.x.multiplier)))
        if len(projection) < (
            asked if is_count(self.n_components) else possible * (self.n_components is None)
        ):
            warn(
                FewerComponentsWarning(
                    f"stopped at {len(projection)} components: the moments of the stream resolve "
                    "no more. If the columns differ greatly in unit, pass scale=True, or use fit"
                )
            )
        projection.orient(None)
        return replace(projection, steps=as_steps(self.steps), skips=self.missing == "skip")
