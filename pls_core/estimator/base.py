"""What every model shares: checked input, an all-or-nothing `fit`, and one fitted state."""

from collections.abc import Callable
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from ..linalg import blocks
from ..linalg.arrays import Array, Source
from .dataset import Dataset, Schema, as_groups, as_weights, require_enough_rows
from .errors import NotFittedError, shared_with_sklearn
from .parameters import Parameterised
from .tables import Names, as_table, naming_bad_cells, quoted, refuse_empty_rows, refuse_tiny_values

State = TypeVar("State")
T = TypeVar("T")
Self = TypeVar("Self", bound="Estimator[Any]")


class Estimator(Parameterised, Generic[State]):
    """Subclasses write `_fit`, which turns a Dataset into a frozen State and changes nothing."""

    _needs_y: ClassVar[bool] = True
    _saved: ClassVar[tuple[str, ...]] = ("_schema", "_result")
    _schema: Schema | None = None
    _result: State | None = None

    def _check_parameters(self) -> None:
        raise NotImplementedError

    def _fit(self, data: Dataset) -> State:
        raise NotImplementedError

    def _with_targets(
        self, X: Source, names: Names, y: Any, weights: Array | None, groups: Array | None
    ) -> Dataset:
        return Dataset(X, Schema(X.shape[1], names), np.empty((X.shape[0], 0)), weights, groups)

    def _dataset(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, whole: bool = True
    ) -> Dataset:
        self._check_parameters()
        table, names = as_table(X)
        n = table.shape[0]
        if y is None and self._needs_y:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y "
                "is None; pass X and y"
            )
        refuse_tiny_values(table)
        weights = as_weights(sample_weight, n)
        if whole:
            require_enough_rows(
                *(
                    (n, n)
                    if weights is None
                    else (int(np.count_nonzero(weights)), float(weights.sum()))
                )
            )
        data = self._with_targets(table, names, y, weights, as_groups(groups, n))
        if whole and data.n_classes == 1:
            raise ValueError(
                "y has only one class with any weight; a classifier needs rows from at least two"
            )
        return data

    def _fit_checked(self: Self, X: Any, y: Any, sample_weight: Any, groups: Any = None) -> Self:
        data = self._dataset(X, y, sample_weight, groups)
        self._adopt(data.schema, self._guarded(data.X, data.schema.names, self._fit, data))
        return self

    def _adopt(self, schema: Schema, state: State) -> None:
        self._schema, self._result = schema, state

    def _guarded(self, X: Source, names: Names, work: Callable[..., T], *arguments: Any) -> T:
        missing = getattr(self, "missing", None)
        advice = (
            'remove them or pass missing="skip"'
            if missing == "error"
            else "remove them or fill them in"
        )
        if missing == "skip":
            refuse_empty_rows(X)
        return naming_bad_cells(
            X, names, work, *arguments, advice=advice, nan_allowed=missing == "skip"
        )

    @property
    def _known(self) -> Schema:
        if self._schema is None:
            raise shared_with_sklearn(
                NotFittedError, f"this {type(self).__name__} is not fitted yet; call fit first"
            )
        return self._schema

    @property
    def _state(self) -> State:
        if self._result is None:
            self._result = self._solve(self._known)
        return self._result

    def _solve(self, schema: Schema) -> State:
        """The state of a model that has seen data but put off the work."""
        raise NotImplementedError

    def _aligned(self, X: Any) -> Source:
        """New rows, with their columns in the order of the fit."""
        schema = self._known
        table, names = as_table(X)
        if names is not None and schema.names is not None and names != schema.names:
            return table[:, _column_order(names, schema.names)]
        if table.shape[1] != schema.n_features:
            raise ValueError(
                f"X has {table.shape[1]} features, but {type(self).__name__} is expecting "
                f"{schema.n_features} features as input; pass the columns it was fitted on"
            )
        return table

    def _for_rows(self, X: Any, function: Callable[[Array], Array]) -> Source:
        table, names = self._aligned(X), self._known.names
        if type(table) is np.ndarray:
            return self._guarded(table, names, function, table)
        guarded = self._fresh()._guarded  # so that a cluster is not sent the training scores
        return blocks.map_rows(table, lambda rows: guarded(rows, names, function, rows))

    @property
    def n_features_in_(self) -> int:
        return self._known.n_features

    @property
    def feature_names_in_(self) -> Array:
        if self._known.names is None:
            raise AttributeError("X had no column names; fit on a DataFrame to keep them")
        return np.array(self._known.names, dtype=object)

    def __sklearn_is_fitted__(self) -> bool:
        return self._schema is not None

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags

        tags = Tags(estimator_type=None, target_tags=TargetTags(required=self._needs_y))
        tags.input_tags.allow_nan = getattr(self, "missing", None) == "skip"
        return tags


def _column_order(names: tuple[str, ...], fitted: tuple[str, ...]) -> list[int]:
    places, expected = {name: place for place, name in enumerate(names)}, set(fitted)
    lacking = [name for name in fitted if name not in places]
    unknown = [name for name in names if name not in expected]
    if lacking or unknown:
        faults = [f"it lacks {quoted(lacking)}"] * bool(lacking) + [
            f"the fit did not have {quoted(unknown)}"
        ] * bool(unknown)
        raise ValueError(
            f"the feature names of X differ from those of the fit: "
            f"{' and '.join(faults)}; pass the same columns"
        )
    if not len(places) == len(names) == len(fitted):
        raise ValueError(
            "the feature names of X repeat and are in another order than in the "
            "fit; give each column its own name"
        )
    return [places[name] for name in fitted]
