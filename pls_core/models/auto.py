"""The models that need no settings."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, TypeVar

from ..core.learner import Learner
from ..core.tasks import Regression, Task
from ..core.text import table
from ..learners.auto.average import ClassAverage, Member, ResponseAverages
from ..learners.auto.averaging import AveragedClassification, AveragedRegression
from ..learners.auto.recipes import Recipe
from ..learners.discriminate import Discriminate
from ..learners.preprocessed import Prepared, Preprocessed
from ..preprocessing.steps import Step, as_steps
from . import parts
from .gaussian import Priors, on_scores
from .model import Model, Snapshot
from .pls import PLS
from .plsda import PLSDA
from .roles import Classifier, Regressor

Shell = TypeVar("Shell", PLS, PLSDA)


@dataclass(frozen=True)
class MemberSummary:
    response: str | None
    weight: float
    method: str
    steps: tuple[Step, ...]
    scale: bool | str
    keep: int | None
    n_components: int | None


@dataclass(eq=False, repr=False)
class AutoPLS(Regressor):
    """Tries the usual preprocessings, straight and curved, and averages the models that do best.

    The members are PLS, ridge and kernel ridge regressions, with weights ∝ MSE^(-¾√n) from rows
    held out inside `fit`. Derivatives and SNV are tried if X is a spectrum, and selections if not.
    Beyond the training rows the linear members take over. Each response has its own members, and
    NaN in y means not measured. For its error, call ``cross_validate(AutoPLS(), X, y)``.

    Arguments
    ---------
    steps
        Preprocessing that comes before all that it tries, such as ``[Crop((1100, 2400))]``.

    Attributes
    ----------
    members_
        Heaviest first, each with its response, weight, method, steps, scale, keep and n_components.
    linear_model_, linear_response_
        The best `PLS` member, for coefficients, scores and outliers; and the number of its
        response, which is the one measured most often.
    n_features_in_, feature_names_in_
        As for `PLS`.

    Example
    -------
    >>> from pls_core import AutoPLS, make_spectra
    >>> spectra = make_spectra()
    >>> model = AutoPLS().fit(spectra.X[:90], spectra.y[:90])
    >>> model.score(spectra.X[90:], spectra.y[90:]) > 0.9
    True
    """

    allows_unmeasured = True

    _: KW_ONLY
    steps: parts.Steps = None

    def learner(self) -> Learner:
        return Preprocessed(AveragedRegression(), as_steps(self.steps))

    @property
    def members_(self) -> list[MemberSummary]:
        task = self.snapshot.schema.task
        assert isinstance(task, Regression)
        pairs = zip(task.labels, self._averages.responses)
        return [one for name, average in pairs for one in _summaries(average.members, name)]

    @property
    def linear_response_(self) -> int:
        return self._averages.best_measured

    @property
    def linear_model_(self) -> PLS:
        members = self._averages.responses[self.linear_response_].members
        task = self.snapshot.schema.task
        assert isinstance(task, Regression)
        names = task.names and (task.names[self.linear_response_],)
        return _best_pls(self, members, PLS(), Regression(1, names, flat=True))

    def summary(self) -> str:
        """A table of what was averaged."""
        return _summary(self)

    @property
    def _averages(self) -> ResponseAverages:
        averages: ResponseAverages = _prepared(self).inner
        return averages


@dataclass(eq=False, repr=False)
class AutoPLSDA(Classifier):
    """Tries the usual preprocessings and selections, and averages the `PLSDA`s that do best.

    P(class) = Σ w P_member(class), with w ∝ Brier^(-¾√n) from rows held out inside `fit`.

    Arguments
    ---------
    priors
        As for `LDA`. With "equal", a small class counts as much as a large one.
    steps
        As for `AutoPLS`.

    Attributes
    ----------
    classes_
        (G,) the labels, sorted.
    members_, linear_model_, n_features_in_, feature_names_in_
        As for `AutoPLS`. The linear model is the heaviest `PLSDA`.

    Example
    -------
    >>> from pls_core import AutoPLSDA
    >>> X, y = [[0, 1], [1, 0], [1, 2], [7, 8], [8, 6], [9, 8]], list("aaabbb")
    >>> AutoPLSDA().fit(X, y).predict([[1, 1], [8, 7]]).tolist()
    ['a', 'b']
    """

    priors: Priors = None
    _: KW_ONLY
    steps: parts.Steps = None

    def learner(self) -> Learner:
        head = Discriminate(on_scores(None, self.priors))
        return Preprocessed(AveragedClassification(head), as_steps(self.steps))

    @property
    def members_(self) -> list[MemberSummary]:
        return _summaries(self._average.members, None)

    @property
    def linear_model_(self) -> PLSDA:
        shell = PLSDA(priors=self.snapshot.settings.get_params(deep=False)["priors"])
        return _best_pls(self, self._average.members, shell, self.snapshot.schema.task)

    def summary(self) -> str:
        """A table of what was averaged."""
        return _summary(self)

    @property
    def _average(self) -> ClassAverage:
        average: ClassAverage = _prepared(self).inner
        return average


def _prepared(model: Model) -> Prepared[Any]:
    assert isinstance(model.snapshot.fitted, Prepared)
    return model.snapshot.fitted


def _summaries(members: Sequence[Member], response: str | None) -> list[MemberSummary]:
    return [
        MemberSummary(
            response, one.weight, **vars(one.recipe), n_components=one.fitted.n_components
        )
        for one in members
        if one.weight
    ]


def _best_pls(model: Model, members: Sequence[Member], shell: Shell, task: Task) -> Shell:
    member = next(one for one in members if one.recipe.method == "PLS")
    snapshot: Snapshot = model.snapshot
    recipe: Recipe = member.recipe
    steps = [*as_steps(snapshot.settings.get_params(deep=False)["steps"]), *recipe.steps]
    count = max(member.fitted.n_components or 0, 1)
    settings = replace(
        shell, n_components=count, scale=recipe.scale, keep=recipe.keep, steps=steps or None
    )
    transforms = _prepared(model).transforms + member.fitted.transforms
    fitted, schema = (
        replace(member.fitted, transforms=transforms),
        replace(snapshot.schema, task=task),
    )
    return replace(settings).restore(Snapshot(settings, settings.learner(), schema, fitted))


def _summary(model: AutoPLS | AutoPLSDA) -> str:
    members = model.members_
    columns: dict[str, list[Any]] = {
        "response": [one.response for one in members],
        "method": [
            one.method + (f", {one.n_components} components" if one.n_components else "")
            for one in members
        ],
        "preprocessing": [_preprocessing(one) for one in members],
        "weight %": [f"{100 * one.weight:.1f}" for one in members],
    }
    if len(set(columns["response"])) == 1:
        del columns["response"]
    title = f"{model.snapshot.settings!r}: {model.n_features_in_} variables, {len(members)} members"
    return f"{title}\n{table(columns, left=len(columns) - 1)}"


def _preprocessing(member: MemberSummary) -> str:
    words = [*map(repr, member.steps), *["scaled"] * bool(member.scale)]
    return ", ".join(words + [f"{member.keep} variables"] * bool(member.keep)) or "none"
