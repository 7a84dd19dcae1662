"""Fitting a table's model, and validating the whole procedure."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..core.errors import warn
from ..core.splits import DEFAULT_FOLDS
from ..inspection.diagnostics import Diagnostics, diagnose
from ..linalg.arrays import Array
from ..models.pca import PCA
from ..preprocessing import Step
from ..validation.cross_validation import cross_validate
from ..validation.evaluation import evaluate
from .chance import LEVEL, chance_of, guessed
from .matching import matched, unusable_rows
from .recipes import completed, model_named
from .samples import Samples, fit_for_validation, with_hidden_replicates
from .wording import counted, named

_EXPLORED_SHARE = 0.95
_MOST_EXPLORED = 10
_LEAST_TO_EXPLORE = 5
_LEAST_TO_TRIM = 20  # among fewer rows, a robust fit takes ordinary ones for outliers


@dataclass(frozen=True, eq=False)
class Validation:
    """Results on the same folds."""

    own: Any
    plain: Any  # None if the model is plain PLS
    guess: Any
    p_values: Array  # (q,)

    @property
    def folds(self) -> int:
        return int(self.own.folds.max()) + 1

    @property
    def beats_chance(self) -> Array:
        return np.asarray((self.p_values <= LEVEL) & (errors(self.own) < self.by_chance))

    @property
    def by_chance(self) -> Array:
        """(q,) the error to beat.

        Holding a sample out makes its class rarer, so the commonest class can be a worse guess
        than a blind one.
        """
        if hasattr(self.own, "classes"):
            return np.array([1 - 1 / len(self.own.classes)])
        return errors(self.guess)


@dataclass(frozen=True, eq=False)
class Study:
    samples: Samples
    found: Diagnostics
    validation: Validation | None = None  # None for an exploration
    test_samples: Samples | None = None
    test: Any = None

    @property
    def model(self) -> Any:
        return self.found.model


def errors(result: Any) -> Array:
    """(q,) the RMSE of each target, or (1,) the balanced error."""
    return np.asarray(result.rmse[-1] if hasattr(result, "rmse") else result.balanced_error[-1:])


def validated(samples: Samples, name: str, steps: Sequence[Step], components: int | None) -> Study:
    if not samples.has_classes and name not in ("auto", "pls"):
        partial = np.isnan(samples.y).reshape(len(samples), -1).any(axis=1)
        samples = samples.without(partial, f"a missing target, which --model {name} cannot take")
    steps, samples = completed(steps, fit_for_validation(with_hidden_replicates(samples)))
    model, plain = model_named(name, samples, steps, components), model_named("pls", samples, steps)
    X, y, groups = samples.X, samples.named_y, samples.groups
    folds = min(DEFAULT_FOLDS, int(samples.units.max()) + 1)
    own = cross_validate(model, X, y, folds, groups)
    other = None if repr(model) == repr(plain) else cross_validate(plain, X, y, folds, groups)
    pairs = zip(own.y.reshape(len(y), -1).T, own.predictions[-1].reshape(len(y), -1).T)
    p_values = np.array([chance_of(*pair, samples.replicates, samples.units) for pair in pairs])
    model.fit(X, y, groups=groups)
    found = diagnose(model, X, y, groups=groups, validation=None if samples.has_classes else own)
    return Study(samples, found, Validation(own, other, guessed(own), p_values))


def explored(samples: Samples, steps: Sequence[Step], components: int | None) -> Study:
    steps, samples = completed(steps, samples)
    n, p = samples.X.shape
    if n < _LEAST_TO_EXPLORE or p < 2:
        raise ValueError(
            f"the table has {counted(n, 'row')} of {counted(p, 'variable')}, and exploring needs "
            f"{_LEAST_TO_EXPLORE} rows of 2; add samples, or check --samples"
        )
    options: dict[str, Any] = {"scale": samples.axis is None, "steps": steps or None}
    if components is None:
        enough = PCA(_EXPLORED_SHARE, **options).fit(samples.X).n_components_
        components = min(max(2, min(enough, _MOST_EXPLORED, n // 5)), p - 1)
    model = PCA(components, robust=n >= _LEAST_TO_TRIM, **options).fit(samples.X)
    groups = samples.groups if samples.units.max() >= _LEAST_TO_EXPLORE - 1 else None
    return Study(samples, diagnose(model, samples.X, groups=groups))


def tested(study: Study, test: Samples, names_are_real: bool) -> Study:
    """With the errors on a test set, which has no say in the model."""
    test = replace(test, X=matched(study.model, test.X, study.samples.axis, test.axis).X)
    test = test.without(unusable_rows(study.model, test.X), "missing cells in the test table")
    trained = {row.tobytes() for row in study.samples.X.cells}
    seen = np.array([row.tobytes() in trained for row in test.X.cells])
    if names_are_real:
        seen |= np.isin(test.names.astype(str), study.samples.names.astype(str))
    if seen.any():
        warn(
            UserWarning(
                "these test samples are in the training table too, by name or by their values, "
                f"which flatters the test error: {named(test.names[seen], 50)}"
            )
        )
    if test.has_classes and (new := sorted(set(test.y) - set(study.samples.y))):
        warn(UserWarning(f"the model never saw {named(new)}, so those test rows count as mistakes"))
    result = evaluate(study.model, test.X, test.named_y, groups=test.groups)
    return replace(study, test_samples=test, test=result)
