"""Soft independent modelling of class analogy: is a row like the known ones of a class?"""

from dataclasses import KW_ONLY, dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ..core.dataset import Dataset, Schema
from ..core.learner import Fitted, Learner
from ..core.losses import Entry
from ..core.parameters import is_auto, is_count, require, require_level
from ..core.plans import Folds
from ..core.splits import inseparable
from ..core.targets import by_first_appearance, require_enough_rows
from ..core.tasks import Classification, Task
from ..learners.distances import decompose, distances
from ..learners.preprocessed import Prepared
from ..linalg import tolerances
from ..linalg.arrays import Array, ratio, squares
from ..models import attributes, parts
from ..models.model import Model, Snapshot
from ..models.pca import PCA
from ..reduction.projection import Reduction
from .held_out import Held, folds_for, linear_refits
from .quantiles import bound_for_the_next, f_quantile
from .training import refits

if TYPE_CHECKING:
    from typing_extensions import Self

_FEWEST_UNITS = 4
_SHARE = 0.99
_LEAST_GAIN = 0.1  # of the held-out Q that is left
_UNITS_PER_COMPONENT, _MOST_COMPONENTS = 3, 30


@dataclass(frozen=True, eq=False)
class ClassModels(Fitted):
    models: tuple[Prepared[Reduction], ...]
    weights: Array  # (G, 2) of T² and Q, in a sum whose limit is 1

    def distances(self, rows: Array) -> Array:
        pairs = zip(self.models, self.weights)
        return np.column_stack([_joined(np.column_stack(distances(m, rows)), w) for m, w in pairs])

    def values(self, rows: Array, n_components: int | None = None) -> Array:
        return -self.distances(rows)


def _joined(far: Array, weights: Array) -> Array:
    """A class with no residual at all gives Q an infinite weight: any Q is then too much."""
    return np.asarray((far * np.where(far > 0, weights, 0)).sum(axis=1))


