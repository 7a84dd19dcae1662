"""A page, built from the top down. It takes text and never markup, so all of it is escaped."""

from __future__ import annotations

import base64
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.files import replacing
from ..core.text import printable
from ..linalg.arrays import Array
from . import png

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #222; background: #fff; max-width: 48rem;
  margin: 2.5rem auto; padding: 0 1rem; overflow-wrap: break-word }
h1, h2 { line-height: 1.2; break-after: avoid }
h2 { margin-top: 2.2rem; font-size: 1.25rem }
h2 + p { break-after: avoid }
.table { overflow-x: auto; margin: 1rem 0 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .7rem; text-align: right; border-bottom: 1px solid #ddd }
th { border-color: #222; vertical-align: bottom }
.left { text-align: left }
figure { margin: 1rem 0 }
figure, tr { break-inside: avoid }
figure > img { width: 100% }
figcaption { font-size: .85em }
small { display: block; color: #666 }
.cards { display: grid; gap: 1rem; grid-template-columns: repeat(auto-fill, minmax(9.5rem, 1fr)) }
.cards figure { margin: 0; min-width: 0 }
.row { display: flex; gap: 3px; margin-bottom: .3rem }
.row img { flex: 1; min-width: 0; max-width: 8rem; max-height: 10rem; object-fit: contain }
.cards .row img { max-width: calc(50% - 2px) }
.highlight { background: #f1f5f9; border-left: 4px solid #35618f; padding: .1rem 1rem;
  break-inside: avoid }
ul { padding-left: 1.2rem }
dt { font-weight: 600 }
dd { margin: 0 0 .5rem; font: .85em/1.5 ui-monospace, monospace }
dl, .table:not(:has(tr:nth-child(19))) { break-inside: avoid }
@page { margin: 18mm }
@media print { body { font-size: 10.5pt; margin: 0; padding: 0; max-width: none }
  figure > img { display: block; width: 85%; margin: auto } .table { overflow: visible } }
"""


@dataclass(frozen=True, eq=False)
class Card:
    """Pictures side by side, each (height, width) in grey levels from 0 to 255."""

    pictures: Sequence[Array]
    caption: str
    note: str = ""


class Page:
    def __init__(self, title: str) -> None:
        self._title = title
        self._parts = [_element("h1", title)]

    def section(self, heading: str) -> None:
        self._parts.append(_element("h2", heading))

    def paragraph(self, text: str) -> None:
        self._parts.append(_element("p", text))

    def highlight(self, paragraphs: Iterable[str]) -> None:
        self._parts.append(f'<div class="highlight">{_elements("p", paragraphs)}</div>')

    def items(self, texts: Iterable[str]) -> None:
        self._parts.append(f"<ul>{_elements('li', texts)}</ul>")

    def terms(self, values: Mapping[str, str]) -> None:
        pairs = (_element("dt", term) + _element("dd", value) for term, value in values.items())
        self._parts.append(f"<dl>{''.join(pairs)}</dl>")

    def table(self, columns: Mapping[str, Sequence[object]], left: int = 0) -> None:
        """Columns under their headings: the first `left` to the left, the rest to the right."""

        def row(tag: str, cells: Iterable[object]) -> str:
            aligned = (
                _element(tag, cell, ' class="left"' * (place < left))
                for place, cell in enumerate(cells)
            )
            return f"<tr>{''.join(aligned)}</tr>"

        body = "".join(row("td", cells) for cells in zip(*columns.values(), strict=True))
        self._parts.append(
            f'<div class="table"><table><thead>{row("th", columns)}</thead>'
            f"<tbody>{body}</tbody></table></div>"
        )

    def plot(self, draw: Callable[[Axes], object], caption: str) -> None:
        """What `draw` puts on new axes, as in `lambda ax: plots.vip(model, ax=ax)`."""
        self._parts.append(_figure(_image(png.of_plot(draw), caption), caption))

    def pictures(self, card: Card) -> None:
        """One row of pictures across the page."""
        self._parts.append(_card(card))

    def cards(self, cards: Iterable[Card]) -> None:
        """A grid of cards, with one or two pictures each."""
        self._parts.append(f'<div class="cards">{"".join(map(_card, cards))}</div>')

    def html(self) -> str:
        head = (
            '<!doctype html><html lang="en"><meta charset="utf-8">'
            '<meta name="viewport" content="width=device-width,initial-scale=1">'
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
            f"{_element('title', self._title)}<style>{_STYLE}</style>"
        )
        return "\n".join([head, *self._parts, "</html>\n"])

    def save(self, path: Path) -> None:
        with replacing(path) as file:
            file.write(self.html().encode())


def _escaped(text: object) -> str:
    return escape(printable(text))


def _element(tag: str, text: object, attributes: str = "") -> str:
    return f"<{tag}{attributes}>{_escaped(text)}</{tag}>"


def _elements(tag: str, texts: Iterable[str]) -> str:
    return "".join(_element(tag, text) for text in texts)


def _image(content: bytes, description: str) -> str:
    source = f"data:image/png;base64,{base64.b64encode(content).decode()}"
    return f'<img alt="{_escaped(description)}" src="{source}">'


def _figure(markup: str, caption: str, note: str = "") -> str:
    small = _element("small", note) if note else ""
    return f"<figure>{markup}<figcaption>{_escaped(caption)}{small}</figcaption></figure>"


def _card(card: Card) -> str:
    images = "".join(_image(png.of_levels(levels), card.caption) for levels in card.pictures)
    return _figure(f'<div class="row">{images}</div>', card.caption, card.note)
