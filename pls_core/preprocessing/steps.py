"""The `Step` base class, and the functions that learn a list of steps in order."""

import copy
import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np

from ..core import parameters
from ..core.columns import Columns, require_input_features
from ..core.copies import label_identical_rows
from ..core.dataframes import to_output_frame
from ..core.dataset import Dataset
from ..core.errors import NotFittedError, make_sklearn_compatible
from ..core.inputs import as_table, run_with_cell_check
from ..core.parameters import require_choice
from ..core.tasks import Classification, Regression, Task
from ..linalg import blocks
from ..linalg.arrays import Array, Source, first_occurrences
from .transforms import Transform as Transform
from .transforms import apply_transforms, output_columns

if TYPE_CHECKING:
    from typing_extensions import Self

_FIT_KEY, _OUTPUT_KEY = "_fitted_step", "_sklearn_output_config"
# What a clone must not inherit. A Pipeline sets the last on its members while it fits them.
_FITTED_ATTRIBUTES = (_FIT_KEY, "n_features_in_", "feature_names_in_", "_parent_callback_ctx")


class Step:
    """Base class of preprocessing that is learned, applied and saved together with a model.

    X becomes ``learn(training_rows).apply(X)``. A new step writes `learn`, which is called afresh
    in every fold and sees no held-out row. A step that learns nothing may write `fixed` instead.
    The rest is optional and only saves time; the defaults are always safe.

    Every step is also a scikit-learn transformer. A model ignores such a fit, and learns the step
    afresh.

    Attributes
    ----------
    uses_y : bool
        False promises that `learn` ignores y. It is then given none, and a permutation test may
        share its result between permutations.
    changes_columns : bool
        False promises the same columns out as in. Only then can `bootstrap` and `jackknife` compare
        the coefficients of refits.
    holds_spectra : bool
        True for a step whose parameters include raw spectra. It must write `after`.
    fills_missing : bool
        True for a step that imputes missing values, so that the model tells scikit-learn that it
        accepts NaN.
    n_features_in_ : int
        The number of columns that `fit` saw.
    feature_names_in_ : ndarray of shape (p,)
        The names of those columns, if they had any.

    See Also
    --------
    Transform : What a step learns.
    preprocess : Apply a list of steps without a model.

    Examples
    --------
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
    fills_missing: ClassVar[bool] = False

    @property
    def differentiates(self) -> bool:
        """Whether the output is a derivative, whose size says nothing of the measured value's."""
        return False

    def after(self, transforms: Sequence[Transform], columns: Columns) -> "Step":
        """Return this step with any raw spectra that it holds passed through earlier transforms.

        Parameters
        ----------
        transforms : sequence of Transform
            What the earlier steps have learned, in order.
        columns : Columns
            The raw columns, before any of those transforms.

        Returns
        -------
        Step
            By default, this step itself.
        """
        return self

    def fixed(self, columns: Columns) -> Transform | None:
        """Return the step's transform if it needs no training rows, and otherwise None.

        Parameters
        ----------
        columns : Columns
            The columns that reach this step.

        Returns
        -------
        Transform or None
            A transform serves every fold, and `learn` is then not called.
        """
        return None

    def stretch(self, data: Dataset) -> tuple[Array, Callable[[Array], Array]] | None:
        """Return the step as one shared table and a scale factor for each row, or None.

        This is an optional fast path for cross-validation. It suits a step whose learned transform
        only rescales each row and shifts all rows alike, as `MSC` does.

        Parameters
        ----------
        data : Dataset
            All n rows, as they reach this step.

        Returns
        -------
        tuple of (ndarray, callable) or None
            The (n, p) table, and a function from the (B, n) training weights of B folds to the (B,
            n) factors of its rows. None, the default, has each fold call `learn`.
        """
        return None

    def check(self, data: Dataset) -> None:
        """Raise ValueError if the transform from `fixed` does not suit these training rows.

        Parameters
        ----------
        data : Dataset
            The rows that reach this step. By default, any are accepted.
        """

    def learn(self, data: Dataset) -> Transform:
        """Learn the step's transform from the training rows.

        Parameters
        ----------
        data : Dataset
            The training rows and no others, after any earlier steps.

        Returns
        -------
        Transform
            What to apply to training rows and new rows alike.
        """
        raise NotImplementedError

    get_params = parameters.get_params

    def set_params(self, **params: Any) -> "Self":
        """Set parameters, changing none if any is invalid. They take effect at the next `fit`.

        Parameters
        ----------
        **params : dict
            New values, by name.

        Returns
        -------
        Step
            This step.
        """
        changed = parameters.set_params(copy.copy(self), **params)
        if params and hasattr(changed, "__post_init__"):
            changed.__post_init__()
        vars(self).update(vars(changed))
        return self

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> "Self":
        """Fit the step on its own, as a scikit-learn transformer.

        Parameters
        ----------
        X : array-like of shape (n, p)
            The training rows. NaN is a missing value.
        y : array-like of shape (n,) or (n, q), optional
            Ignored unless `uses_y`. Floats and tables are responses; the rest are class labels.
        sample_weight : array-like of shape (n,), optional
            How often each row occurs.

        Returns
        -------
        Step
            This step, fitted.
        """
        y = y if self.uses_y else None
        data = Dataset.from_input(_infer_task(y), X, y, sample_weight)
        if not data.row_weights.any():
            raise ValueError("every sample weight is zero; give some rows a positive weight")
        transforms, transformed = _learn_standalone([self.__sklearn_clone__()], data)
        apply, name = functools.partial(apply_transforms, transforms), type(self).__name__
        fitted = FittedStep(
            name, data.columns, transformed.columns.count, apply, transforms[0].gives
        )
        vars(self).update({_FIT_KEY: fitted, "n_features_in_": data.columns.count})
        vars(self).pop("feature_names_in_", None)
        if data.columns.names:
            vars(self)["feature_names_in_"] = np.array(data.columns.names, dtype=object)
        return self

    def transform(self, X: Any) -> Array:
        """Apply the fitted step to rows.

        Parameters
        ----------
        X : array-like of shape (m, p)
            Named columns are matched to those of the fit. NaN is a missing value.

        Returns
        -------
        ndarray of shape (m, p_out)
            The transformed rows; a data frame if `set_output` asked for one.

        Raises
        ------
        NotFittedError
            If `fit` has not been called.
        """
        return self._require_fitted().transform(X, vars(self).get(_OUTPUT_KEY, {}).get("transform"))

    def fit_transform(self, X: Any, y: Any = None, **fit_params: Any) -> Array:
        """Fit the step, and return the same rows transformed.

        Parameters
        ----------
        X : array-like of shape (n, p)
            The training rows. NaN is a missing value.
        y : array-like of shape (n,) or (n, q), optional
            As for `fit`.
        **fit_params : dict
            Passed on to `fit`.

        Returns
        -------
        ndarray of shape (n, p_out)
            The transformed rows; a data frame if `set_output` asked for one.
        """
        return self.fit(X, y, **fit_params).transform(X)

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> Array:
        """Return the names of the columns that `transform` returns.

        Parameters
        ----------
        input_features : sequence of str, optional
            Names for the input columns, which must agree with any that `fit` saw.

        Returns
        -------
        ndarray of shape (p_out,)
            The names, as strings.
        """
        return np.array(self._require_fitted().names_out(input_features), dtype=object)

    def set_output(
        self, *, transform: Literal["default", "pandas", "polars"] | None = None
    ) -> "Self":
        """Choose whether `transform` returns arrays or data frames.

        Parameters
        ----------
        transform : {"default", "pandas", "polars"}, optional
            "default" gives arrays. Frames carry the axis on, in their column names. None changes
            nothing.

        Returns
        -------
        Step
            This step.
        """
        if transform is not None:
            require_choice("transform", transform, ("default", "pandas", "polars"))
            vars(self)[_OUTPUT_KEY] = {"transform": transform}
        return self

    def _require_fitted(self) -> "FittedStep":
        """Return what `fit` stored, or raise NotFittedError if it has not been called."""
        if not self.__sklearn_is_fitted__():
            raise make_sklearn_compatible(
                NotFittedError, f"this {type(self).__name__} is not fitted yet; call fit first"
            )
        fitted: FittedStep = vars(self)[_FIT_KEY]
        return fitted

    def __sklearn_is_fitted__(self) -> bool:
        return _FIT_KEY in vars(self)

    def __sklearn_clone__(self) -> "Self":
        """Return an unfitted deep copy of this step.

        scikit-learn would rebuild it from its parameters, but a user's own step need not store them
        as they were given.
        """
        unfitted = copy.copy(self)
        for name in _FITTED_ATTRIBUTES:
            vars(unfitted).pop(name, None)
        return copy.deepcopy(unfitted)

    def __sklearn_tags__(self) -> Any:
        """Return the tags that tell scikit-learn that a step accepts NaN and needs no y."""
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
        """Return the step itself, which is its own transform.

        Parameters
        ----------
        columns : Columns
            The columns that reach this step.

        Returns
        -------
        Transform
            It learns nothing, so it serves every fold.
        """
        return self


