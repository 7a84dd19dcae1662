"""The face recogniser against OpenCV, scikit-learn and scikit-image, on ORL and Yale.

pip install ".[peers]"
PLS_CORE_DATA=folder python -m benchmarks.recognition [errors] [speed]
"""

import sys
import warnings

import numpy as np

from pls_core import cross_validate
from pls_core.faces import FaceRecognizer, describe, make_faces

from . import data
from .peers.race import best_seconds, peak_megabytes

SPLITS = 10


def split(people, t, seed):
    random = np.random.default_rng(seed)
    train = np.concatenate(
        [
            random.choice(np.flatnonzero(people == person), t, replace=False)
            for person in np.unique(people)
        ]
    )
    return train, np.setdiff1d(np.arange(len(people)), train)


def opencv(kind, images, people):
    import cv2

    model = getattr(cv2.face, f"{kind}FaceRecognizer_create")()
    model.train(list(images.astype(np.uint8)), people.astype(np.int32))
    return lambda new: [model.predict(image)[0] for image in new.astype(np.uint8)]


def methods():
    """Each takes training images and their people, and gives a function that names images."""
    from skimage.feature import hog
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    from sklearn.linear_model import LogisticRegression
    from sklearn.neighbors import NearestCentroid
    from sklearn.svm import SVC

    def pixels(images):
        return describe(images, "pixels") / 255

    def hogs(images):
        cell = [side // 7 for side in images.shape[1:]]
        return np.array(
            [hog(image, pixels_per_cell=cell, cells_per_block=(2, 2)) for image in images]
        )

    def on(features, make):
        def fit(images, people):
            model = make(len(set(people))).fit(features(images), people)
            return lambda new: model.predict(features(new))

        return fit

    return {
        "**pls_core**": lambda *train: FaceRecognizer().fit(*train).predict,
        "`describe`, linear SVM": on(describe, lambda _: SVC(kernel="linear", C=100)),
        "`describe`, nearest mean": on(describe, lambda _: NearestCentroid()),
        '`descriptor="pixels"`': lambda *train: FaceRecognizer("pixels").fit(*train).predict,
        "OpenCV Fisherfaces": lambda *train: opencv("Fisher", *train),
        "OpenCV LBPH": lambda *train: opencv("LBPH", *train),
        "linear SVM on pixels": on(pixels, lambda _: SVC(kernel="linear", C=100)),
        "logistic regression on pixels": on(pixels, lambda _: LogisticRegression(C=100)),
        "shrunk LDA on pixels": on(
            pixels, lambda _: LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.3)
        ),
        "HOG and linear SVM": on(hogs, lambda _: SVC(kernel="linear", C=100)),
    }


def errors():
    orl, yale = data.orl(), np.load(data.real("yale.npz"))
    sets = [(orl.images, orl.target), (yale["images"].astype(float), yale["target"])]
    print("| error, % | ORL, t=2 | ORL, t=5 | Yale, t=2 | Yale, t=5 |\n|---|--:|--:|--:|--:|")
    for name, fit in methods().items():
        rates = [
            np.mean(
                [
                    np.mean(fit(images[train], people[train])(images[test]) != people[test])
                    for train, test in (split(people, t, seed) for seed in range(SPLITS))
                ]
            )
            for images, people in sets
            for t in (2, 5)
        ]
        print(f"| {name} | {' | '.join(f'{100 * rate:.1f}' for rate in rates)} |", flush=True)
    wrong = cross_validate(FaceRecognizer(), orl.images, orl.target, cv="loo").error[0] * 400
    print(f"\nORL leave-one-out: {wrong:.0f} errors in 400.\n")


def speed():
    for name, faces in (("ORL", data.orl()), ("400 drawn people", make_faces(400, 10))):
        images, people, model = faces.images, faces.target, FaceRecognizer()
        lbph = opencv("LBPH", images, people)
        enrol = best_seconds(lambda: model.fit(images, people))
        ours = best_seconds(lambda: [model.identify([image]) for image in images[:20]]) / 20
        theirs = best_seconds(lambda: lbph(images[:20])) / 20
        print(
            f"{name}: enrolling {enrol:.2f} s, peak "
            f"{peak_megabytes(lambda: model.fit(images, people)):.0f} MB; identifying one image "
            f"{1e3 * ours:.2f} ms against LBPH's {1e3 * theirs:.1f} ms ({theirs / ours:.0f}x)."
        )
        if name == "ORL":
            fisher = best_seconds(lambda: opencv("Fisher", images, people))
            print(f"  Fisherfaces: {fisher:.2f} s.")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parts = {part.__name__: part for part in (errors, speed)}
    for name in sys.argv[1:] or parts:
        parts[name]()
