"""What LDA and QDA share."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Generic, Protocol, TypeVar

import numpy as np

from ..estimator.dataset import Dataset, Schema, require_enough_rows
from ..estimator.parameters import is_auto, is_share, require, require_choice
from ..estimator.registry import register
from ..estimator.roles import Classifier
from ..estimator.streaming import Streaming
from ..linalg import blocks, memory
from ..linalg.arrays import Array, require_finite
from ..validation.folds import Folds
from ..validation.protocol import HeldOut, Tick
from ..validation.text import table
from . import downdating, gathering
from .class_moments import ClassMoments, Form


class Rule(Protocol):
    """B fitted classifiers."""

    @property
    def shrinkage(self) -> Array: ...

    def logits(self, rows: Array) -> Array:
        """(B, h, d) rows less the shift -> (B, h, G) log densities, up to a constant a row."""


SomeRule = TypeVar("SomeRule", bound=Rule)
Self = TypeVar("Self", bound="Gaussian[Any]")


@register
@dataclass(frozen=True)
class Discriminant(Generic[SomeRule]):
    shift: Array  # (d,)
    means: Array  # (B, G, d) about the shift
    log_priors: Array  # (B, G); minus infinity for a class without rows
    rule: SomeRule

    def batch_logits(self, rows: Array) -> Array:
        """(B, h, d) rows less the shift -> (B, h, G)"""
        logits = self.rule.logits(rows)
        require_finite(logits[..., 0])
        logits += self.log_priors[:, None]
        return logits

    def logits(self, rows: Array) -> Array:
        return np.asarray(self.batch_logits((rows - self.shift)[None])[0])


class Gaussian(Classifier[Discriminant[SomeRule]], Streaming[Discriminant[SomeRule]]):
    shrinkage: float | str
    target: str
    priors: Any

    def fit(self: Self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit to X (n, p) and class labels y."""
        return self._fit_checked(X, y, sample_weight)

    def _form(self, n: int, d: int, largest_class: int) -> Form:
        raise NotImplementedError

    def _rule(self, moments: ClassMoments) -> SomeRule:
        raise NotImplementedError

    def _check_parameters(self) -> None:
        require(
            is_auto(self.shrinkage) or is_share(self.shrinkage),
            "shrinkage",
            self.shrinkage,
            '"auto" or a number from 0 to 1',
        )
        require_choice("target", self.target, ("diagonal", "identity"))

    def _discriminant(self, moments: ClassMoments) -> Discriminant[SomeRule]:
        return Discriminant(
            moments.shift, moments.means, self._log_priors(moments.counts), self._rule(moments)
        )

    def _log_priors(self, counts: Array) -> Array:
        if self.priors is None:
            shares = counts
        elif isinstance(self.priors, str):
            require(self.priors == "equal", "priors", self.priors, 'None, "equal" or an array')
            shares = (counts > 0) * 1.0
        else:
            given = np.asarray(self.priors)
            require(
                given.shape == counts.shape[1:]
                and given.dtype.kind in "fiu"
                and bool(np.isfinite(given).all() and (given > 0).all()),
                "priors",
                self.priors,
                f"{counts.shape[1]} positive numbers, one for each class in sorted order",
            )
            shares = (counts > 0) * given
        with np.errstate(divide="ignore"):
            return np.asarray(np.log(shares / shares.sum(axis=1, keepdims=True)))

    def _fit(self, data: Dataset) -> Discriminant[SomeRule]:
        n, p = data.X.shape
        form = self._form(
            n, p, n if blocks.is_out_of_core(data.X) else int(np.bincount(data.codes).max())
        )
        if form != "rows":
            return self._discriminant(gathering.by_rows(data, form))
        return self._discriminant(gathering.by_columns(data, self._dense_form == "by class"))

    @property
    def _dense_form(self) -> Form:
        return self._form(2, 1, 2)

    def _logits(self, n_components: int | None) -> Callable[[Array], Array]:
        require(
            n_components is None,
            "n_components",
            n_components,
            f"None, because {type(self).__name__} has no components",
        )
        return self._state.logits

    def _held_out(self, data: Dataset, folds: Folds, tick: Tick) -> HeldOut:
        values = np.empty((1, len(folds.rows), data.n_classes))
        refit = np.ones(len(folds), bool)
        for fits, logits in self._downdated(data, folds):
            values[0, folds.slots(fits)[0]], refit[fits] = logits, False
            tick(len(fits))
        for _, weights, slots in folds.each(data.weights, np.flatnonzero(refit).tolist()):
            values[0, slots] = blocks.stack_blocks(
                data.X[folds.rows[slots]], self._fit(data.reweighted(weights)).logits
            )
            tick(1)
        return HeldOut(values)

    def _downdated(self, data: Dataset, folds: Folds) -> Iterator[tuple[Array, Array]]:
        """Small folds of tall data, in batches: some fits, and their held-out logits."""
        (n, p), longest = data.X.shape, int(folds.sizes.max())
        if n < p or longest * p > memory.BLOCK or blocks.is_dask(data.X):
            return
        matrices = data.n_classes if self._dense_form == "by class" else 1
        cells = 6 * p * (matrices * p + data.n_classes + longest) + 4 * longest * data.n_classes
        for partition in range(len(folds.labels)):
            total = gathering.by_rows(
                replace(data, weights=folds.included(partition, data.weights)), self._dense_form
            )
            for fits in folds.runs(partition, cells):
                held, real = folds.held_rows(fits)
                rows = np.asarray(data.X[held]) - total.shift
                moments, sound = downdating.without(total, rows, fits, data, folds)
                if sound.any():
                    logits = self._discriminant(moments).batch_logits(rows[sound])
                    yield fits[sound], logits[real[sound]]

    def _absorb(self, data: Dataset) -> ClassMoments:
        moments = gathering.by_rows(data, self._dense_form)
        if self._stream is None:
            return moments
        places = np.searchsorted(np.asarray(data.schema.classes), self.classes_)
        return gathering.merge(
            self._stream
            if len(places) == data.n_classes
            else (gathering.with_classes(self._stream, places, data.n_classes, self._dense_form)),
            moments,
        )

    def _solve(self, schema: Schema) -> Discriminant[SomeRule]:
        require_enough_rows(2, self._stream.counts.sum())
        if np.count_nonzero(self._stream.counts) < 2:
            raise ValueError("the stream has only one class so far; add rows of another")
        return self._discriminant(self._stream)

    @property
    def means_(self) -> Array:
        """(G, p)"""
        return np.asarray(self._state.means[0] + self._state.shift)

    @property
    def priors_(self) -> Array:
        return np.asarray(np.exp(self._state.log_priors[0]))

    def summary(self) -> str:
        """A table of the classes."""
        amounts = np.broadcast_to(self._state.rule.shrinkage[0], len(self.classes_))
        return f"{self!r}: {self.n_features_in_} variables\n" + table(
            {
                "class": self.classes_.tolist(),
                "prior": [f"{prior:.4f}" for prior in self.priors_],
                "shrinkage": [f"{amount:.4f}" for amount in amounts],
            },
            left=1,
        )