def as_steps(steps: Any) -> tuple[Step, ...]:
    """Return a user's `steps` argument as a tuple; raise ValueError unless it lists steps."""
    if steps is None:
        return ()
    if not isinstance(steps, (list, tuple)) or not all(isinstance(s, Step) for s in steps):
        raise ValueError(
            f"steps is {steps!r}; it must be a list of steps, such as [SNV()] or your own "
            "subclass of Step. Put other transformers in a scikit-learn Pipeline"
        )
    return tuple(steps)


def preprocess(steps: Sequence[Step], X: Any) -> Array:
    """Learn a list of steps from X, and return X after them.

    This is for looking at the spectra. To fit a model, give it the steps instead, so that each fold
    learns them from its own training rows.

    Parameters
    ----------
    steps : list of Step
        Applied in order. They are given no y, and are left unchanged.
    X : array-like of shape (n, p)
        One spectrum in each row. NaN is a missing value.

    Returns
    -------
    ndarray of shape (n, p_out)
        The preprocessed spectra.

    Examples
    --------
    >>> from pls_core import SNV, Crop, preprocess
    >>> preprocess([Crop((0, 2)), SNV()], [[1, 2, 3, 50]]).round(6).tolist()
    [[-1.0, 0.0, 1.0]]
    """
    result: Array = _learn_standalone(as_steps(steps), Dataset.from_input(Task, X, None))[1].X
    return result


