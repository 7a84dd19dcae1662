"""The paper's experiment as a page."""

import warnings
from typing import Any

import numpy as np

from .. import plots
from ..core.errors import FewerComponentsWarning
from ..discriminant.coding import class_responses
from ..linalg.arrays import Array, ratio
from ..models.pca import PCA
from ..models.pls import PLS
from ..report import Card, Page
from .drawing import Album
from .folder import Faces
from .paper import PROTOCOLS, Reproduction

_BASIS_FACES = 6
_UNCLIPPED = 0.995  # a few extreme weights would leave the rest of a picture grey


def add_experiment(page: Page, faces: Faces, result: Reproduction) -> None:
    n = len(faces.target)
    curves = {
        f"{method}, {protocol}": np.divide(result.errors(protocol, f"LDA, {method}"), n)
        for protocol in PROTOCOLS
        for method in ("PLS", "PCA")
    }
    page.section("Error against the number of components")
    page.plot(
        lambda ax: plots.error_rates(result.components, curves, ax),
        "LDA on the scores, by leave-one-out.",
    )
    _add_components(page, faces)
    predicted = result.predictions["refitted"]["LDA, PLS"][-1]
    wrong = predicted != faces.target
    page.section("Mistakes")
    page.paragraph(
        f"LDA on {result.components[-1]} refitted PLS components mistook {wrong.sum()} of {n} "
        "held-out images."
    )
    Album(faces, faces.images.__getitem__).show(page, wrong, predicted, "taken for")


def _add_components(page: Page, faces: Faces) -> None:
    responses = class_responses(faces.target, np.ones(len(faces.target)), "baek")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FewerComponentsWarning)
        pls = PLS(_BASIS_FACES).fit(faces.data, responses)
        pca = PCA(_BASIS_FACES, scale=True).fit(faces.data)
    page.section("What each method looks at")
    page.paragraph(
        "The experiment's first directions in standardised pixels, from all the images. PLS seeks "
        "what tells people apart; PCA seeks what varies most."
    )
    for name, model in (("PLS faces", pls), ("Eigenfaces", pca)):
        directions = model.x_rotations_.T.reshape(-1, *faces.images.shape[1:])
        page.pictures(Card([_about_grey(direction) for direction in directions], name))

    def scores(ax: Any) -> None:
        plots.scores(pls, faces.data, faces.target, level=0.5, ax=ax)
        ax.legend_ = None  # it would cover the points

    if pls.n_components_ > 1:
        page.section("Scores")
        page.plot(
            scores,
            "PLS scores, with an ellipse that should hold half of each person's. They were fitted "
            "to the names, so people lie further apart than new photographs would.",
        )


def _about_grey(weights: Array) -> Array:
    return np.asarray(127.5 * (1 + ratio(weights, np.quantile(np.abs(weights), _UNCLIPPED))))
