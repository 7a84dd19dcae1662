"""Draws the README's figure from synthetic data: python docs/draw_figure.py"""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from pls_core import OPLSDA, Log, make_spectra, plots
from pls_core.faces import FaceRecognizer, make_faces


def draw_faces(panel):
    """Enrols five images of ten people, and identifies new images of four and of two strangers."""
    faces = make_faces(n_people=12)
    enrolled = (faces.target < 10) & (np.arange(120) % 10 < 5)
    model = FaceRecognizer().fit(faces.images[enrolled], faces.target[enrolled])
    new = faces.images[[5, 15, 105, 25, 35, 115]]
    for ax, image, found in zip(panel.subplots(2, 3).flat, new, model.identify(new)):
        ax.imshow(image, cmap="gray")
        name = "stranger" if found.name is None else f"person {found.name}"
        ax.set(xticks=[], yticks=[], xlabel=name)


def draw_spectra(panel):
    grain = make_spectra()
    plots.spectra(grain.X, y=grain.y, axis=grain.axis, ax=panel.subplots()).set(xlabel="nm")


def draw_omics(panel):
    status = np.repeat(["control", "case"], 30)
    peaks = np.random.default_rng(0).lognormal(8, 0.3, (60, 200))
    peaks[status == "case", :8] *= 2
    model = OPLSDA(1, steps=[Log()]).fit(peaks, status)
    plots.scores(model, peaks, status, ax=panel.subplots(), held_out=True)


def draw(path):
    figure = Figure(figsize=(11, 3), layout="constrained")
    panels = {"Faces": draw_faces, "Spectra": draw_spectra, "Omics": draw_omics}
    for panel, (name, fill) in zip(figure.subfigures(1, 3, wspace=0.04), panels.items()):
        panel.suptitle(f"{name} (synthetic)", weight="bold")
        fill(panel)
    figure.savefig(path, dpi=90)


if __name__ == "__main__":
    draw(Path(__file__).with_name("figure.png"))
