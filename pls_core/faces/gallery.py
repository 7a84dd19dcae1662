"""The gallery of enrolled people, and how near a probe (an image to identify) is to each.

Each view has the metric of a shrunk LDA: with v and λ the principal components of the variation
within people, and ρ a ridge, the part of a face along v is damped by √(ρ / (ρ + λ)). This is a
regularised form of within-class covariance normalisation: Hatch, Kajarekar and Stolcke (2006),
"Within-class covariance normalization for SVM-based speaker recognition", Interspeech.

A score has two parts, both cosines in that metric: to the person's nearest template, and to their
one-against-all PLS model. Neither is standardised over the people, so a stranger scores low even
among two or three.

The weighting of the views is our own. It lets the view that suits each probe decide.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..linalg import memory, threads, tolerances
from ..linalg.arrays import Array, rows_by_label, safe_divide, sum_of_squares
from ..linalg.eigen import leading_eigenpairs
from .one_against_all import fit_one_against_all
from .packed_rows import MeasuredRows
from .views import JITTER_WARPS, PROBE_WARPS, VIEWS, View

DEFAULT_COMPONENTS = 100
_RIDGE = 1.5  # in mean variances within people
_JITTER_WEIGHT = 2.2  # against the variation between one person's real images
_MAX_RESIDUALS = 600  # more say nothing new of how faces vary
_SHRINKAGE_TO_MEAN = 0.3  # an enrolled image keeps its pose, and sheds some of its noise
# A view's weight is its best cosine times its least distance, raised to these powers, so that
# the view which suits a probe decides.
_COSINE_POWER, _DISTANCE_POWER = 5, -4
_CELLS_PER_IMAGE = 10_000  # of working memory, while a gallery is fitted
_MIN_BLOCKS_PER_THREAD = 8
_PLS_SHARE = 1 / 3  # of a score; more gains under harsh light, and loses under pose


@dataclass(frozen=True, eq=False)
class ViewGallery:
    """The enrolled people as one view sees them: a metric, and each one's templates and model.

    The templates and models are kept as 16-bit integers, which moves a cosine by about 1e-5.
    """

    mean: Array  # (p,)
    directions: Array  # (K, p) v, the principal directions of variation within people
    damping: Array  # (K,) the share of each that is removed
    faces: Array  # (n, p) the templates: centred, damped, grouped by person, in steps of `unit`
    starts: Array  # (G,) the first row of each person in `faces`
    unit: float
    pls_coefficients: Array | None  # (G, p) of any one length; None in an older file

    @classmethod
    def fit(
        cls, view: View, rows: MeasuredRows, people: Array, max_components: int
    ) -> "ViewGallery":
        """Fit one view's within-person metric, and each person's templates and PLS model in it.

        `people` numbers the rows' people from 0, with no number skipped.
        """
        X = view.unwarped_features(rows)
        means = _person_means(X, people)

        # Rows whose cross-product is the covariance within people.
        sample = _subsample(len(X))
        variation = (X[sample] - means[people[sample]]) / len(sample) ** 0.5
        if view.can_warp:
            variation = np.vstack([variation, _jitter_variation(view, rows, people)])
        directions, damping = _fit_damping(variation, max_components)

        faces, owners = means, np.arange(len(means))
        if view.keeps_images:
            faces = np.vstack([means, X + _SHRINKAGE_TO_MEAN * (means[people] - X)])
            owners = np.concatenate([owners, people])
        del X, variation  # to make room
        order, mean = np.argsort(owners, kind="stable"), means.mean(axis=0)
        faces = _apply_damping(faces[order] - mean, directions, damping)
        starts = np.searchsorted(owners[order], range(len(means)))  # each person's mean is first
        mean_faces, (faces, unit) = faces[starts], _round_to_steps(faces)
        coefficients = _round_to_steps(fit_one_against_all(mean_faces))[0]
        return cls(mean, directions, damping, faces, starts, unit, coefficients)

    @cached_property
    def _targets(self) -> Array:
        """The templates, and then any PLS coefficients, in the precision of the probes."""
        models = [] if self.pls_coefficients is None else [self.pls_coefficients]
        targets = np.vstack([self.faces, *models], dtype=np.float32)
        targets[: len(self.faces)] *= self.unit
        return targets

    @cached_property
    def _squared_lengths(self) -> Array:
        return sum_of_squares(self._targets)

    def compare(self, features: Array) -> tuple[Array, Array, Array]:
        """Return each probe's best cosine, least squared distance and PLS cosine to each person.

        `features` is (m, warps, p). The results are (m, G), taken over all the probe's warps, and
        the first two over all the person's templates. The third is (m, 0) without PLS models.
        """
        (m, n_warps, p), n = features.shape, len(self.faces)
        probes = _apply_damping(features.reshape(-1, p) - self.mean, self.directions, self.damping)
        products = (probes @ self._targets.T).reshape(m, n_warps, -1)
        probe_ss = sum_of_squares(probes).reshape(m, n_warps, 1)
        # The best over the warps, for each template and model.
        cosines = (products * safe_divide(1.0, np.sqrt(probe_ss)).astype(products.dtype)).max(
            axis=1
        )
        cosines = cosines * safe_divide(1.0, np.sqrt(self._squared_lengths))
        distances = (probe_ss - 2 * products[..., :n]).min(axis=1) + self._squared_lengths[:n]
        # The best over each person's templates.
        best_cosines = np.maximum.reduceat(cosines[:, :n], self.starts, 1)
        return best_cosines, np.minimum.reduceat(distances, self.starts, 1), cosines[:, n:]


@dataclass(frozen=True, eq=False)
class Gallery:
    """The enrolled people, in every view of one descriptor."""

    descriptor: str
    spaces: tuple[ViewGallery, ...]
    present: Array  # (G,) False for someone left out of the fit

    @classmethod
    def fit(
        cls, descriptor: str, rows: MeasuredRows, people: Array, n_people: int, max_components: int
    ) -> "Gallery":
        """Fit a gallery to measured rows, with one metric and set of templates for each view.

        `people` are codes below `n_people`. Anyone without a row is marked as not present.
        """
        present = np.bincount(people, minlength=n_people) > 0
        numbers = (np.cumsum(present) - 1)[people]
        spaces = (
            ViewGallery.fit(view, rows, numbers, max_components) for view in VIEWS[descriptor]
        )
        return cls(descriptor, tuple(spaces), present)

    def compare(self, rows: Array) -> tuple[Array, Array]:
        """Return each row's score and distance to each person, combining the views.

        Both are (m, G). A score, from -1 to 1, is a weighted mean of the views' cosines to the
        templates and to the PLS models. A distance is the least in any view, and infinite for a row
        that shows no face.
        """
        views, shape = VIEWS[self.descriptor], (len(rows), len(self.present))
        scores, distances = np.full(shape, -1.0), np.full(shape, np.inf)
        cells_per_row = len(PROBE_WARPS) * (
            rows.shape[1] // 4 + len(self.spaces[0].faces) + shape[1]
        )

        def compare_block(part: slice) -> None:
            """Store the scores and distances of these rows."""
            block = np.asarray(rows[part], np.float32)
            per_view = [
                space.compare(view.features(block, PROBE_WARPS))
                for view, space in zip(views, self.spaces)
            ]
            cosines, view_distances, pls_cosines = map(np.array, zip(*per_view))
            cosine_weights, units = np.array(
                [[view.cosine_weight, view.distance_unit] for view in views]
            ).T[..., None, None]
            view_distances = np.maximum(view_distances / units, tolerances.TIE)
            weights = (
                np.maximum(cosine_weights * cosines.max(axis=2, keepdims=True), 1e-3)
                ** _COSINE_POWER
            )
            weights *= view_distances.min(axis=2, keepdims=True) ** _DISTANCE_POWER
            if pls_cosines.size:
                cosines += _PLS_SHARE * (pls_cosines - cosines)
            fused = (weights * cosines).sum(axis=0) / weights.sum(axis=0)
            faceless = np.any([view.has_no_face(block) for view in views], axis=0)[:, None]
            scores[part, self.present] = np.clip(fused, -1, 1)
            distances[part, self.present] = np.where(faceless, np.inf, view_distances.min(axis=0))

        parts = list(memory.batch_slices(len(rows), cells_per_row, memory.BLOCK_CELLS))
        threads.run(compare_block, parts, len(parts) // _MIN_BLOCKS_PER_THREAD)
        scores[np.ptp(rows, axis=1) == 0] = -1  # a blank is no one, though it has a direction
        return scores, distances


def enrolment_cells(n_images: int) -> int:
    """Return about how much memory it takes to fit a gallery to this many images."""
    return _CELLS_PER_IMAGE * n_images


def _person_means(table: Array, people: Array) -> Array:
    """Return the mean row of each person, as (G, p) in the table's dtype, copying no more."""
    own_rows = rows_by_label(people)
    return np.array([table[own_rows[person]].mean(axis=0) for person in range(len(own_rows))])


