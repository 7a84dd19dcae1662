"""Drawn faces, for trying the library where no photographs are at hand."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .folder import Faces
from .limits import check_total_size

Layer = NDArray[np.floating[Any]]

# Ranges drawn once a person. The picture runs from -1 to 1, and grey from 0 to 1.
IDENTITY = {
    "skin": (0.5, 0.8),
    "hair": (0.08, 0.42),
    "head_width": (0.56, 0.68),
    "head_height": (0.76, 0.88),
    "jaw": (0.0, 0.3),
    "hairline": (-0.64, -0.44),
    "parting": (-0.25, 0.25),
    "hair_length": (-0.2, 0.7),
    "beard": (-2.0, 0.6),
    "eye_gap": (0.22, 0.3),
    "eye_level": (-0.18, -0.06),
    "eye_width": (0.1, 0.14),
    "brow_gap": (0.11, 0.18),
    "brow_weight": (0.018, 0.042),
    "brow_slope": (-0.2, 0.25),
    "nose_level": (0.16, 0.28),
    "nose_width": (0.07, 0.13),
    "mouth_level": (0.42, 0.52),
    "mouth_width": (0.16, 0.25),
    "lips": (0.03, 0.055),
}
# Ranges drawn once an image: expression, then position, then lighting.
OCCASION = {
    "smile": (-0.5, 1.5),
    "gape": (-0.04, 0.05),
    "eyelids": (0.5, 1.2),
    "brow_lift": (-0.02, 0.04),
    "shift_x": (-0.09, 0.09),
    "shift_y": (-0.09, 0.09),
    "tilt": (-0.08, 0.08),
    "turn": (-0.08, 0.08),
    "zoom": (0.94, 1.06),
    "exposure": (0.85, 1.15),
    "light_x": (-0.35, 0.35),
    "light_y": (-0.15, 0.15),
    "wall": (0.3, 0.5),
}
NOISE = 0.015


def make_faces(
    n_people: int = 30, n_images: int = 10, size: tuple[int, int] = (64, 64), seed: int = 0
) -> Faces:
    """Draw ``n_images`` faces of each of ``n_people``, at ``size`` = (height, width).

    People differ in their features, and their images in expression, position and lighting. The
    default layout is that of the Manchester set. The result is marked ``synthetic``: error
    rates on it say nothing about photographs.
    """
    height, width = size
    counts = {"n_people": n_people, "n_images": n_images, "height": height, "width": width}
    for name, count in counts.items():
        if not isinstance(count, (int, np.integer)) or count < 1:
            raise ValueError(f"{name} is {count!r}; pass a whole number of at least 1")
    check_total_size(n_people * n_images, size, "ask for fewer or smaller ones")

    rng = np.random.default_rng(seed)
    images = np.empty((n_people, n_images, height, width))
    for portraits in images:
        traits = _sample(IDENTITY, 1, rng) | _sample(OCCASION, n_images, rng)
        grey = _draw(traits, height, width) + rng.normal(0, NOISE, portraits.shape)
        portraits[:] = np.rint(255 * grey.clip(0, 1))
    names = [f"synthetic{person + 1}" for person in range(n_people)]
    target = np.repeat(np.arange(n_people), n_images)
    labels = np.array([f"{name}/{i + 1}" for name in names for i in range(n_images)])
    return Faces(images.reshape(-1, height, width), target, np.array(names), labels, synthetic=True)


def _sample(
    ranges: Mapping[str, tuple[float, float]], count: int, rng: np.random.Generator
) -> dict[str, Layer]:
    return {
        name: rng.uniform(*bounds, (count, 1, 1)).astype(np.float32)
        for name, bounds in ranges.items()
    }


def _draw(t: Mapping[str, Layer], height: int, width: int) -> Layer:
    """Paint back to front, with x across and y down the face. Returns (n, height, width)."""
    across = np.linspace(-1, 1, width, dtype=np.float32)
    down = np.linspace(-1, 1, height, dtype=np.float32)[:, None]
    x = (across + t["tilt"] * down - t["shift_x"]) * t["zoom"]
    y = (down - t["tilt"] * across - t["shift_y"]) * t["zoom"]
    pixel = 2 / min(height, width)
    canvas = t["wall"] + np.zeros_like(x)

    def inside(depth: Layer) -> Layer:
        return (0.5 + depth / pixel).clip(0, 1)

    def oval(dx: Layer, dy: Layer, rx: Layer | float, ry: Layer | float) -> Layer:
        radius = np.sqrt((dx / rx) ** 2 + (dy / ry) ** 2)
        return inside((1 - radius) * np.minimum(rx, ry, dtype="f"))

    def paint(cover: Layer, grey: Layer | float) -> None:
        canvas[...] += cover * (grey - canvas)

    skin, hair = t["skin"], t["hair"]
    mane = oval(x, y + 0.04, t["head_width"] + 0.1, 0.92) * inside(t["hair_length"] - y)
    paint(mane, hair)
    paint(oval(x, y - 1, 0.32, 0.7), 0.7 * skin)
    head = oval(x * (1 + t["jaw"] * y.clip(0) ** 2), y, t["head_width"], t["head_height"])
    paint(head, skin * (1 - 0.6 * x**2))
    paint(mane * inside(t["hairline"] + 0.7 * (x - t["parting"]) ** 2 - y), hair)
    paint(head * inside(y - t["nose_level"] - 0.08 + 1.5 * x**4) * t["beard"].clip(0), hair)

    # Turning the head moves the features within its outline.
    x = x - t["turn"]
    eye_x, eye_y = np.abs(x) - t["eye_gap"], y - t["eye_level"]
    brow_y = eye_y + t["brow_gap"] + t["brow_lift"] + t["brow_slope"] * eye_x - 1.5 * eye_x**2
    paint(oval(eye_x, brow_y, 0.15, t["brow_weight"]), 0.7 * hair)
    paint(oval(eye_x, eye_y + 0.015, 1.15 * t["eye_width"], 0.07), 0.65 * skin)
    eye = oval(eye_x, eye_y, t["eye_width"], 0.05 * t["eyelids"])
    paint(eye, 0.88)
    paint(eye * oval(eye_x, eye_y, 0.055, 0.055), 0.1)

    nose_y = y - t["nose_level"]
    paint(oval(x, nose_y, t["nose_width"], 0.045), 0.62 * skin)
    paint(oval(x, nose_y + 0.14, 0.5 * t["nose_width"], 0.17), 1.1 * skin)

    mouth_y = y - t["mouth_level"] + t["smile"] * x**2
    gape = t["gape"].clip(0) + 0.008
    paint(oval(x, mouth_y, t["mouth_width"], t["lips"] + gape), 0.65 * skin)
    paint(oval(x, mouth_y, 0.85 * t["mouth_width"], gape), 0.12)
    return np.asarray(canvas * t["exposure"] * (1 + t["light_x"] * across + t["light_y"] * down))
