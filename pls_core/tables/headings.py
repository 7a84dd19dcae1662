"""What names say: which spell an axis, and which are usual for identifiers or annotations."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from ..core.axis import UNSIGNED_NUMBER, Axis, axis_of_names


def _words(pattern: str) -> re.Pattern[str]:
    """Any of these as a whole word, where an underscore or a capital may start a new one."""
    return re.compile(rf"(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))(?i:{pattern})(?![a-z])")


SAMPLE = re.compile(r"(sample|specimen)s?[ _.-]?(id|name|no|nr|number|code|#)?\.?", re.I)
SUBJECT = _words("samples?|specimen|patient|subject|animal|file ?(name)?|échantillon|muestra")
IDENTIFIER = _words("(sample)?(id|name)s?|no|nr|num|number|index|row|(bar)?code|key|obs|unnamed")
BOOKKEEPING = _words("batch|rep|replicate|run|order|plate|well|fold|split|year|month|day|time")
DATE = _words("date|datum|datetime|timestamp")
POSITION = _words(r"wave\w*|wellen\w*|lambda|wl|wn|nm|[µu]m|cm|ppm|shift|m/?z|k?ev|hz|theta")
FEATURE = _words(
    "genes?|probe ?(set|_?id)|id_ref|features?|variables?|metabolites?|compounds?|proteins?|"
    "peptides?|lipids?|analytes?|otu|asv|taxon|transcripts?|row id|alignment id"
)
ANNOTATION = _words(
    "id|m/?z|mz(min|max|med)|rt(min|max|med)?|retention|mass|ccs|mobility|charge|score|length|"
    "start|end|chr|npeaks|[pq][ ._-]?val(ue)?|fdr|entrez"
)
SAMPLE_LIKE = re.compile(r"(s|gsm|srr|qc|sample|patient|subject|ctrl|control|blank)[ _.-]?\d", re.I)
QUANTITY = re.compile(r" Peak (area|height)$|^(LFQ intensity|Intensity|Abundance:?) ", re.I)
SUMMARY = re.compile(
    r"((grand |sub)?totals?|sum(me)?|gesamt|mean|average|avg|mittelwert|median|sd|st\.?d\.? ?(ev|"
    r"dev)?\.?|min(imum)?|max(imum)?|count)\s*:?",
    re.I,
)
SPECTRAL = _words(r"spec\w*|abs\w*|refl\w*|[nm]?ir|vis|uv|raman|band")

_NUMBER = re.compile(rf"(?:(?<!\S)-)?{UNSIGNED_NUMBER}")
_FEWEST = 3
_FEWEST_LABELLED = 8  # "PC 32", "PC 34", "PC 36" are three lipids
_LONG = 100  # so many consecutive whole numbers are more often nanometres than samples
_STRAYS = 2


def label_and_unit(name: str) -> tuple[str, str] | None:
    """What stands before and after the first number of a name such as "NIR.1206 nm"."""
    parts = _NUMBER.split(name, maxsplit=1)
    return (parts[0], parts[1]) if len(parts) == 2 else None


def is_sure_axis(names: Sequence[str]) -> bool:
    """Whether they spell an axis that could not as well be identifiers, such as 101, 102, 103."""
    axis = axis_of_names(tuple(names)) if len(names) >= _FEWEST else None
    if axis is None:
        return False
    label, unit = label_and_unit(names[0]) or ("", "")
    if POSITION.search(label + " " + unit) or SPECTRAL.search(label):
        return True
    if not _is_bare(label, unit) and len(names) < _FEWEST_LABELLED:
        return False
    if (axis.positions % 1).any():
        return True
    lowest = np.abs(axis.positions).min()
    homologues = not _is_bare(label, unit) and lowest < _LONG and len(names) < _LONG  # C2, C4, …
    if homologues or SAMPLE_LIKE.match(names[0]) or lowest > 1e5:
        return False
    even = axis.even_step(axis.longest_segment)
    return len(names) >= _LONG or bool(even and abs(axis.step) > 1)


def axis_blocks(names: dict[int, str]) -> list[list[int]]:
    """The groups of these columns whose names share a label and a unit, around a position."""
    families = defaultdict(list)
    for place, name in names.items():
        if parts := label_and_unit(name):
            families[parts].append(place)
    blocks, sure = [], False
    for (label, unit), places in families.items():
        if len(places) < _FEWEST:
            continue
        places = _without_strays(places, names)
        spelt = [names[place] for place in places]
        physical = _is_bare(label, unit) or POSITION.search(f"{label} {unit}")
        # Positions remain positions when detectors overlap, or peaks lie anywhere.
        if is_sure_axis(spelt) or (physical and (not label or axis_of_names(tuple(spelt)))):
            blocks.append(places)
            sure |= bool((physical or SPECTRAL.search(label)) and is_sure_axis(spelt))
    return blocks if sure or 2 * sum(map(len, blocks)) >= len(names) else []


def distinct(names: Sequence[str]) -> list[str]:
    """With " (2)" after the second of a name, and "column 3" for a blank."""
    seen: Counter[str] = Counter()
    taken, result = set(names), []
    for place, name in enumerate(names):
        stem = name = name or f"column {place + 1}"
        seen[stem] += 1
        while seen[stem] > 1 and (name := f"{stem} ({seen[stem]})") in taken:
            seen[stem] += 1
        result.append(name)
    return result


def _is_bare(label: str, unit: str) -> bool:
    return label in ("", "X", "X.") and not unit  # R puts an X before a number


def _without_strays(places: list[int], names: dict[int, str]) -> list[int]:
    """Less a column such as "2019" at either end, whose name only happens to be a number."""
    spelt = [names[place] for place in places]
    counting = {"1", "2", "3"} <= set(spelt)
    if len(places) < _FEWEST_LABELLED or counting or label_and_unit(spelt[0]) != ("", ""):
        return places
    ends = [(a, b) for a in range(_STRAYS + 1) for b in range(_STRAYS + 1)]
    for first, last in sorted(ends, key=sum):
        kept = places[first : len(places) - last]
        axis = axis_of_names(tuple(names[place] for place in kept))
        if axis is not None and not _has_lone_end(axis):
            even = all(axis.even_step(part) for part in axis.segments)
            return kept if even or len(kept) >= _LONG else places
    return places


def _has_lone_end(axis: Axis) -> bool:
    steps = np.abs(np.diff(axis.positions))
    return bool(steps[0] > 5 * steps[1:4].max() or steps[-1] > 5 * steps[-4:-1].max())