def _round_to_steps(table: Array) -> tuple[Array, float]:
    """Return the table as 16-bit counts of a step, and that step."""
    step = (float(np.abs(table).max()) or 1.0) / np.iinfo(np.int16).max
    return np.rint(table / step).astype(np.int16), step


def _subsample(count: int) -> Array:
    """Return at most `_MAX_RESIDUALS` of the indices below `count`, evenly spaced."""
    return np.linspace(0, count - 1, min(count, _MAX_RESIDUALS)).round().astype(int)


def _jitter_variation(view: View, rows: MeasuredRows, people: Array) -> Array:
    """Return rows whose cross-product is the covariance that small warps add to a mean face."""
    n_axes, own_rows = len(JITTER_WARPS) // 2, rows_by_label(people)
    owners, axes = np.divmod(_subsample(n_axes * len(own_rows)), n_axes)
    sampled, places = np.unique(owners, return_inverse=True)
    means = np.array([rows[own_rows[person]].mean(axis=0) for person in sampled.tolist()])
    # Central differences between each warp and its opposite.
    pairs = (
        view.features(means[places[axes == axis]], JITTER_WARPS[axis::n_axes])
        for axis in np.unique(axes)
    )
    changes = np.vstack([(pair[:, 0] - pair[:, 1]) / 2 for pair in pairs])
    return np.asarray(changes * (_JITTER_WEIGHT / len(changes) ** 0.5))


def _fit_damping(variation: Array, max_components: int) -> tuple[Array, Array]:
    """Return the principal directions of `variation`, and the share to remove along each.

    The directions are (K, p), and the shares (K,) are 1 - √(ρ / (ρ + λ)).
    """
    gram = (variation @ variation.T).astype(float)
    eigenvalues, vectors = (
        part[0] for part in leading_eigenpairs(gram[None], min(max_components, len(gram)))
    )
    above_noise = (
        eigenvalues[:, 0] > np.finfo(np.float32).eps * 10 * eigenvalues[0, 0] + tolerances.NOISE
    )
    eigenvalues, ridge = eigenvalues[above_noise], _RIDGE * np.trace(gram) / variation.shape[1]
    directions = (vectors[above_noise] / np.sqrt(eigenvalues)).astype(np.float32) @ variation
    return directions, (1 - np.sqrt(ridge / (ridge + eigenvalues[:, 0]))).astype(np.float32)


def _apply_damping(faces: Array, directions: Array, damping: Array) -> Array:
    """Remove the share `damping` of the faces along each direction, in place, and return them."""
    faces -= (faces @ directions.T * damping) @ directions
    return faces
