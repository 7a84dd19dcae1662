"""The experiment of J. Baek's "Face recognition by PLS", under two protocols.

"Refitted" redoes everything without the held-out image. "Fitted once" takes the components from
all the labelled images and leaves the image out of the classifier only, so its label has helped
to shape them. That is a leak; it exists here alone, because it matches the paper's figures.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..core.dataset import Dataset
from ..core.learner import HeldOut
from ..core.plans import Folds, Plan
from ..core.progress import Tick, ignore
from ..core.tasks import Classification
from ..discriminant.lda import Lda
from ..discriminant.qda import Qda
from ..learners.discriminate import Discriminate
from ..learners.reduced import Reduced
from ..linalg import memory
from ..linalg.arrays import Array
from ..linalg.standardise import Scale
from ..reduction.engine.batches import Batch, ProjectedBatch
from ..reduction.pca import Pca
from ..reduction.pls import Pls
from .folder import Faces

PROTOCOLS = ("refitted", "fitted once")
ROWS = ("LDA, PCA", "LDA, PLS", "QDA, PCA", "QDA, PLS")
ORL_COMPONENTS = range(20, 51, 5)
MANCHESTER_COMPONENTS = range(20, 101, 10)
# The paper's table for ORL at 28 x 23, as errors in 400.
PUBLISHED_ORL = {
    "LDA, PCA": (14, 9, 7, 6, 4, 5, 6),
    "LDA, PLS": (10, 8, 3, 2, 3, 2, 2),
    "QDA, PCA": (20, 19, 18, 17, 17, 18, 19),
    "QDA, PLS": (15, 12, 10, 12, 12, 12, 12),
}
_ORL_PIXELS = 28 * 23


@dataclass(frozen=True, eq=False)
class Reproduction:
    components: list[int]
    target: Array
    predictions: dict[str, dict[str, Array]]  # protocol -> row -> (components, n) people

    def errors(self, protocol: str, row: str) -> list[int]:
        return [int(count) for count in (self.predictions[protocol][row] != self.target).sum(1)]


def published_errors(components: list[int]) -> dict[str, list[int | None]]:
    """The paper's errors for ORL, with None at a number of components that it did not try."""
    tried = {row: dict(zip(ORL_COMPONENTS, errors)) for row, errors in PUBLISHED_ORL.items()}
    return {row: [errors.get(k) for k in components] for row, errors in tried.items()}


def default_block(height: int, width: int) -> int:
    """The paper's 4 for ORL and 32 for Manchester; otherwise about as many pixels as ORL's."""
    if height == width and height % 16 == 0:
        return height // 16
    return math.ceil(math.sqrt(height * width / _ORL_PIXELS))


def most_components(faces: Faces) -> int:
    return int(min(len(faces.target) - 2, faces.data.shape[1]))


def default_components(faces: Faces) -> list[int]:
    manchester = np.array_equal(np.bincount(faces.target), np.full(30, 10))
    most = min(most_components(faces), max(len(faces.target) - len(faces.target_names) - 1, 1))
    counts = [k for k in (MANCHESTER_COMPONENTS if manchester else ORL_COMPONENTS) if k <= most]
    return counts if len(counts) > 2 else list(range(1, most + 1, math.ceil(most / 8)))


def steps(faces: Faces) -> int:
    """How far `reproduce` will tick."""
    return 4 * len(faces.target)


def reproduce(faces: Faces, components: list[int], tick: Tick = ignore) -> Reproduction:
    """Leave-one-out with standardised pixels, the paper's coding, equal priors, no shrinkage."""
    if len(faces.target_names) < 2 or len(faces.target) < 3:
        raise ValueError("the experiment needs at least two people and three images; add more")
    if max(components) > most_components(faces):
        raise ValueError(
            f"{max(components)} components are more than {len(faces.target)} images of "
            f"{faces.data.shape[1]} pixels can give; ask for at most {most_components(faces)}"
        )
    counts, folds = np.array(components), Folds(np.arange(len(faces.target))[None])
    heads = {
        "LDA": Discriminate(Lda(0, priors="equal"), "baek"),
        "QDA": Discriminate(Qda(0, priors="equal", pooling=0), "baek"),
    }
    data = Dataset.of(Classification, faces.data, faces.target)
    predictions: dict[str, dict[str, Array]] = {protocol: {} for protocol in PROTOCOLS}
    for method, reducer in (("PCA", Pca(Scale(1, 1))), ("PLS", Pls(Scale(1, 1)))):
        learner = Reduced(reducer, heads["LDA"], max(components))
        for protocol, batches_of in zip(PROTOCOLS, (Reduced.batches, _fitted_once)):
            results = [HeldOut.blank(data, folds, len(counts)) for _ in heads]
            with np.errstate(all="ignore"):
                for batch in batches_of(learner, data, folds, max(components)):
                    for held, head in zip(results, heads.values()):
                        head.filled(held, [batch], data, folds, counts)
                    tick(len(batch.fits))
            for held, name in zip(results, heads):
                predictions[protocol][f"{name}, {method}"] = held.values.argmax(axis=2)
    return Reproduction(components, faces.target, predictions)


def _fitted_once(learner: Reduced, data: Dataset, plan: Plan, most: int) -> Iterator[Batch]:
    projection = learner.reducer.fit(learner.coded(data), most).projection
    for fits in memory.runs(0, data.n, 8 * data.n * most):
        yield ProjectedBatch(fits, [projection] * len(fits), data.X, most)
