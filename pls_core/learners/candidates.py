"""Several learners as one, whose entries are theirs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..core.arguments import differing
from ..core.dataset import Dataset, Schema
from ..core.learner import Fitted, HeldOut, Learner
from ..core.losses import Curve, Entry, Loss, SquaredError
from ..core.plans import Folds
from ..core.progress import Tick, ignore
from ..core.tasks import Task
from ..linalg.arrays import Array
from ..preprocessing.chain import learn_steps
from ..preprocessing.steps import Step
from .preprocessed import Preprocessed
from .tuned import Tuned


@dataclass(frozen=True)
class Candidate:
    learner: Learner
    counts: tuple[int, ...] = ()  # the numbers of components on offer; by default, all

    @property
    def plain(self) -> Learner:
        """Without a search of its own: one search chooses the candidate and its components."""
        return self.learner.inner if isinstance(self.learner, Tuned) else self.learner

    def entries(self, schema: Schema, limit: int | None) -> Sequence[Entry]:
        if self.counts:
            return [Entry(count) for count in self.counts]
        return self.plain.entries(schema, limit if self.plain is not self.learner else None)


@dataclass(frozen=True, eq=False)
class Chosen(Fitted):
    candidate: int
    count: int | None  # of components, as asked
    inner: Fitted

    @property
    def n_components(self) -> int | None:
        return self.inner.n_components

    def values(self, rows: Array, n_components: int | None = None) -> Array:
        return self.inner.values(rows, n_components)

    def each(self, rows: Array, entries: Sequence[Entry]) -> Array:
        return self.inner.each(rows, entries)

    def misses(
        self, rows: Array, entries: Sequence[Entry], codes: Array, data: Dataset
    ) -> Array | None:
        return self.inner.misses(rows, entries, codes, data)

    def extrapolates(self, rows: Array) -> Array:
        return self.inner.extrapolates(rows)

    def needs(self, count: int) -> Array:
        return self.inner.needs(count)

    def calibrated(self, curve: Curve) -> "Chosen":
        if curve.temperatures is None:
            return self
        own = [j for j, entry in enumerate(curve.entries) if entry.candidate == self.candidate]
        curve = Curve([curve.entries[j] for j in own], curve.losses[own], curve.temperatures[own])
        return replace(self, inner=self.inner.calibrated(curve))


# A candidate's number, its steps that are still to be applied, and what follows them.
_Branch = tuple[int, tuple[Step, ...], Learner]


@dataclass(frozen=True)
class Candidates(Learner):
    """Those whose steps begin alike share that work, in every fold."""

    candidates: tuple[Candidate, ...]

    @property
    def missing(self) -> str | None:
        choices = {one.learner.missing for one in self.candidates}
        return "error" if len(choices) > 1 else choices.pop()

    def entries(self, schema: Schema, limit: int | None = None) -> Sequence[Entry]:
        every = [
            Entry(entry.n_components, number)
            for number, candidate in enumerate(self.candidates)
            for entry in candidate.entries(schema, limit)
        ]
        return sorted(every, key=lambda entry: entry.n_components or 0)

    def first_limit(self, outputs: int) -> int:
        return max(one.learner.first_limit(outputs) for one in self.candidates)

    def loss(self, task: Task) -> Loss:
        """One for all. Responses have the same say if any candidate gives it to them."""
        losses = [one.learner.loss(task) for one in self.candidates]
        return SquaredError(standardised=True) if SquaredError(True) in losses else losses[0]

    def fit(self, data: Dataset, entry: Entry = Entry()) -> Chosen:
        learner, count = self.candidates[entry.candidate].plain, entry.n_components
        return Chosen(entry.candidate, count, learner.fit(data, Entry(count)))

    def held_out(
        self, data: Dataset, folds: Folds, entries: Sequence[Entry], tick: Tick = ignore
    ) -> HeldOut:
        places: dict[int, list[int]] = {}
        for place, entry in enumerate(entries):
            places.setdefault(entry.candidate, []).append(place)
        held, branches = HeldOut.blank(data, folds, len(entries)), []
        for number in places:
            learner = self.candidates[number].plain
            # A step that holds spectra of its own must see the steps before it.
            if isinstance(learner, Preprocessed) and not any(
                s.holds_spectra for s in learner.steps
            ):
                branches.append((number, learner.steps, learner.inner))
            else:
                branches.append((number, (), learner))
        for number, learner, after, fits in _ready(data, folds, np.arange(len(folds)), branches):
            own = [Entry(entries[place].n_components) for place in places[number]]
            whole = len(fits) == len(folds)
            found = learner.held_out(after, folds if whole else folds.subset(fits), own)
            slots = np.arange(len(folds.rows)) if whole else folds.slots(fits)[0]
            where = np.array(places[number])[:, None], slots
            held.values[where] = found.values
            held = held.with_misses(where, found.misses)
            held.reached[fits] = np.maximum(held.reached[fits], found.reached)
        tick(len(folds))
        return held


def _ready(
    data: Dataset, folds: Folds, fits: Array, branches: list[_Branch]
) -> Iterator[tuple[int, Learner, Dataset, Array]]:
    """Each candidate's last part, the data after its steps, and the fits that those are for."""
    yield from ((number, last, data, fits) for number, steps, last in branches if not steps)
    waiting = [branch for branch in branches if branch[1]]
    while waiting:
        (step, *_), skips = waiting[0][1], waiting[0][2].missing == "skip"
        alike = [
            _same(steps[0], step) and (last.missing == "skip") == skips
            for _, steps, last in waiting
        ]
        rest = [(n, steps[1:], last) for (n, steps, last), same in zip(waiting, alike) if same]
        waiting = [branch for branch, same in zip(waiting, alike) if not same]
        learns = step.fixed(data.columns) is None
        for some in fits[:, None] if learns else [fits]:
            training = folds.training(data, some[0]) if learns else data
            after = learn_steps([step], training, skips)[1].reweighted(data.weights)
            yield from _ready(after, folds, some, rest)


def _same(first: Step, second: Step) -> bool:
    """Two users' steps may print alike and differ, so only our own are compared by value."""
    ours = type(first).__module__.startswith(__name__.partition(".")[0])
    return first is second or (
        ours and type(first) is type(second) and not differing(first, second)
    )
