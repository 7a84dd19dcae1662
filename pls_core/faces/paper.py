"""The experiment of J. Baek's "Face recognition by PLS", under two protocols.

"Refitted" redoes everything without the held-out image. "Fitted once" takes the components from
all the labelled images and leaves the image out of the classifier only, so its label has helped
to shape them. That is a leak; it exists here alone, because it matches the paper's figures.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..core.dataset import Dataset
from ..core.learner import HeldOut
from ..core.progress import ProgressCallback, ignore_progress
from ..core.resampling_schemes import Folds, Resampling
from ..core.tasks import Classification
from ..discriminant.linear_discriminant import LinearDiscriminant
from ..discriminant.quadratic_discriminant import QuadraticDiscriminant
from ..learners.reduced import Reduced
from ..learners.score_classifier import DiscriminantHead
from ..linalg import memory, threads
from ..linalg.arrays import Array
from ..linalg.standardise import ScalePowers
from ..reduction.engine.batches import Batch, ProjectedBatch
from ..reduction.pca_reducer import PCAReducer
from ..reduction.pls_reducer import PLSReducer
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
    """The leave-one-out predictions, for each protocol and each row of the paper's table."""

    components: list[int]
    target: Array
    predictions: dict[str, dict[str, Array]]  # protocol -> row -> (components, n) people

    def errors(self, protocol: str, row: str) -> list[int]:
        """Return the number of misclassified images at each number of components."""
        return [int(count) for count in (self.predictions[protocol][row] != self.target).sum(1)]


def published_errors(components: list[int]) -> dict[str, list[int | None]]:
    """Return the paper's ORL error counts, with None where it did not try that many components."""
    tried = {row: dict(zip(ORL_COMPONENTS, errors)) for row, errors in PUBLISHED_ORL.items()}
    return {row: [errors.get(k) for k in components] for row, errors in tried.items()}


def default_block(height: int, width: int) -> int:
    """Return the side of the pixel blocks over which to average images of this size.

    It is the paper's 4 for ORL and 32 for Manchester. Other sizes keep about as many pixels as ORL.
    """
    if height == width and height % 16 == 0:
        return height // 16
    return math.ceil(math.sqrt(height * width / _ORL_PIXELS))


def component_limit(faces: Faces) -> int:
    """Return the greatest number of components that leave-one-out can fit to these faces."""
    return int(min(len(faces.target) - 2, faces.data.shape[1]))


def default_components(faces: Faces) -> list[int]:
    """Return the numbers of components to try: the paper's, or smaller ones for a small set."""
    is_manchester = np.array_equal(np.bincount(faces.target), np.full(30, 10))
    max_components = min(
        component_limit(faces), max(len(faces.target) - len(faces.target_names) - 1, 1)
    )
    counts = [
        k
        for k in (MANCHESTER_COMPONENTS if is_manchester else ORL_COMPONENTS)
        if k <= max_components
    ]
    return (
        counts
        if len(counts) > 2
        else list(range(1, max_components + 1, math.ceil(max_components / 8)))
    )


def progress_total(faces: Faces) -> int:
    """Return the total that `reproduce` reports to its progress callback."""
    return 4 * len(faces.target)


def reproduce(
    faces: Faces, components: list[int], progress: ProgressCallback = ignore_progress
) -> Reproduction:
    """Run the paper's leave-one-out experiment: PCA or PLS, then LDA or QDA, in both protocols.

    It uses standardised pixels, the paper's class coding, equal priors and no shrinkage.
    """
    if len(faces.target_names) < 2 or len(faces.target) < 3:
        raise ValueError("the experiment needs at least two people and three images; add more")
    if max(components) > component_limit(faces):
        raise ValueError(
            f"{max(components)} components are more than {len(faces.target)} images of "
            f"{faces.data.shape[1]} pixels can give; ask for at most {component_limit(faces)}"
        )
    counts, folds = np.array(components), Folds(np.arange(len(faces.target))[None])
    heads = {
        "LDA": DiscriminantHead(LinearDiscriminant(0, priors="equal"), "baek"),
        "QDA": DiscriminantHead(QuadraticDiscriminant(0, priors="equal", pooling=0), "baek"),
    }
    data = Dataset.from_input(Classification, faces.data, faces.target)

    def classify(
        learner: Reduced, batches_of: Callable[..., Iterator[Batch]], rows: Array
    ) -> Array:
        """Leave out each of these rows, and return the people predicted, (heads, counts, rows)."""
        some_folds = folds.subset(rows)
        results = [HeldOut.allocate(data, some_folds, len(counts)) for _ in heads]
        with np.errstate(all="ignore"):
            for batch in batches_of(learner, data, some_folds, max(components)):
                for held_out, head in zip(results, heads.values()):
                    head.predict_folds(held_out, [batch], data, some_folds, counts)
                progress(len(batch.fits))
        return np.array([held_out.decision_values.argmax(axis=2) for held_out in results])

    predictions: dict[str, dict[str, Array]] = {protocol: {} for protocol in PROTOCOLS}
    for method, reducer in (
        ("PCA", PCAReducer(ScalePowers(1, 1))),
        ("PLS", PLSReducer(ScalePowers(1, 1))),
    ):
        learner = Reduced(reducer, heads["LDA"], max(components))
        for protocol, batches_of in zip(PROTOCOLS, (Reduced.batches, _batches_fitted_once)):
            parts = np.array_split(np.arange(data.n), learner.count_threads(data, folds))
            pieces = threads.run(partial(classify, learner, batches_of), parts)
            for name, people in zip(heads, np.concatenate(pieces, axis=2)):
                predictions[protocol][f"{name}, {method}"] = people
    return Reproduction(components, faces.target, predictions)


def _batches_fitted_once(
    learner: Reduced, data: Dataset, resampling: Resampling, max_components: int
) -> Iterator[Batch]:
    """Yield batches of leave-one-out fits that all share one projection, fitted to every row."""
    projection = learner.reducer.fit(
        learner.with_encoded_responses(data), max_components
    ).projection
    for fits in memory.batch_indices(0, len(resampling), 8 * data.n * max_components):
        yield ProjectedBatch(fits, [projection] * len(fits), data.X, max_components)
