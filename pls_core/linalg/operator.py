"""The interface through which PLS and PCA see the data.

The algorithms need only products with Z'Z and Z'Y. An operator supplies them for a whole batch of
fits, from the rows (`rows`), from ZZ' (`gram`) or from X'X (`scatter`). The design is our own: it
lets each algorithm be written once for every shape of data.
"""

import copy
from abc import ABC, abstractmethod
from typing import TypeVar

import numpy as np

from .arrays import Array, sum_of_squares
from .standardise import Scaling

SomeOperator = TypeVar("SomeOperator", bound="Operator")


class Operator(ABC):
    """Products with Z, the standardised X, in each of B fits. S is Z'Z under a fit's row weights.

    A vector in the space of variables is held as d coordinates, stacked (B, m, d). By default they
    are the p variables themselves. The inner product of u and v is `u @ metric(v).mT`. A direction
    is held "lifted": its first d entries are `metric` of it, so the metric is applied only once.
    """

    x: Scaling
    y: Scaling
    n_rows: Array  # (B or 1, 1, 1) how many rows have any weight
    lifted_parts = 1  # a lifted direction has this many times d entries

    @abstractmethod
    def cross_product(self) -> Array:
        """Return the columns of Z'Y, (B, q, d)."""

    @abstractmethod
    def apply_scatter(self, directions: Array) -> tuple[Array, Array | None]:
        """Return S b for each direction b, and the scores Z b if they were computed on the way."""

    def metric(self, vectors: Array) -> Array:
        """Return the vectors times the matrix of the inner product, by default the identity."""
        return vectors

    def image(self, directions: Array, scores: Array | None) -> Array:
        """Return `metric` of some directions, whose scores may be known."""
        return directions

    def lift(self, vectors: Array) -> Array:
        """Return the vectors as lifted directions, which carry their image under the metric."""
        return vectors

    def lower(self, directions: Array) -> Array:
        """Return the plain coordinates (B, m, d) of lifted directions."""
        return directions

    def to_variables(self, vectors: Array) -> Array:
        """Convert vectors from the operator's coordinates (B, m, d) to the variables (B, m, p)."""
        return vectors

    def measure_directions(self, directions: Array, score_ss: Array) -> tuple[Array, Array]:
        """Return each direction's squared length b'b, and how far it stands above rounding.

        `score_ss` (B, m, 1) is t't. The second result, the resolution, is t't / b'b over trace /
        √d, which is how rounding adds up across d coordinates.
        """
        squared_lengths = sum_of_squares(directions)[..., None]
        return squared_lengths, score_ss / (
            squared_lengths * (self.x.trace / directions.shape[2] ** 0.5)
        )

    def rank_bound(self) -> Array:
        """Return the most components that each fit can hold, (B or 1, 1, 1)."""
        return np.asarray(np.minimum(self.n_rows - 1, self.count_variables()))

    def count_variables(self) -> Array:
        """Return how many variables each fit uses, (B or 1, 1, 1)."""
        return np.asarray((self.x.multiplier > 0).sum(axis=2, keepdims=True))

    def select_variables(self: SomeOperator, columns: Array) -> SomeOperator:
        """Return a copy that uses only the variables in the mask `columns` (B, 1, p)."""
        narrowed = copy.copy(self)
        narrowed.x = self.x.select_variables(columns)
        narrowed.rescale(columns)
        return narrowed

    def rescale(self, columns: Array) -> None:
        """Update whatever depends on the multipliers, once only `columns` are left in use."""


class ExplicitOperator(Operator):
    """An operator that can write out Z'Z or ZZ', for principal components."""

    @abstractmethod
    def matrix(self) -> Array:
        """Return a symmetric matrix (B, d, d) that has the nonzero eigenvalues of S."""

    def from_eigenvectors(self, vectors: Array, values: Array) -> tuple[Array, Array | None]:
        """Return unit directions (B, m, d) for eigenvectors of `matrix`, and scores if cheap."""
        return vectors, None
