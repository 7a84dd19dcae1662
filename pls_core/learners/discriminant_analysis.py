"""The learner of LDA and QDA on the variables themselves. `discriminant/` has the mathematics."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..core.dataset import Dataset, Stream
from ..core.learner import HeldOut, Learner
from ..core.losses import Setting
from ..core.progress import ProgressCallback, ignore_progress
from ..core.resampling_schemes import Folds
from ..core.targets import require_enough_rows
from ..core.tasks import Classification
from ..core.workload import Workload
from ..discriminant import gathering
from ..discriminant.bayes_rule import FittedDiscriminant, GaussianDiscriminant
from ..discriminant.class_moments import ClassMoments
from ..discriminant.gathering import Units
from ..linalg import blocks, memory


@dataclass(frozen=True)
class DiscriminantAnalysis(Learner):
    """Computes the class moments of X, and fits a Gaussian classifier to them."""

    classifier: GaussianDiscriminant

    def fit(self, data: Dataset, setting: Setting = Setting()) -> FittedDiscriminant:
        """Fit LDA or QDA to the rows."""
        classifier = self.classifier.align_priors(data.task)
        n, p = data.X.shape
        largest_class = n if blocks.is_out_of_core(data.X) else int(np.bincount(data.y).max())
        if (form := classifier.scatter_form(n, p, largest_class)) == "rows":
            moments = gathering.moments_by_column_blocks(
                data, classifier.dense_scatter_form == "by class"
            )
        else:
            moments = gathering.moments_by_row_blocks(data, form)
        if classifier.depends_on_units and (units := Units.find_if_few(data)):
            moments = gathering.attach_units(moments, data, units)
        return classifier.fit(moments)

    def predict_held_out(
        self,
        data: Dataset,
        folds: Folds,
        settings: Sequence[Setting],
        progress: ProgressCallback = ignore_progress,
    ) -> HeldOut:
        """Return the cross-validated logits of LDA or QDA.

        For tall data in small folds, a fit's moments are the total less those of its held-out rows.
        Other data are refitted fold by fold.
        """
        n, p = data.X.shape
        largest_fold, G = int(folds.sizes.max()), data.task.n_outputs
        classifier = self.classifier.align_priors(data.task)
        can_downdate = (
            n >= p and largest_fold * p <= memory.BLOCK_CELLS and not blocks.is_lazy(data.X)
        )
        if not can_downdate or (classifier.depends_on_units and Units.find_if_few(data, folds)):
            return super().predict_held_out(data, folds, settings, progress)

        form, held = self.classifier.dense_scatter_form, HeldOut.allocate(data, folds, 1)
        n_covariances = G if form == "by class" else 1
        cells_per_fit = 6 * p * (n_covariances * p + G + largest_fold) + 4 * largest_fold * G
        for partition in range(len(folds.labels)):
            included = data.with_weights(folds.partition_weights(partition, data.weights))
            total = gathering.moments_by_row_blocks(included, form)
            for fits in folds.batch_indices(partition, cells_per_fit):
                indices, real = folds.held_out_rows(fits)  # `real` is False for padding
                rows = np.asarray(data.X[indices]) - total.shift
                moments, valid = gathering.downdate_moments(total, rows, fits, data, folds)
                if valid.any():
                    logits = classifier.fit(moments).batch_logits(rows[valid])
                    held.decision_values[0, folds.slots(fits[valid])[0]] = logits[real[valid]]
                if not valid.all():  # the subtraction cancelled too many digits
                    refitted = super().predict_held_out(data, folds.subset(fits[~valid]), settings)
                    held.decision_values[:, np.sort(folds.slots(fits[~valid])[0])] = (
                        refitted.decision_values
                    )
                progress(len(fits))
        return held

    def workload(self, data: Dataset, n_fits: int, n_partitions: int) -> Workload:
        """Return the demands of fits that each invert a covariance, or work on the wide rows."""
        n, p = data.X.shape
        return Workload.of_separate_fits(n_fits, 4 * p * min(n, p))

    def update_moments(
        self, stream: Stream | None, chunk: Dataset, per_fold: bool = False
    ) -> ClassMoments:
        """Return the stream's class moments with a chunk added, which may bring new classes."""
        form = self.classifier.dense_scatter_form
        moments = gathering.moments_by_row_blocks(chunk, form)
        if stream is None:
            return moments
        assert isinstance(stream.task, Classification) and isinstance(chunk.task, Classification)
        earlier = stream.moments
        positions = np.searchsorted(chunk.task.classes, stream.task.classes)
        if len(positions) < chunk.task.n_outputs:
            earlier = gathering.pad_classes(earlier, positions, chunk.task.n_outputs, form)
        return gathering.merge_class_moments(earlier, moments)

    def solve(self, stream: Stream, setting: Setting = Setting()) -> FittedDiscriminant:
        """Fit LDA or QDA from the class moments of a stream."""
        require_enough_rows(2, stream.moments.counts.sum())
        if np.count_nonzero(stream.moments.counts) < 2:
            raise ValueError("the stream has only one class so far; add rows of another")
        return self.classifier.align_priors(stream.task).fit(stream.moments)