def is_built_in(step: Step) -> bool:
    """Return whether a step is one of this library's, and not a user's class or subclass."""
    return type(step).__module__.startswith(f"{__package__}.")


def leading_fixed_transforms(
    steps: Sequence[Step], columns: Columns, skip_missing: bool = False
) -> tuple[list[Transform], Columns]:
    """Return the transforms of the leading steps that learn nothing, and their output columns."""
    transforms: list[Transform] = []
    raw_columns = columns
    for index, step in enumerate(steps):
        if (transform := step.after(transforms, raw_columns).fixed(columns)) is None:
            if any(later.holds_spectra for later in steps[index:]):
                return (
                    [],
                    raw_columns,
                )  # its spectra must pass through every step, so none is split off
            break
        transform = transform.skipping() if skip_missing else transform
        transforms.append(transform)
        columns = output_columns(transform, columns, transform.apply(np.ones((1, columns.count))))
    return transforms, columns


def learn_steps(
    steps: Sequence[Step], data: Dataset, skip_missing: bool = False
) -> tuple[tuple[Transform, ...], Dataset]:
    """Learn each step in turn, and return the transforms and the transformed data set.

    Only rows of positive weight are learned from, but all the rows are transformed.
    """
    transforms: list[Transform] = []
    raw_columns, raw_X = data.columns, data.X
    for step in steps:
        step = step.after(transforms, raw_columns)
        transform = step.fixed(data.columns)
        if transform is None:
            training = data.drop_unweighted_rows()
            if not step.uses_y:
                training = replace(training, task=Task(), y=np.empty((training.n, 0)))
            # A copy, so that a step which keeps what it learns on itself carries nothing over.
            transform = copy.deepcopy(step).learn(training)
        else:
            step.check(data)
        transform = transform.skipping() if skip_missing else transform
        X = apply_transforms([transform], data.X)
        data = replace(data, X=X, columns=output_columns(transform, data.columns, X))
        transforms.append(transform)
    if (
        steps
        and not blocks.is_lazy(raw_X)
        and (copy_labels := label_identical_rows(raw_X)).max() < data.n - 1
    ):
        # A matrix product rounds each row by its position. Duplicate rows must stay identical,
        # so that the folds still keep them together.
        data = replace(data, X=data.X[first_occurrences(copy_labels)[copy_labels]])
    return tuple(transforms), data


def _learn_standalone(
    steps: Sequence[Step], data: Dataset
) -> tuple[tuple[Transform, ...], Dataset]:
    """Run `learn_steps` outside a model, skipping NaN and refusing infinite cells."""
    names = data.columns.names
    return run_with_cell_check(data.X, names, learn_steps, steps, data, True, nan_allowed=True)


@dataclass(frozen=True, eq=False)
class FittedStep:
    """The state of a step that was fitted on its own, as a scikit-learn transformer."""

    name: str  # of the step's class
    columns: Columns  # the input columns
    n_features_out: int
    apply: Callable[[Source], Source]
    gives: Callable[[Columns], Columns]

    def transform(self, X: Any, output: str | None) -> Array:
        """Return X transformed, as an array or as the kind of data frame that `output` names."""
        table, names = self.columns.align(*as_table(X), self.name), self.columns.names
        result: Array = run_with_cell_check(table, names, self.apply, table, nan_allowed=True)
        return to_output_frame(result, X, output, self.names_out)

    def names_out(self, names_in: Sequence[str] | None = None) -> list[str]:
        """Return the names of the output columns, numbering them if the transform gives none."""
        names = self.columns.names or tuple(f"x{j}" for j in range(self.columns.count))
        require_input_features(names_in, self.columns)
        if names_in is not None:
            names = tuple(map(str, names_in))
        output = self.gives(replace(self.columns, names=names))
        if output.names and output.count == self.n_features_out:
            return list(output.names)
        return [f"{self.name.lower()}{j}" for j in range(self.n_features_out)]


def _infer_task(y: Any) -> type[Task]:
    """Return the kind of task that y implies: regression for floats or a table, else classes."""
    if y is None:
        return Task
    values = np.asarray(y)
    return Regression if values.dtype.kind == "f" or values.ndim > 1 else Classification
