"""Choosing a model's arguments."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import TYPE_CHECKING, Any

import numpy as np

from ..core import arguments
from ..core.dataset import Dataset
from ..core.learner import Learner
from ..core.parameters import is_count, require
from ..core.tasks import Task
from ..learners.candidates import Candidate, Candidates, Chosen
from ..learners.tuned import Tuned
from ..linalg.arrays import Array
from .attributes import Attribute, linear_or_itself
from .model import Model, Snapshot
from .roles import Classifier, Regressor

if TYPE_CHECKING:
    from typing_extensions import Self

MOST_COMBINATIONS = 10_000

Grid = Mapping[str, Sequence[Any]]


def _with(model: Model, params: dict[str, Any]) -> Any:
    """The values are not copied, so a step that is listed twice is known to be the same."""
    return arguments.unfitted(model).set_params(**params)


def _of_classifiers(name: str) -> "Attribute[Callable[[Any], Array]]":
    """A method that only the search of a classifier has, as scikit-learn expects."""

    def method(search: "Search") -> Callable[[Any], Array]:
        if not isinstance(search.model, Classifier):
            raise AttributeError(name)

        def call(X: Any) -> Array:
            return np.asarray(getattr(search.best_model_, name)(X))

        call.__name__ = name
        return call

    return Attribute(method)


@dataclass(eq=False, repr=False)
class Search(Model):
    """The model with the arguments, and the number of components, of least held-out loss.

    The winner's loss is too good, so it is not shown: ``cross_validate(Search(…), X, y)`` repeats
    the whole search in every fold. Ties go to fewer components, then to the earlier combination.

    Arguments
    ---------
    model
        A pls_core regressor or classifier.
    grid
        The values to try for each argument, in every combination; or a list of such grids.

    Attributes
    ----------
    best_params_, best_model_
        The winning combination, and the model fitted with it. Its fitted attributes, such as
        `coef_`, can be read on the search itself.
    linear_model_
        What `diagnose` and the plots look at: the best model, or its own linear model.
    n_features_in_, feature_names_in_
        As for `PLS`.

    Example
    -------
    >>> from pls_core import PLS, SNV, Search, make_spectra
    >>> spectra = make_spectra()
    >>> search = Search(PLS(), {"steps": [[], [SNV()]]}).fit(spectra.X, spectra.y)
    >>> search.best_params_
    {'steps': [SNV()]}
    """

    model: Regressor | Classifier
    grid: Grid | Sequence[Grid]

    @property
    def task(self) -> type[Task]:  # type: ignore[override]
        return self._checked_model.task

    def learner(self) -> Learner:
        return Tuned(Candidates(tuple(candidate for candidate, _ in self.candidates())))

    def candidates(self) -> list[tuple[Candidate, dict[str, Any]]]:
        """Each with its combination. Whole numbers of components are tried in one fit."""
        found = []
        for grid in self._grids():
            counts = grid.get("n_components", [getattr(self.model, "n_components", None)])
            whole = tuple(sorted({int(count) for count in counts if is_count(count)}))
            if "n_components" in grid:
                grid["n_components"] = [*whole[-1:], *(k for k in counts if not is_count(k))]
            for values in product(*grid.values()):
                learner = _with(self._checked_model, params := dict(zip(grid, values))).learner()
                found.append((Candidate(learner, whole if learner.asked else ()), params))
        return found

    def dataset(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Dataset:
        return self._checked_model.dataset(X, y, sample_weight, groups)

    def restore(self, snapshot: Snapshot) -> "Self":
        search, chosen = snapshot.settings, snapshot.fitted
        assert isinstance(search, Search) and isinstance(chosen, Chosen)
        candidate, params = search.candidates()[chosen.candidate]
        if candidate.counts and "n_components" in params:
            params["n_components"] = chosen.count
        settings = _with(search.model, params)
        own = Snapshot(settings, settings.learner(), snapshot.schema, chosen.inner)
        self._best = params, _with(search.model, params).restore(own)
        return super().restore(snapshot)

    def predict(self, X: Any) -> Array:
        """The best model's predictions."""
        return self.best_model_.predict(X)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The best model's R², or its accuracy."""
        return self.best_model_.score(X, y, sample_weight)

    predict_proba = _of_classifiers("predict_proba")
    predict_log_proba = _of_classifiers("predict_log_proba")
    decision_function = _of_classifiers("decision_function")

    def summary(self) -> str:
        """What was chosen, and the best model's own summary."""
        return f"Search chose {self.best_params_!r}\n{self._winner[1].summary()}"

    @property
    def best_params_(self) -> dict[str, Any]:
        return dict(self._winner[0])

    @property
    def best_model_(self) -> Regressor | Classifier:
        best: Regressor | Classifier = self._winner[1]
        return best

    @property
    def linear_model_(self) -> Any:
        return linear_or_itself(self.best_model_)

    if not TYPE_CHECKING:  # so that type checkers refuse a misspelt name

        def __getattr__(self, name: str) -> Any:
            if name.endswith("_") and not name.startswith("_"):
                return getattr(self._winner[1], name)
            return object.__getattribute__(self, name)  # for its own error

    @property
    def _winner(self) -> tuple[dict[str, Any], Any]:
        assert self.snapshot
        return self._best

    @property
    def _checked_model(self) -> Regressor | Classifier:
        usable = isinstance(self.model, (Regressor, Classifier))
        require(usable, "model", self.model, "a pls_core model that predicts, such as PLS()")
        return self.model

    def _grids(self) -> list[dict[str, list[Any]]]:
        grids: Any = self.grid if isinstance(self.grid, (list, tuple)) else [self.grid]
        expected = 'a dict of lists of values, such as {"scale": [True, False]}'
        require(
            bool(grids) and all(isinstance(g, Mapping) for g in grids), "grid", self.grid, expected
        )
        for name, values in (pair for grid in grids for pair in grid.items()):
            listed = hasattr(values, "__len__") and not isinstance(values, str) and len(values) > 0
            require(listed, f"grid[{name!r}]", values, "a list of the values to try")
        if (count := sum(prod(map(len, grid.values())) for grid in grids)) > MOST_COMBINATIONS:
            raise ValueError(
                f"the grid has {count:,} combinations; try at most {MOST_COMBINATIONS:,}"
            )
        return [{name: list(values) for name, values in grid.items()} for grid in grids]
