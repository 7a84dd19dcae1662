"""One self-contained page on how PLS and PCA do with a set of faces."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath

import numpy as np

from ..core.errors import FewerComponentsWarning
from ..discriminant.coding import class_responses
from ..linalg.arrays import Array
from ..models.pca import PCA
from ..models.pls import PLS
from .drawing import error_chart, picture, score_chart, text
from .folder import FaceFiles, Faces
from .resample import resize

_BASIS_FACES = 6
_THUMBNAIL_HEIGHT = 96
_BASIS_HEIGHT = 48
_STYLE = """
body{font:16px/1.5 system-ui,sans-serif;color:#222;max-width:46rem;margin:2rem auto;padding:0 1rem;
overflow-wrap:anywhere}h2{margin-top:2rem}pre{white-space:pre-wrap;font-size:13px;background:#f5f5f3;
padding:1rem}svg{width:100%;font-size:12px}.grid{stroke:#e4e4e4}.name{text-anchor:middle;
font-size:11px;paint-order:stroke;stroke:#fff;stroke-width:2.5px;pointer-events:none}
.basis{display:grid;grid-template-columns:repeat(6,1fr);gap:4px}.basis img{width:100%}
.mistakes{display:flex;flex-wrap:wrap;gap:1rem}figure{margin:0;width:13rem;font-size:13px}
figure img{width:48%;margin-right:2%}small{color:#666}
"""


@dataclass(frozen=True)
class Report:
    title: str
    summary: str  # the text that the command printed
    people: Faces | FaceFiles
    image: Callable[[int], Array]
    components: Sequence[int]
    curves: Mapping[str, Array]  # error rates at those numbers of components
    curves_note: str
    predicted: Array  # (n,) the person that each held-out image was taken for
    predicted_by: str

    def html(self) -> str:
        return (
            '<!doctype html><html lang="en"><meta charset="utf-8">'
            '<meta name="viewport" content="width=device-width,initial-scale=1">'
            '<meta http-equiv="Content-Security-Policy" '
            "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">"
            f"<title>{text(self.title)}</title><style>{_STYLE}</style><h1>{text(self.title)}</h1>"
            f"<pre>{'<br>'.join(map(text, self.summary.splitlines()))}</pre>"
            f"<h2>Error against the number of components</h2><p>{text(self.curves_note)}</p>"
            f"{error_chart(self.components, self.curves)}{self._components()}{self._mistakes()}"
            "</html>"
        )

    def _scaled(self, index: int, height: int, like: int) -> Array:
        rows, columns = self.image(like).shape
        return resize(self.image(index), (height, max(1, round(height * columns / rows))))

    def _components(self) -> str:
        target, size = self.people.target, self._scaled(0, _BASIS_HEIGHT, 0).shape
        pixels = np.array([resize(self.image(row), size).ravel() for row in range(len(target))])
        responses = class_responses(target, np.ones(len(target)), "one-hot")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", FewerComponentsWarning)
            pls = PLS(_BASIS_FACES, scale=False).fit(pixels, responses)
            pca = PCA(_BASIS_FACES).fit(pixels)
        strips = ""
        for name, model in (("PLS faces", pls), ("Eigenfaces", pca)):
            pictures = "".join(
                picture(direction.reshape(size), f"{name}, component {k}", stretch=True)
                for k, direction in enumerate(model.x_rotations_.T, 1)
            )
            strips += f'<h3>{name}</h3><div class="basis">{pictures}</div>'
        scores = np.pad(pls.x_scores_, ((0, 0), (0, 2)))[:, :2]
        return (
            "<h2>What each method looks at</h2><p>The first directions in pixel space, from all "
            "the images. PLS seeks what tells people apart; PCA seeks what varies most.</p>"
            f"{strips}<h2>Scores</h2><p>These scores were fitted to the names, so people lie "
            "further apart than new photographs would.</p>"
            + score_chart(scores, target, self.people.target_names)
        )

    def _mistakes(self) -> str:
        target, names = self.people.target, self.people.target_names
        figures = []
        for row in np.flatnonzero(self.predicted != target).tolist():
            truth, guess = names[target[row]], names[self.predicted[row]]
            other = int(np.argmax(target == self.predicted[row]))
            figures.append(
                f"<figure>{picture(self._scaled(row, _THUMBNAIL_HEIGHT, row), truth)}"
                f"{picture(self._scaled(other, _THUMBNAIL_HEIGHT, row), guess)}<figcaption>"
                f"<b>{text(truth)}</b>, taken for <b>{text(guess)}</b><br>"
                f"<small>{text(PurePath(self.people.filenames[row]).name)}</small>"
                "</figcaption></figure>"
            )
        key = " Each stands on the left of the person it was taken for." if figures else ""
        return (
            f"<h2>Mistakes</h2><p>{text(self.predicted_by)} mistook {len(figures)} of "
            f'{len(target)} held-out images.{key}</p><div class="mistakes">{"".join(figures)}</div>'
        )
