"""Finding the rows that measure one sample again, although their names differ."""

import re
from collections.abc import Iterator

import numpy as np

from ..core.targets import by_first_appearance
from ..linalg.arrays import Array, first_rows, ratio

_SUFFIX = re.compile(
    r"(?<=.)(?:[ _.-]*(?:rep(?:licate|eat)?|scan|dup|inj)[ _.-]?(?:\d{1,2}|[a-z])?"
    r"|[ _.#-]+(?:r?\d{1,2}|[a-z])|(?<=\d)(?:r\d|[a-z])| ?\(\d{1,2}\))$",
    re.I,
)
_BLANK = re.compile(r"row \d+")  # as the reader calls a row with no name
_FEWEST_SAMPLES = 6
_FEWEST_IN_A_CLASS = 3
_MANY_LEVELS = 10  # fewer values may be the doses of a design, each given to many samples
_AGREEING = 0.9  # the share of stems that must have one target each
_MOST_REPEATS = 12
_APART = 2.0  # other samples lie this many times as far off as a row's own replicates
_FEWEST_VARIABLES = 4  # among fewer, rows crowd together by chance
_AT_A_TIME = 2000  # rows, since every pair is measured


def joined(first: Array, second: Array) -> Array:
    """The smallest sets of rows that part neither kind of unit."""
    sets = np.arange(len(first))
    while True:
        before = sets
        for codes in (first, second):
            least = np.full(codes.max() + 1, len(sets))
            np.minimum.at(least, codes, sets)
            sets = least[codes]
        if (sets == before).all():
            return by_first_appearance(sets)
        sets = sets[sets]


def by_name(names: Array, y: Array) -> Array:
    """(n,) shared by "S1_rep1" and "S1_rep2", or a name and the blanks under it, of one target."""
    levels, stems = _levels(y), [""]
    for name in names:
        stems.append(stems[-1] if _BLANK.fullmatch(name) else _SUFFIX.sub("", name))
    families = np.unique(stems[1:], return_inverse=True)[1]
    sets = by_first_appearance(families * len(y) + levels)
    repeated = np.unique(families[np.bincount(families)[families] > 1])
    whole = np.unique(families[np.bincount(sets)[sets] == np.bincount(families)[families]])
    # "Control_1" and "Control_2" are different samples: their stem names a class or a dose.
    least = _FEWEST_SAMPLES if _is_continuous(y) else _FEWEST_IN_A_CLASS * (levels.max() + 1)
    if len(repeated) and sets.max() + 1 >= least and np.isin(repeated, whole).mean() >= _AGREEING:
        return sets
    return np.arange(len(y))


def by_likeness(X: Array, y: Array, known: Array, spectral: bool) -> Array:
    """(n,) `known`, joined further where rows of one target are too alike to be separate."""
    leaders = first_rows(known)
    levels, continuous = _levels(y[leaders]), _is_continuous(y[leaders])
    order, sets = np.argsort(levels, kind="stable"), np.arange(len(leaders))
    for part in np.array_split(order, -(-len(order) // _AT_A_TIME)):
        if len(part) < _FEWEST_SAMPLES or len(np.unique(levels[part])) == len(part):
            continue
        links = np.eye(len(part), dtype=bool)
        for view in _views(X[leaders[part]], spectral):
            links |= (_tied_neighbours if continuous else _huddled)(_distances(view), levels[part])
        sets[part] = part[_connected(links | links.T)]
    return by_first_appearance(sets[known])


def _levels(y: Array) -> Array:
    """(n,) the rank of each row's target among the different ones."""
    table = y if y.dtype.kind == "U" else np.where(np.isnan(y), np.inf, y)
    return np.unique(table, axis=0, return_inverse=True)[1].reshape(-1)


def _is_continuous(y: Array) -> bool:
    sizes = np.bincount(_levels(y))
    enough = min(_MANY_LEVELS, max(_FEWEST_SAMPLES, int(sizes.max()) + 1))
    return y.dtype.kind == "f" and len(sizes) >= enough


def _views(X: Array, spectral: bool) -> Iterator[Array]:
    """The standardised rows, and for spectra their slopes, which refilling a cell changes less."""
    gaps = np.isnan(X)
    X = np.where(gaps, ratio(np.nansum(X, axis=0), (~gaps).sum(axis=0)), X)
    yield ratio(X - X.mean(axis=0), X.std(axis=0))
    if spectral and X.shape[1] > _FEWEST_VARIABLES:
        slopes = np.diff(X)
        slopes = ratio(slopes, slopes.std(axis=1, keepdims=True))
        yield slopes - slopes.mean(axis=0)


def _distances(rows: Array) -> Array:
    """(n, n), and infinite from a row to itself, or throughout if they could show nothing."""
    products = rows @ rows.T
    sizes = products.diagonal()
    distances: Array = np.sqrt(np.maximum(sizes[:, None] + sizes - 2 * products, 0))
    np.fill_diagonal(distances, np.inf)
    return distances if rows.shape[1] >= _FEWEST_VARIABLES else distances + np.inf


def _tied_neighbours(distances: Array, levels: Array) -> Array:
    """(n, n) links to rows of the same amount that are nearer than any of another amount."""
    steps = np.abs(levels[:, None] - levels)
    links: Array = distances < np.where(steps == 0, np.inf, distances).min(axis=1, keepdims=True)
    links &= steps == 0
    # If X merely predicts y, the next amount up or down is nearest about as often as the same.
    beside = np.count_nonzero(steps[np.arange(len(steps)), distances.argmin(axis=1)] == 1) / 2
    expected = max(beside, np.count_nonzero(steps == 0) / len(steps) - 1)
    hits, tied = links.any(axis=1).sum(), np.count_nonzero((steps == 0).sum(axis=1) > 1)
    plain = hits > 2 * expected + 4 * np.sqrt(expected) + 2
    return links & bool(plain or (hits == tied and hits >= _FEWEST_SAMPLES))


def _huddled(distances: Array, levels: Array) -> Array:
    """(n, n) links within small sets that stand far from all else, if most rows are in one."""
    nearest = np.sort(distances, axis=1)[:, : min(_MOST_REPEATS, len(levels) // 2)]
    gaps = nearest[:, 1:] > _APART * nearest[:, :-1]
    reach = np.where(gaps, nearest[:, :-1], -1).max(axis=1, keepdims=True)
    same, links = levels[:, None] == levels, distances <= reach
    # A set that mixes classes is a batch, and one that is most of its class is just that class.
    pure = ~(links & ~same).any(axis=1) & (2 * (links.sum(axis=1) + 1) <= same.sum(axis=1))
    links &= pure[:, None]
    links = links & links.T
    sizes = links.sum(axis=1) + 1
    many = round(np.sum(1 / sizes[sizes > 1])) >= _FEWEST_SAMPLES  # a few are kinds of sample
    return np.asarray(links & (many and np.mean(sizes > 1) > 0.5))


def _connected(links: Array) -> Array:
    """(n,) the first row that each is linked to, at any remove."""
    rows, others = np.nonzero(links)
    first = np.arange(len(links))
    while (first[rows] != first[others]).any():
        np.minimum.at(first, rows, first[others])
        first = first[first]
    return first