@dataclass(frozen=True)
class EachClass(Learner):
    pca: PCA  # with no number of components, each class chooses its own
    level: float

    @property
    def missing(self) -> str:
        return self.pca.missing

    def fit(self, data: Dataset, entry: Entry = Entry()) -> ClassModels:
        models, weights = zip(*(self._of_class(data, code) for code in range(data.task.outputs)))
        return ClassModels(models, np.array(weights))

    def _of_class(self, data: Dataset, code: int) -> tuple[Prepared[Reduction], Array]:
        own = data.reweighted(data.row_weights * (data.y == code)).weighted_rows()
        own = replace(own, task=Task(), y=np.empty((own.n, 0)))
        units, K = len(np.unique(inseparable(own))) if own.n else 0, self.pca.n_components
        if units < (least := max(_FEWEST_UNITS, int(K or 0) + 3)):
            raise ValueError(
                f"class {data.task.decoded(np.array([code])).tolist()[0]!r} has {units} samples "
                f"(a group, or a row with its copies, is one) but its limit needs {least}; "
                "add samples, leave the class out, or ask for fewer components"
            )
        if own.groups is not None:
            own = replace(own, groups=by_first_appearance(own.groups))
        folds = folds_for(own)
        pca = _fitted(replace(self.pca, n_components=K or self._count(own, folds, units)), own)
        held = linear_refits(pca, own, folds, progress=False)[0]
        return attributes.reduction_of(pca), _weights(held, units, self.level)

    def _count(self, data: Dataset, folds: Folds, units: int) -> int:
        most = max(1, min(units // _UNITS_PER_COMPONENT, data.columns.count - 1, _MOST_COMPONENTS))
        pca = _fitted(replace(self.pca, n_components=most), data)
        left = np.zeros(pca.n_components_ + 1)  # the held-out Q with 0, 1, … components
        for fit, refitted in refits(pca, data, folds, progress=False):
            rows = folds.rows[folds.slots(np.array([fit]))[0]]
            _, scores, residuals = decompose(refitted, np.asarray(data.X[rows]))
            removed = data.row_weights[rows] @ scores[:, : len(left) - 1] ** 2
            left[: len(removed)] += removed[::-1].cumsum()[::-1]
            left += data.row_weights[rows] @ squares(residuals)
        useful = np.cumprod(left[1:] < (1 - _LEAST_GAIN) * left[:-1]).sum()
        enough = (pca.x_variance_ratio_.cumsum() < _SHARE).sum() + 1
        return max(1, min(pca.n_components_, int(max(useful, enough))))


def _weights(held: Held, units: int, level: float) -> Array:
    """(2,) of T² and Q, in a sum that a new row keeps under 1 with probability `level`."""
    shares = held.shares[:, 0]
    mean = np.average(held.values, 0, shares)
    # Each is taken as a multiple of a χ², and this is what turns it into that χ².
    variance = np.average((held.values - mean) ** 2, 0, shares)
    weights = ratio(2 * mean, np.maximum(variance, tolerances.RESOLVED * mean**2))
    sums = held.values @ weights
    limit = bound_for_the_next(level, sums, shares)
    if units < level * (units + 1) and (centre := float(mean @ weights)):
        # Too few for that rank: even their mean is in doubt, which makes the χ² an F.
        spread = np.average((sums / centre - 1) ** 2, weights=shares) * units / (units - 1)
        freedom = 2 / max(float(spread), tolerances.RESOLVED)
        limit = max(limit, centre * f_quantile(level, freedom, freedom * units))
    return np.where(mean > 0, weights / (limit or 1), np.inf)


def _fitted(pca: PCA, data: Dataset) -> PCA:
    learner = pca.learner()
    schema = Schema(data.columns, data.task)
    return replace(pca).restore(Snapshot(pca, learner, schema, learner.fit(data)))


@dataclass(eq=False, repr=False)
class SIMCA(Model):
    """A PCA model of each class, which accepts the rows that are like its own.

    A row's distance from a class is (a T² + b Q) / c. Each of a and b is 2 · mean / variance of
    that distance over the class's held-out rows, and c is their sum at rank level · (n + 1). The
    class accepts up to a distance of 1. No class learns anything from another's rows.

    Arguments
    ---------
    n_components
        A number; or "auto": in each class, enough for 99% of its variance, and more while each
        removes a tenth of the held-out Q. At most 30, and one for every three samples.
    scale, steps, missing
        As for `PCA`. They are learned within each class.
    level
        The share of a class's new rows that it should accept.

    Attributes
    ----------
    classes_, n_components_
        (G,) the labels, sorted, or [0] without y; and the components of each class.
    n_features_in_, feature_names_in_
        As for `PLS`.

    Example
    -------
    >>> import numpy as np
    >>> from pls_core import SIMCA
    >>> X = np.random.default_rng(0).normal(size=(60, 4)) + np.repeat([[0], [9]], 30, axis=0)
    >>> model = SIMCA().fit(X, ["oak"] * 30 + ["ash"] * 30)
    >>> model.predict([[0, 0, 0, 0], [9, 9, 9, 9], [9, 0, 9, 0]]).tolist()
    ['oak', 'ash', None]
    """

    n_components: parts.Count = "auto"
    scale: parts.Scaled = False
    _: KW_ONLY
    level: float = 0.95
    steps: parts.Steps = None
    missing: parts.Missing = "error"

    classes_ = attributes.classes

    def learner(self) -> Learner:
        wanted, expected = self.n_components, '"auto" or a whole number, 1 or more'
        require(is_auto(wanted) or is_count(wanted), "n_components", wanted, expected)
        require_level("level", self.level)
        count = None if is_auto(wanted) else int(wanted)
        pca = PCA(count, self.scale, steps=self.steps, missing=self.missing)
        pca.learner()  # checks the arguments that it was given
        return EachClass(pca, self.level)

    def dataset(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Dataset:
        if y is not None:
            data = Dataset.of(Classification, X, y, sample_weight, groups).counted()
            require_enough_rows(*data.totals)  # one class is enough
            return data
        data = super().dataset(X, None, sample_weight, groups)
        return replace(data, task=Classification(np.array([0])), y=np.zeros(data.n, int))

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, groups: Any = None) -> "Self":
        """Fit to X (n, p): as one class, or one for each label. A group is held out whole."""
        return super().fit(X, y, sample_weight, groups)

    def distances(self, X: Any) -> Array:
        """(m, G) from each of `classes_`, in units of its limit."""
        return self.snapshot.for_rows(X, self._class_models.distances)

    def accepts(self, X: Any) -> Array:
        """(m, G) True where a class accepts a row. A row may be in several, or in none."""
        return self.distances(X) <= 1

    def predict(self, X: Any) -> Array:
        """(m,) objects: the nearest class that accepts each row, or None if no class does."""
        far = np.asarray(self.distances(X))
        labels = self.classes_.astype(object)[far.argmin(axis=1)]
        labels[far.min(axis=1) > 1] = None
        return np.asarray(labels)

    @property
    def n_components_(self) -> Array:
        return np.array([model.n_components for model in self._class_models.models])

    @property
    def _class_models(self) -> ClassModels:
        fitted = self.snapshot.fitted
        assert isinstance(fitted, ClassModels)
        return fitted
