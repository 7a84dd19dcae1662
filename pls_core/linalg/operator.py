"""What a reduction may ask of the data."""

import copy
from abc import ABC, abstractmethod
from typing import TypeVar

import numpy as np

from . import tolerances
from .arrays import Array, squares
from .standardise import Scaling

SomeOperator = TypeVar("SomeOperator", bound="Operator")


class Operator(ABC):
    """Z, the standardised X, in each of B fits; S = Z'Z under the fit's row weights.

    A vector of variable space is held as d coordinates, stacked (B, m, d). By default they are
    the p variables themselves. The inner product of u and v is `u @ metric(v).mT`. A direction
    is held lifted: its first d entries are `metric` of it.
    """

    x: Scaling
    y: Scaling
    rows: Array  # (B or 1, 1, 1) how many rows have any weight
    lifted_parts = 1  # a lifted direction has this many times d entries
    resolved = tolerances.RESOLVED  # a component that `measure` puts below this is unsound

    @abstractmethod
    def cross(self) -> Array:
        """(B, q, d): the columns of Z'Y."""

    @abstractmethod
    def scatter(self, directions: Array) -> tuple[Array, Array | None]:
        """S b, and the scores Z b of all rows if they come for nothing."""

    def metric(self, vectors: Array) -> Array:
        return vectors

    def lift(self, vectors: Array) -> Array:
        return vectors

    def lower(self, directions: Array) -> Array:
        return directions

    def in_variables(self, vectors: Array) -> Array:
        """(B, m, d) -> (B, m, p)"""
        return vectors

    def measure(self, directions: Array, energy: Array) -> tuple[Array, Array]:
        """For directions with t't = energy (B, m, 1): b'b, and how well each is resolved.

        That is its variance over trace / √d, which is how rounding adds up across d coordinates.
        """
        lengths = squares(directions)[..., None]
        return lengths, energy / (lengths * (self.x.size / directions.shape[2] ** 0.5))

    def rank_bound(self) -> Array:
        """(B or 1, 1, 1) the most components that each fit can hold."""
        return np.asarray(np.minimum(self.rows - 1, self.variables()))

    def variables(self) -> Array:
        """(B or 1, 1, 1) how many are in use."""
        return np.asarray((self.x.multiplier > 0).sum(axis=2, keepdims=True))

    def keeping(self: SomeOperator, columns: Array) -> SomeOperator:
        """The same fits with only these variables (B, 1, p)."""
        narrowed = copy.copy(self)
        narrowed.x = self.x.keeping(columns)
        narrowed.rescale(columns)
        return narrowed

    def rescale(self, columns: Array) -> None:
        """Bring up to date whatever was computed from the multipliers."""


class Explicit(Operator):
    """An operator that can write out Z'Z or ZZ', for principal components."""

    @abstractmethod
    def matrix(self) -> Array:
        """(B, d, d), symmetric, with the nonzero eigenvalues of S."""

    def from_eigenvectors(self, vectors: Array, values: Array) -> tuple[Array, Array | None]:
        """Unit directions (B, m, d) for eigenvectors of `matrix`, and their scores if cheap."""
        return vectors, None
