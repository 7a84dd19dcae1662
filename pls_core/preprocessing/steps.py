"""What a step is, and how a list of them is learned and applied."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..estimator.tables import as_table, naming_bad_cells
from ..linalg import blocks, memory
from ..linalg.arrays import Array, NonFinite, Source, ratio


class Step:
    """A frozen dataclass that treats each spectrum alone. A missing cell stays missing."""

    @property
    def learns(self) -> bool:
        """Whether it takes anything from the training rows, and so is redone in each fold."""
        return False

    def learned(self, X: Source, weights: Array) -> "Step":
        return self

    def apply(self, spectra: Array) -> Array:
        raise NotImplementedError


def as_steps(steps: Any) -> tuple[Step, ...]:
    if steps is None:
        return ()
    if not isinstance(steps, (list, tuple)) or not all(isinstance(s, Step) for s in steps):
        raise ValueError(
            f"steps is {steps!r}; it must be a list of SNV(), MSC() or "
            "SavitzkyGolay(…). Put other transformers in a scikit-learn Pipeline"
        )
    return tuple(steps)


def apply_steps(steps: Sequence[Step], X: Source) -> Source:
    def of_block(block: Array) -> Array:
        if np.isinf(block).any():  # a step would turn it into a missing cell
            raise NonFinite
        block = block.astype(float)
        for step in steps:
            block = step.apply(block)
        return block

    if not steps:
        return X
    return blocks.map_rows(
        X, lambda rows: blocks.stack_blocks(rows, of_block, cells=memory.BLOCK // 8)
    )


def learn_steps(
    steps: Sequence[Step], X: Source, weights: Array
) -> tuple[tuple[Step, ...], Source]:
    """The steps as learned from these rows, and all of X after them."""
    learned = []
    for step in steps:
        learned.append(step.learned(X, weights))
        X = apply_steps(learned[-1:], X)
    return tuple(learned), X


def preprocess(steps: Sequence[Step], X: Any) -> Source:
    """The spectra after these steps, to look at. To fit, give the steps to the model instead."""
    table, names = as_table(X)
    return naming_bad_cells(
        table, names, learn_steps, as_steps(steps), table, np.ones(table.shape[0]), nan_allowed=True
    )[1]


def centre_rows(spectra: Array, seen: Array) -> tuple[Array, Array]:
    """Rows less the mean of their observed cells, with zeros for the rest; and the means (m, 1).

    A flat row gives exact zeros.
    """
    first = np.take_along_axis(spectra, seen.argmax(axis=1, keepdims=True), axis=1)
    centred = np.where(seen, spectra - first, 0.0)
    mean = ratio(centred.sum(axis=1, keepdims=True), seen.sum(axis=1, keepdims=True))
    centred -= mean
    centred *= seen
    return centred, first + mean
