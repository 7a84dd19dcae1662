"""Draws the README's figure from synthetic faces: python docs/draw_figure.py"""

from pathlib import Path

from matplotlib.figure import Figure

from pls_core import PCADA, PLSDA, cross_validate, plots
from pls_core.faces import make_faces


def draw(path):
    faces = make_faces().block_average(2)
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    left, right = figure.subfigures(1, 2, width_ratios=(1.15, 1))
    grid, curves = left.subplots(3, 5), right.subplots()
    rows = {"drawn faces": faces.images[::10]}
    for name, kind in (("PLS", PLSDA), ("PCA", PCADA)):
        model = kind(40, scale=False)
        directions = model.fit(faces.data, faces.target).x_rotations_.T
        rows[f"{name} directions"] = directions.reshape(-1, *faces.images.shape[1:])
        plots.error_curve(cross_validate(model, faces.data, faces.target), curves, name)
    for axes, (name, images) in zip(grid, rows.items()):
        axes[0].set_ylabel(name, size="small")
        for ax, image in zip(axes, images):
            ax.imshow(image, cmap="gray")
            ax.set(xticks=[], yticks=[])
    curves.set_title("30 synthetic people, raw pixels, 10 folds", size="medium")
    figure.savefig(path, dpi=100)


if __name__ == "__main__":
    draw(Path(__file__).with_name("figure.png"))
