"""What a step is, and how a list of them is learned and applied."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from ..core.columns import Columns
from ..core.dataset import Dataset
from ..core.inputs import naming_bad_cells
from ..core.tasks import Task
from ..linalg import blocks, memory
from ..linalg.arrays import Array, NonFinite, Source, ratio, squares
from ..linalg.standardise import varies


class Transform:
    """What a step has learned: a function that treats each row alone.

    Write `apply`, and also `gives` if the columns that come out should have names of their own.
    `Step` shows how to learn one from y.

    Example
    -------
    >>> from pls_core import Columns, Step, Transform, preprocess
    >>> class Differences(Step, Transform):
    ...     def fixed(self, columns):  # there is nothing to learn
    ...         return self
    ...     def apply(self, rows):
    ...         return rows[:, 1:] - rows[:, :-1]
    ...     def gives(self, columns):
    ...         return Columns(columns.count - 1, columns.names and columns.names[1:])
    >>> preprocess([Differences()], [[1, 4, 9]]).tolist()
    [[3.0, 5.0]]
    """

    def apply(self, rows: Array) -> Array:
        """(m, p) floats, which it may overwrite, to (m, any number). NaN is a missing cell."""
        raise NotImplementedError

    def gives(self, columns: Columns) -> Columns:
        """The columns of its results. Where their number differs from this, they have no names."""
        return columns

    def skipping(self) -> "Transform":
        """Itself for ``missing="skip"``. Only that version should hide a missing cell."""
        return self


class Step:
    """Preprocessing that travels with a model: X becomes ``learn(training rows).apply(X)``.

    A new step writes `learn`, which is called afresh in every fold and sees no held-out row.
    The rest is optional and only saves time; the defaults are always safe.

    fixed
        Returns the `Transform` of a step that learns nothing, to use in place of `learn`.
    uses_y
        False promises that `learn` ignores y. It is then given none, and a permutation test
        may share its result between shuffles.
    changes_columns
        False promises the same columns out as in. Only then can `bootstrap` and `jackknife`
        compare the coefficients of refits.

    Example
    -------
    >>> import numpy as np
    >>> from pls_core import PLS, Step, Transform
    >>> class Keep(Transform):
    ...     def __init__(self, indices):
    ...         self.indices = indices
    ...     def apply(self, rows):
    ...         return rows[:, self.indices]
    >>> class TwoThatCovaryMost(Step):
    ...     def learn(self, data):
    ...         y = data.y[:, 0] - np.average(data.y[:, 0], weights=data.row_weights)
    ...         return Keep(np.argsort(-abs((data.row_weights * y) @ data.X))[:2])
    >>> X = np.random.default_rng(0).normal(size=(100, 6))
    >>> PLS(2, steps=[TwoThatCovaryMost()]).fit(X, 3 * X[:, 4] + 2 * X[:, 1]).coef_.round(6)
    array([[3., 2.]])
    """

    uses_y: ClassVar[bool] = True
    changes_columns: ClassVar[bool] = True

    def fixed(self, columns: Columns) -> Transform | None:
        """The transform, if it needs no rows to learn from. Then it serves every fold."""
        return None

    def check(self, data: Dataset) -> None:
        """Refuse training rows that the `fixed` transform does not suit."""

    def learn(self, data: Dataset) -> Transform:
        """From the training rows, which are all that `data` holds."""
        raise NotImplementedError


class RowStep(Step, Transform):
    """A step that learns nothing and keeps the columns, and so is its own transform."""

    uses_y = changes_columns = False

    def fixed(self, columns: Columns) -> Transform | None:
        return self


def as_steps(steps: Any) -> tuple[Step, ...]:
    if steps is None:
        return ()
    if not isinstance(steps, (list, tuple)) or not all(isinstance(s, Step) for s in steps):
        raise ValueError(
            f"steps is {steps!r}; it must be a list of steps, such as [SNV()] or your own "
            "subclass of Step. Put other transformers in a scikit-learn Pipeline"
        )
    return tuple(steps)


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
    for step in steps:
        if (transform := step.fixed(columns)) is None:
            break
        transform = transform.skipping() if skips else transform
        transforms.append(transform)
        columns = _columns_after(transform, columns, transform.apply(np.ones((1, columns.count))))
    return transforms, columns


def learn_steps(
    steps: Sequence[Step], data: Dataset, skips: bool = False
) -> tuple[tuple[Transform, ...], Dataset]:
    """The steps as learned from the rows that have weight, and all the rows after them."""
    transforms = []
    for step in steps:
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
    return tuple(transforms), data


def preprocess(steps: Sequence[Step], X: Any) -> Array:
    """The spectra after these steps, to look at. To fit, give the steps to the model instead."""
    data = Dataset.of(Task, X, None)
    result: Array = naming_bad_cells(
        data.X, data.columns.names, learn_steps, as_steps(steps), data, True, nan_allowed=True
    )[1].X
    return result


def _columns_after(transform: Transform, columns: Columns, result: Source) -> Columns:
    given = transform.gives(columns)
    return given if given.count == result.shape[1] else Columns(result.shape[1])


def centre_rows(spectra: Array, seen: Array) -> tuple[Array, Array]:
    """Rows less the mean of their observed cells, with zeros for the rest; and the means (m, 1).

    A row that is flat, or is so but for rounding, gives exact zeros.
    """
    first = np.take_along_axis(spectra, seen.argmax(axis=1, keepdims=True), axis=1)
    centred = np.where(seen, spectra - first, 0.0)
    count = seen.sum(axis=1, keepdims=True)
    mean = ratio(centred.sum(axis=1, keepdims=True), count)
    centred -= mean
    centred *= seen
    centred[~varies(squares(centred), count[:, 0], (first + mean)[:, 0])] = 0
    return centred, first + mean
