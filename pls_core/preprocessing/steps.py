"""What a step is, and what it learns."""

import copy
import functools
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np

from ..core import arguments
from ..core.axis import Axis
from ..core.columns import Columns
from ..core.dataset import Dataset
from ..core.errors import NotFittedError, shared_with_sklearn
from ..core.parameters import require_choice
from ..core.tasks import Task
from ..linalg.arrays import Array
from .chain import apply_steps, learn_checked
from .transformer import FittedStep, task_of

if TYPE_CHECKING:
    from typing_extensions import Self

_FIT, _OUTPUT = "_fitted_step", "_sklearn_output_config"
# A Pipeline sets the last on its members while it fits them.
_LEFT_BY_A_FIT = (_FIT, "n_features_in_", "feature_names_in_", "_parent_callback_ctx")


class Transform:
    """What a step has learned: a function that treats each row alone.

    Write `apply`, and also `gives` if the columns that come out should have names of their own.
    With `needs`, new rows may lack the columns that the model has no use for.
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

    def needs(self, wanted: Array, count: int) -> Array:
        """(count,) True for each column that the `wanted` results, a mask, may depend on."""
        return np.ones(count, bool)

    def skipping(self) -> "Transform":
        """Itself for ``missing="skip"``. Only that version should hide a missing cell."""
        return self


class CellByCell(Transform):
    """Each result depends on its own cell alone."""

    def needs(self, wanted: Array, count: int) -> Array:
        return wanted


class AlongAxis(Transform):
    """It keeps the columns, and passes on the axis that it was given to later steps."""

    axis: Axis | None

    def gives(self, columns: Columns) -> Columns:
        if self.axis is None or self.axis is columns.axis:
            return columns
        return replace(columns, given_axis=self.axis)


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

    A step that was given raw spectra sets `holds_spectra` and writes `after`. Every step is also
    a scikit-learn transformer, with `n_features_in_` and `feature_names_in_` once fitted. A model
    ignores that fit, and learns the step afresh.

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
    holds_spectra: ClassVar[bool] = False
    fills_missing: ClassVar[bool] = False  # so the model tells scikit-learn that it takes NaN

    def after(self, transforms: Sequence[Transform], columns: Columns) -> "Step":
        """Itself for use after these transforms, which start from these raw columns."""
        return self

    def fixed(self, columns: Columns) -> Transform | None:
        """The transform, if it needs no rows to learn from. Then it serves every fold."""
        return None

    def stretch(self, data: Dataset) -> tuple[Array, Callable[[Array], Array]] | None:
        """Optional, where what is learned only stretches each row and shifts all rows alike: a
        table (n, p), and a function from training weights (B, n) to the factors of its rows."""
        return None

    def check(self, data: Dataset) -> None:
        """Refuse training rows that the `fixed` transform does not suit."""

    def learn(self, data: Dataset) -> Transform:
        """From the training rows, which are all that `data` holds."""
        raise NotImplementedError

    get_params = arguments.get_params

    def set_params(self, **params: Any) -> "Self":
        """Change arguments, all or none. They count from the next `fit`."""
        changed = arguments.set_params(copy.copy(self), **params)
        if params and hasattr(changed, "__post_init__"):
            changed.__post_init__()
        vars(self).update(vars(changed))
        return self

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> "Self":
        """Learn from these rows, for `transform`. NaN is a missing cell."""
        y = y if self.uses_y else None
        data = Dataset.of(task_of(y), X, y, sample_weight)
        if not data.row_weights.any():
            raise ValueError("every sample weight is zero; give some rows a positive weight")
        transforms, after = learn_checked([self.__sklearn_clone__()], data)
        apply, name = functools.partial(apply_steps, transforms), type(self).__name__
        fitted = FittedStep(name, data.columns, after.columns.count, apply, transforms[0].gives)
        vars(self).update({_FIT: fitted, "n_features_in_": data.columns.count})
        vars(self).pop("feature_names_in_", None)
        if data.columns.names:
            vars(self)["feature_names_in_"] = np.array(data.columns.names, dtype=object)
        return self

    def transform(self, X: Any) -> Array:
        """These rows after the step, as `fit` learned it."""
        return self._own_fit().transform(X, vars(self).get(_OUTPUT, {}).get("transform"))

    def fit_transform(self, X: Any, y: Any = None, **fit_params: Any) -> Array:
        """`fit`, then `transform` the same rows."""
        return self.fit(X, y, **fit_params).transform(X)

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> Array:
        """The names of the columns that `transform` gives."""
        return np.array(self._own_fit().names_out(input_features), dtype=object)

    def set_output(
        self, *, transform: Literal["default", "pandas", "polars"] | None = None
    ) -> "Self":
        """Make `transform` give frames, which carry the axis on, or arrays ("default")."""
        if transform is not None:
            require_choice("transform", transform, ("default", "pandas", "polars"))
            vars(self)[_OUTPUT] = {"transform": transform}
        return self

    def _own_fit(self) -> FittedStep:
        if not self.__sklearn_is_fitted__():
            raise shared_with_sklearn(
                NotFittedError, f"this {type(self).__name__} is not fitted yet; call fit first"
            )
        fitted: FittedStep = vars(self)[_FIT]
        return fitted

    def __sklearn_is_fitted__(self) -> bool:
        return _FIT in vars(self)

    def __sklearn_clone__(self) -> "Self":
        """By copying, since a user's own step need not store its arguments as they were given."""
        unfitted = copy.copy(self)
        for passing in _LEFT_BY_A_FIT:
            vars(unfitted).pop(passing, None)
        return copy.deepcopy(unfitted)

    def __sklearn_tags__(self) -> Any:
        from sklearn import utils

        return utils.Tags(
            None,
            utils.TargetTags(required=False),
            transformer_tags=utils.TransformerTags(),
            input_tags=utils.InputTags(allow_nan=True),
        )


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


def preprocess(steps: Sequence[Step], X: Any) -> Array:
    """The spectra after these steps, to look at. To fit, give the steps to the model instead."""
    result: Array = learn_checked(as_steps(steps), Dataset.of(Task, X, None))[1].X
    return result
