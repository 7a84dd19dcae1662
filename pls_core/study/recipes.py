"""The models and steps that can be asked for by a word."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..models.auto import AutoPLS, AutoPLSDA
from ..models.opls import OPLS, OPLSDA
from ..models.pcada import PCADA
from ..models.pcr import PCR
from ..models.pls import PLS
from ..models.plsda import PLSDA
from ..models.sparse import SparsePLS, SparsePLSDA
from ..preprocessing import (
    MSC,
    SNV,
    Absorbance,
    Baseline,
    Crop,
    Detrend,
    Filter,
    Impute,
    Log,
    Normalise,
    SavitzkyGolay,
    Step,
)
from .samples import Samples
from .wording import counted

# For amounts, and for classes.
MODELS: dict[str, tuple[Any, Any]] = {
    "auto": (AutoPLS, AutoPLSDA),
    "pls": (PLS, PLSDA),
    "opls": (OPLS, OPLSDA),
    "sparse": (SparsePLS, SparsePLSDA),
    "pca": (PCR, PCADA),
}
STEPS: dict[str, tuple[Step, ...]] = {
    "omics": (Filter(), Impute(), Normalise("pqn"), Log()),
    "filter": (Filter(),),
    "impute": (Impute(),),
    "pqn": (Normalise("pqn"),),
    "log": (Log(),),
    "area": (Normalise("area"),),
    "absorbance": (Absorbance(),),
    "snv": (SNV(),),
    "msc": (MSC(),),
    "detrend": (Detrend(),),
    "baseline": (Baseline(),),
    "smooth": (SavitzkyGolay(),),
    "d1": (SavitzkyGolay(derivative=1),),
    "d2": (SavitzkyGolay(derivative=2),),
}
_CROP = re.compile(r"crop:(\d+\.?\d*)-(\d+\.?\d*)")
_RAW_RANGE = 1000  # intensities that span this factor are unlikely to be logged


def steps_named(text: str) -> list[Step]:
    steps: list[Step] = []
    for word in filter(None, (word.strip() for word in text.lower().split(","))):
        if crop := _CROP.fullmatch(word):
            low, high = sorted(map(float, crop.groups()))
            steps.append(Crop((low, high)))
        elif word in STEPS:
            steps += STEPS[word]
        else:
            raise ValueError(f'"{word}" is no step; choose from {", ".join(STEPS)}, crop:LOW-HIGH')
    return steps


def completed(steps: Sequence[Step], samples: Samples) -> tuple[list[Step], Samples]:
    """These steps, and one to fill any missing cells; and the samples, with a note on them."""
    steps, cells = list(steps), samples.X.cells
    if not steps and samples.axis is None and np.nanmin(cells) >= 0:
        low, high = np.quantile(cells[cells > 0], [0.01, 0.99]) if (cells > 0).any() else (1, 1)
        if high > _RAW_RANGE * low:
            samples = samples.noting(
                "The values span several orders of magnitude. If they are raw intensities, try "
                "--steps omics, which filters, imputes, normalises and takes logarithms."
            )
    if missing := int(np.isnan(cells).sum()):
        if not any(isinstance(step, Impute) for step in steps):
            # Filter must see the gaps, to drop the columns that are mostly gaps.
            steps.insert(int(bool(steps) and isinstance(steps[0], Filter)), Impute("median"))
        method = next(step.method for step in steps if isinstance(step, Impute))
        samples = samples.noting(
            f"Filled {counted(missing, 'missing cell')} ({missing / cells.size:.2%}) with the "
            f"column's {method}, learned from the training rows of each fold."
        )
    return steps, samples


def model_named(
    name: str, samples: Samples, steps: Sequence[Step], components: int | None = None
) -> Any:
    options: dict[str, Any] = {"steps": list(steps)} if steps else {}
    if (
        name == "opls"
        and max(len(samples.targets), samples.has_classes * len(set(samples.y.flat)) - 1) > 1
    ):
        raise ValueError("OPLS takes one amount or two classes; pass --model pls, or leave it out")
    if components is not None:
        options |= (
            {"n_orthogonal": components - 1} if name == "opls" else {"n_components": components}
        )
    if samples.has_classes:  # or else a small class would seldom be predicted
        return MODELS[name][1](priors="equal", **options)
    if name == "pls" and np.isnan(samples.y).any():
        options["missing"] = "skip"
    return MODELS[name][0](**options)
