"""Photographs for the reports."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePath

import numpy as np

from ..linalg.arrays import Array
from ..report import Card, Page
from .folder import FaceFiles, Faces
from .resample import resize

_HEIGHT = 96
_MOST_SHOWN = 40  # about two printed pages


@dataclass(frozen=True)
class Album:
    people: Faces | FaceFiles
    image: Callable[[int], Array]

    def show(self, page: Page, chosen: Array, others: Array, relation: str) -> None:
        """Each image of the mask `chosen`, beside another image of its person in `others`."""
        rows = np.flatnonzero(chosen)
        shown = rows[np.linspace(0, len(rows) - 1, min(len(rows), _MOST_SHOWN)).astype(int)]
        if len(rows):
            some = f" {len(shown)} of them are shown." if len(shown) < len(rows) else ""
            page.paragraph(f"Each is on the left of an image of the nearest person.{some}")
            page.cards(self._card(row, others[row], relation) for row in shown.tolist())

    def _card(self, row: int, other: int, relation: str) -> Card:
        target, names = self.people.target, self.people.target_names
        image = self.image(row)
        size = _HEIGHT, max(1, round(_HEIGHT * image.shape[1] / image.shape[0]))
        beside = [one for one in np.flatnonzero(target == other).tolist() if one != row][:1]
        return Card(
            [resize(one, size) for one in (image, *map(self.image, beside))],
            f"{names[target[row]]}, {relation} {names[other] if beside else 'nobody'}",
            PurePath(self.people.filenames[row]).name,
        )
