"""The labelled data sets, each with five folds that every classifier shares."""

from dataclasses import dataclass

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from benchmarks.data import csv, orl, real
from pls_core.faces import block_average


@dataclass(frozen=True)
class Labelled:
    X: np.ndarray
    y: np.ndarray
    groups: np.ndarray | None = None

    @property
    def folds(self):
        kind = StratifiedKFold if self.groups is None else StratifiedGroupKFold
        return list(kind(5, shuffle=True, random_state=0).split(self.X, self.y, self.groups))


def archive(name, X="X", y="y", grouped=False):
    with np.load(real(name)) as arrays:
        return Labelled(arrays[X].astype(float), arrays[y], arrays["groups"] if grouped else None)


def cells(name):
    return np.loadtxt(real(name), dtype=str, delimiter=",", skiprows=1, quotechar='"')


def spectra():
    yield "coffee", archive("spectra/coffee.npz")
    yield "grapes", archive("spectra/grapes.npz")
    yield "mayonnaise", archive("spectra/mayonnaise.npz", grouped=True)
    yield "oregano", archive("spectra/oregano.npz")


def omics():
    yield "ALL/AML", Labelled(*csv("all_aml.csv", str))
    for block in ("mrna", "mirna", "protein"):
        yield f"TCGA {block}", archive("omics/breast-tcga.npz", f"train_{block}", "train_subtype")
    genes, lipids = cells("omics/nutrimouse-gene.csv"), cells("omics/nutrimouse-lipid.csv")
    for block, X in (("genes", genes[:, 2:]), ("lipids", lipids)):
        for label, y in zip(("genotype", "diet"), genes.T):
            yield f"nutrimouse {block}, {label}", Labelled(X.astype(float), y)
    urine = cells("omics/sacurine.csv")
    yield "sacurine", Labelled(urine[:, 3:].astype(float), urine[:, 0])
    yield "SRBCT", archive("omics/srbct.npz")
    yield "VAC18", archive("omics/vac18.npz", grouped=True)


def others():
    yield "crabs", Labelled(*csv("crabs.csv", str))
    faces = orl(4)
    yield "ORL", Labelled(faces.data, faces.target)
    for name, file, block in (
        ("Yale", "yale", 1),
        ("Yale B", "yale_b", 2),
        ("Georgia Tech", "georgia_tech", 1),
    ):
        faces = archive(f"{file}.npz", "images", "target")
        yield name, Labelled(block_average(faces.X, block).reshape(len(faces.y), -1), faces.y)


def every_set():
    return dict([*spectra(), *omics(), *others()])
