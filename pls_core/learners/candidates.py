"""A search over several learners, for `Search` and for the `keep` of sparse PLS.

`Candidates` offers the settings of all its learners as its own, so that one `Tuned` chooses the
learner and its number of components together.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..core.dataset import Dataset, Schema
from ..core.learner import Fitted, HeldOut, Learner
from ..core.losses import Loss, LossCurve, Setting, SquaredError
from ..core.parameters import differing_parameters
from ..core.progress import ProgressCallback, ignore_progress
from ..core.resampling_schemes import Folds
from ..core.tasks import Task
from ..core.workload import Workload
from ..linalg.arrays import Array
from ..preprocessing.steps import Step, is_built_in, learn_steps
from .preprocessed import Preprocessed
from .reduced import Reduced
from .tuned import Tuned

# The numbers of variables per component that sparse PLS tries. One number serves all the
# components: choosing each one's own would fit the noise of the inner folds.
KEEP_GRID = (1, 2, 5, 10, 20, 50, 100, 250)
_INITIAL_SPARSE_LIMIT = 6  # components


@dataclass(frozen=True)
class Candidate:
    """One learner in a search."""

    learner: Learner
    counts: tuple[int, ...] = ()  # the numbers of components on offer; by default, all

    @property
    def untuned_learner(self) -> Learner:
        """The learner without its own search for components, which the outer search replaces."""
        return self.learner.inner if isinstance(self.learner, Tuned) else self.learner

    def settings_to_try(self, schema: Schema, limit: int | None) -> Sequence[Setting]:
        """Return a setting for each number of components that this candidate offers.

        `limit` applies only to a learner that would have chosen its own number.
        """
        if self.counts:
            return [Setting(count) for count in self.counts]
        learner = self.untuned_learner
        return learner.settings(schema, limit if learner is not self.learner else None)


@dataclass(frozen=True, eq=False)
class FittedCandidate(Fitted):
    """A fitted model, with a record of which candidate and setting it came from."""

    candidate: int  # its position among the candidates
    count: int | None  # of components, as requested
    inner: Fitted

    @property
    def n_components(self) -> int | None:
        return self.inner.n_components

    def decision_values(self, rows: Array, n_components: int | None = None) -> Array:
        return self.inner.decision_values(rows, n_components)

    def staged_values(self, rows: Array, settings: Sequence[Setting]) -> Array:
        return self.inner.staged_values(rows, settings)

    def indicator_squared_errors(
        self, rows: Array, settings: Sequence[Setting], codes: Array, data: Dataset
    ) -> Array | None:
        return self.inner.indicator_squared_errors(rows, settings, codes, data)

    def is_extrapolation(self, rows: Array) -> Array:
        return self.inner.is_extrapolation(rows)

    def required_columns(self, n_columns: int) -> Array:
        return self.inner.required_columns(n_columns)

    def with_temperature(self, curve: LossCurve) -> "FittedCandidate":
        """Return a copy that uses the temperatures which the curve holds for this candidate."""
        if curve.temperatures is None:
            return self
        own = [j for j, setting in enumerate(curve.settings) if setting.candidate == self.candidate]
        curve = LossCurve(
            [curve.settings[j] for j in own], curve.losses[own], curve.temperatures[own]
        )
        return replace(self, inner=self.inner.with_temperature(curve))


class _Branch(NamedTuple):
    """A candidate that is part of the way through its preprocessing."""

    number: int
    steps: tuple[Step, ...]  # still to be applied
    learner: Learner  # what follows the steps

    @property
    def skips_missing(self) -> bool:
        return self.learner.missing == "skip"


@dataclass(frozen=True)
class Candidates(Learner):
    """Several learners as one. Those whose steps begin alike share that work, in every fold."""

    candidates: tuple[Candidate, ...]

    @property
    def missing(self) -> str | None:
        """The candidates' policy for missing values, or "error" if they disagree."""
        choices = {one.learner.missing for one in self.candidates}
        return "error" if len(choices) > 1 else choices.pop()

    def settings(self, schema: Schema, limit: int | None = None) -> Sequence[Setting]:
        """Return the settings of all the candidates, fewest components first."""
        settings = [
            Setting(setting.n_components, number)
            for number, candidate in enumerate(self.candidates)
            for setting in candidate.settings_to_try(schema, limit)
        ]
        return sorted(settings, key=lambda setting: setting.n_components or 0)

    def initial_max_components(self, outputs: int) -> int:
        return max(one.learner.initial_max_components(outputs) for one in self.candidates)

    def loss(self, task: Task) -> Loss:
        """Return one loss for all the candidates, standardised if any candidate's is."""
        losses = [one.learner.loss(task) for one in self.candidates]
        return SquaredError(standardised=True) if SquaredError(True) in losses else losses[0]

    def fit(self, data: Dataset, setting: Setting = Setting()) -> FittedCandidate:
        """Fit the candidate that the setting names, with the setting's number of components."""
        learner, count = self.candidates[setting.candidate].untuned_learner, setting.n_components
        return FittedCandidate(setting.candidate, count, learner.fit(data, Setting(count)))

    def predict_held_out(
        self,
        data: Dataset,
        folds: Folds,
        settings: Sequence[Setting],
        progress: ProgressCallback = ignore_progress,
    ) -> HeldOut:
        """Return the cross-validated predictions of each setting, sharing common steps."""
        positions: dict[int, list[int]] = {}  # of each candidate's settings
        for position, setting in enumerate(settings):
            positions.setdefault(setting.candidate, []).append(position)
        held = HeldOut.allocate(data, folds, len(settings))
        branches = [self._split_off_steps(number) for number in positions]
        for branch, after, fits in _apply_step_tree(data, folds, np.arange(len(folds)), branches):
            own = [
                Setting(settings[position].n_components) for position in positions[branch.number]
            ]
            all_folds = len(fits) == len(folds)
            result = branch.learner.predict_held_out(
                after, folds if all_folds else folds.subset(fits), own
            )
            slots = np.arange(len(folds.rows)) if all_folds else folds.slots(fits)[0]
            where = np.array(positions[branch.number])[:, None], slots
            held.decision_values[where] = result.decision_values
            held = held.with_indicator_errors(where, result.indicator_squared_errors)
            held.n_components[fits] = np.maximum(held.n_components[fits], result.n_components)
        progress(len(folds))
        return held

    def workload(self, data: Dataset, n_fits: int, n_partitions: int) -> Workload:
        """Return the demands of all the candidates, one after another."""
        each = [one.untuned_learner.workload(data, n_fits, n_partitions) for one in self.candidates]
        return Workload(
            sum(workload.max_pieces for workload in each),
            max(workload.cells for workload in each),
            all(workload.allows_threads for workload in each),
        )

    def _split_off_steps(self, number: int) -> _Branch:
        """Split a candidate into the steps that it can share and the learner that follows them."""
        learner = self.candidates[number].untuned_learner
        # A step that holds spectra of its own must see the steps before it.
        if isinstance(learner, Preprocessed) and not any(s.holds_spectra for s in learner.steps):
            return _Branch(number, learner.steps, learner.inner)
        return _Branch(number, (), learner)


