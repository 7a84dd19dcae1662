"""What every model with components shares."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..estimator.base import State
from ..estimator.dataset import Dataset
from ..estimator.errors import FewerComponentsWarning, warn
from ..estimator.parameters import is_count, require, require_choice, require_flag
from ..estimator.registry import register
from ..estimator.roles import Transformer
from ..linalg import blocks, memory
from ..linalg.arrays import Array, Source, ratio
from ..preprocessing.steps import as_steps, learn_steps
from ..validation.folds import Draws, Folds
from ..validation.text import table
from .batches import Batch, ProjectedBatch
from .method import Method
from .missing import fit_observed
from .projection import Projection
from .resampling import Resampler
from .single import fit_one


@register
@dataclass(frozen=True)
class Reduction:
    projection: Projection
    scores: Array | None = None  # (n, K) of the training rows, where they are kept


class Reducing(Transformer[State]):
    n_components: Any
    scale: bool
    steps: Any
    missing: str

    @property
    def _method(self) -> Method:
        return Method("principal", self.scale)

    @property
    def _reduction(self) -> Reduction:
        raise NotImplementedError

    @property
    def _projection(self) -> Projection:
        return self._reduction.projection

    def _check_parameters(self) -> None:
        require_flag("scale", self.scale)
        require_choice("missing", self.missing, ("error", "skip"))
        as_steps(self.steps)

    def _responses(self, data: Dataset) -> Array:
        """(n, q) what the components are fitted to."""
        return data.Y

    def _most(self, data: Dataset, asked: int) -> int:
        most = max(1, min(asked, data.n - 1, data.schema.n_features))
        memory.require_memory(
            3 * most * data.schema.n_features,
            f"{most:,} components",
            "ask for a smaller n_components",
        )
        return most

    def _has_gaps(self, X: Source) -> bool:
        if self.missing != "skip":
            return False
        gaps = bool(np.isnan(X.max()))  # one pass, and no copy
        if gaps and blocks.is_dask(X):
            raise ValueError(
                'X has NaN, and missing="skip" needs all of X in memory; '
                "pass X.compute(), or fill in the missing cells"
            )
        return gaps

    def _reduce(self, data: Dataset, asked: int, with_scores: bool = False) -> Reduction:
        """The one place where a reduction is fitted to rows."""
        steps, X = as_steps(self.steps), data.X
        if steps:
            steps, X = learn_steps(steps, X, data.row_weights)
        Y, most, scores = self._responses(data), self._most(data, asked), None
        if self.missing == "skip" and self._has_gaps(
            X if data.weights is None else X[data.weights > 0]
        ):
            projection = fit_observed(self._method, X, Y, data.row_weights, most)
        elif self._has_gaps(X):  # only in rows that have no weight
            projection, _ = fit_one(
                self._method, np.nan_to_num(X, posinf=np.inf, neginf=-np.inf), Y, data.weights, most
            )
        else:
            projection, scores = fit_one(self._method, X, Y, data.weights, most)
        projection.orient(scores)
        if steps or self.missing == "skip":
            projection = replace(projection, steps=steps, skips=self.missing == "skip")
        if not with_scores:
            return Reduction(projection)
        if scores is not None:
            return Reduction(projection, scores.T)
        return Reduction(
            projection,
            blocks.stack_blocks(data.X, projection.scores)
            if blocks.is_dask(data.X)
            else projection.scores(data.X),
        )

    def _needs_refit(self, data: Dataset, plan: Folds | Draws) -> Array:
        """(fits,) which fits differ by more than their row weights."""
        return np.zeros(len(plan), bool)

    def _batches(self, data: Dataset, plan: Folds | Draws, most: int) -> Iterator[Batch]:
        steps = as_steps(self.steps)
        if any(step.learns for step in steps) or self._has_gaps(data.X):
            return self._refits(data, plan, np.arange(len(plan)), most)
        X = learn_steps(steps, data.X, data.row_weights)[1]
        resampler = Resampler(self._method, X, self._responses(data), data.weights, most)
        special = self._needs_refit(data, plan)
        if special.any():
            # Later batches overwrite earlier ones, so every reader must assign, not add.
            return itertools.chain(
                resampler.batches(plan), self._refits(data, plan, np.flatnonzero(special), most)
            )
        return resampler.batches(plan)

    def _refits(
        self, data: Dataset, plan: Folds | Draws, fits: Array, most: int
    ) -> Iterator[Batch]:
        for fit in fits[:, None]:
            reduction = self._reduce(data.reweighted(plan.weights(fit, data.weights)[0]), most)
            yield ProjectedBatch(fit, [reduction.projection], data.X, most)

    def _resampled(self, data: Dataset, plan: Folds | Draws) -> Iterator[tuple[int, Projection]]:
        """Each fit's number and projection, with as many components as this fitted model."""
        for batch in self._batches(data, plan, max(len(self._projection), 1)):
            for fit, projection in zip(batch.fits.tolist(), batch.projections()):
                yield fit, replace(projection, steps=projection.steps or as_steps(self.steps))

    def _warn_if_short(self, projection: Projection) -> None:
        if is_count(self.n_components) and len(projection) < self.n_components:
            warn(
                FewerComponentsWarning(
                    f"asked for {self.n_components} components but stopped at {len(projection)}: "
                    "X has no more rank, or y has nothing more to explain"
                )
            )

    def _checked_count(self, n_components: int | None) -> int | None:
        if n_components is not None:
            most = len(self._projection)
            require(
                is_count(n_components) and n_components <= most,
                "n_components",
                n_components,
                f"from 1 to the {most} fitted; fit with more to use more",
            )
        return n_components

    def transform(self, X: Any, n_components: int | None = None) -> Any:
        """The scores of these rows on the first `n_components` (default: all)."""
        projection, k = self._projection, self._checked_count(n_components)
        return self._framed(self._for_rows(X, lambda rows: projection.scores(rows, k)), X)

    def _output_names(self, inputs: list[str]) -> list[str]:
        return [f"{type(self).__name__.lower()}{k}" for k in range(self.n_components_)]

    @property
    def n_components_(self) -> int:
        return len(self._projection)

    @property
    def x_rotations_(self) -> Array:
        """(p, K) unit directions: the scores are the standardised X times these."""
        return self._projection.rotations.T

    @property
    def x_loadings_(self) -> Array:
        return self._projection.loadings.T

    @property
    def x_mean_(self) -> Array:
        x = self._projection.x
        return np.asarray((x.shift + x.mean)[0, 0])

    @property
    def x_scale_(self) -> Array:
        """What each column is divided by; infinite for a constant or dropped one."""
        return ratio(1.0, self._projection.x.multiplier[0, 0], np.inf)

    @property
    def x_variance_ratio_(self) -> Array:
        """(K,) the share of the standardised X that each component explains."""
        return ratio(self._projection.x_energy, self._projection.x.size[0, 0])

    def _shares(self) -> dict[str, Array]:
        return {"X": self.x_variance_ratio_}

    def summary(self) -> str:
        """A table of the variance that each component explains, in percent."""
        projection = self._projection
        columns: dict[str, list[Any]] = {"component": list(range(1, len(projection) + 1))}
        for name, shares in self._shares().items():
            columns[f"{name} %"] = [f"{share:.2f}" for share in 100 * shares]
            columns[f"{name} % so far"] = [f"{share:.2f}" for share in 100 * shares.cumsum()]
        return (
            f"{self!r}: {projection.x.count.item():.10g} rows, {self.n_features_in_} "
            f"variables, {len(projection)} components\n{table(columns)}"
        )
