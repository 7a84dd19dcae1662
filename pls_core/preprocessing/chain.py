"""How a list of steps is learned and applied."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ..core.columns import Columns
from ..core.copies import identical_rows
from ..core.dataset import Dataset
from ..core.inputs import naming_bad_cells
from ..core.tasks import Task
from ..linalg import blocks, memory
from ..linalg.arrays import Array, NonFinite, Source, first_rows

if TYPE_CHECKING:
    from .steps import Step, Transform


def apply_steps(transforms: Sequence[Transform], X: Source) -> Source:
    def of_block(block: Array) -> Array:
        if np.isinf(block).any():  # a step would turn it into a missing cell
            raise NonFinite
        block = block.astype(float)
        for transform in transforms:
            block = transform.apply(block)
        return block

    if not transforms:
        return X
    return blocks.map_rows(
        X, lambda rows: blocks.stack_blocks(rows, of_block, cells=memory.BLOCK // 8)
    )


def fixed_prefix(
    steps: Sequence[Step], columns: Columns, skips: bool = False
) -> tuple[list[Transform], Columns]:
    """The transforms of the leading steps that need no rows, and the columns after them."""
    transforms: list[Transform] = []
    raw = columns
    for place, step in enumerate(steps):
        if (transform := step.after(transforms, raw).fixed(columns)) is None:
            if any(later.holds_spectra for later in steps[place:]):
                return [], raw  # its spectra must pass through every step, so none is split off
            break
        transform = transform.skipping() if skips else transform
        transforms.append(transform)
        columns = _columns_after(transform, columns, transform.apply(np.ones((1, columns.count))))
    return transforms, columns


def learn_steps(
    steps: Sequence[Step], data: Dataset, skips: bool = False
) -> tuple[tuple[Transform, ...], Dataset]:
    """The steps as learned from the rows that have weight, and all the rows after them."""
    transforms: list[Transform] = []
    raw, before = data.columns, data.X
    for step in steps:
        step = step.after(transforms, raw)
        transform = step.fixed(data.columns)
        if transform is None:
            training = data.weighted_rows()
            if not step.uses_y:
                training = replace(training, task=Task(), y=np.empty((training.n, 0)))
            # A copy, so that a step which keeps what it learns on itself carries nothing over.
            transform = copy.deepcopy(step).learn(training)
        else:
            step.check(data)
        transform = transform.skipping() if skips else transform
        X = apply_steps([transform], data.X)
        data = replace(data, X=X, columns=_columns_after(transform, data.columns, X))
        transforms.append(transform)
    if steps and not blocks.is_dask(before) and (same := identical_rows(before)).max() < data.n - 1:
        # A product's rounding depends on a row's place, and copies must still be known as such.
        data = replace(data, X=data.X[first_rows(same)[same]])
    return tuple(transforms), data


def learn_checked(steps: Sequence[Step], data: Dataset) -> tuple[tuple[Transform, ...], Dataset]:
    """`learn_steps` outside a model: NaN is a missing cell, and an infinite cell is named."""
    names = data.columns.names
    return naming_bad_cells(data.X, names, learn_steps, steps, data, True, nan_allowed=True)


def _columns_after(transform: Transform, columns: Columns, result: Source) -> Columns:
    given = transform.gives(columns)
    if given.count != result.shape[1]:
        return Columns(result.shape[1], derived=True)
    traced = given.places is not None and len(given.places) == given.count
    if given is columns or given.derived or traced:
        return given
    # A user's `gives` need not say where its columns come from.
    if given.count == columns.count:
        return replace(given, places=columns.places, derived=columns.derived)
    return replace(given, places=None, derived=True)