def _apply_step_tree(
    data: Dataset, folds: Folds, fits: Array, branches: list[_Branch]
) -> Iterator[tuple[_Branch, Dataset, Array]]:
    """Yield each candidate with its preprocessed data, and the fits that those data are for.

    Candidates that begin with the same step share its result. A step that learns is applied once
    for each fit, and one that does not is applied once for all of them.
    """
    yield from ((branch, data, fits) for branch in branches if not branch.steps)
    pending = [branch for branch in branches if branch.steps]
    while pending:
        step, skips_missing = pending[0].steps[0], pending[0].skips_missing
        sharing, others = [], []
        for branch in pending:
            if _is_same_step(branch.steps[0], step) and branch.skips_missing == skips_missing:
                sharing.append(_Branch(branch.number, branch.steps[1:], branch.learner))
            else:
                others.append(branch)
        pending = others
        learns = step.fixed(data.columns) is None
        for group in fits[:, None] if learns else [fits]:
            training = folds.training_data(data, group[0]) if learns else data
            after = learn_steps([step], training, skips_missing)[1].with_weights(data.weights)
            yield from _apply_step_tree(after, folds, group, sharing)


def _is_same_step(first: Step, second: Step) -> bool:
    """Return whether two steps are one object, or built-in steps with equal parameters.

    Two users' steps may print alike and differ, so only our own are compared by value.
    """
    return first is second or (
        is_built_in(first)
        and type(first) is type(second)
        and not differing_parameters(first, second)
    )


@dataclass(frozen=True)
class SparseReduced(Reduced):
    """A candidate of sparse PLS. It offers few components, since each selects more variables."""

    @property
    def missing(self) -> None:  # type: ignore[override]
        return None

    def initial_max_components(self, outputs: int) -> int:
        return max(_INITIAL_SPARSE_LIMIT, outputs + 2)

    def settings(self, schema: Schema, limit: int | None = None) -> Sequence[Setting]:
        """Return the numbers of components to try, up to twice a search's initial limit."""
        if limit and not self.n_components:
            limit = min(limit, 2 * self.initial_max_components(schema.task.n_outputs))
        return super().settings(schema, limit)


@dataclass(frozen=True)
class ShortestSignature(Tuned):
    """Tunes one candidate for each of `KEEP_GRID`, and returns a model with no record of that."""

    def choose(self, curve: LossCurve, schema: Schema) -> Setting:
        """Return the setting with the fewest variables, within one standard error of the best.

        A variable counts once for each component that keeps it, up to the width of the table.
        """
        sizes = [KEEP_GRID[one.candidate] * (one.n_components or 1) for one in curve.settings]
        return curve.smallest_near_best(np.minimum(sizes, schema.columns.count))

    def fit(self, data: Dataset, setting: Setting = Setting()) -> Fitted:
        """Choose a candidate by cross-validation, and return its fitted model."""
        chosen = super().fit(data, setting)
        assert isinstance(chosen, FittedCandidate)
        return chosen.inner
