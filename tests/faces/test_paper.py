import numpy as np
import pytest

from pls_core import LDA, PCADA, PLSDA, QDA
from pls_core.faces import Faces, make_faces, paper
from tests.reference.refits import refit


def test_both_protocols_equal_plain_loops():
    faces = make_faces(5, 4).block_average(8)
    X, y, rows = faces.data, faces.target, np.arange(20)
    result = paper.reproduce(faces, [2, 6])
    for name, classifier in (("LDA", LDA(0, priors="equal")), ("QDA", QDA(0, 0, priors="equal"))):
        for method, model in (
            ("PCA", PCADA(6, classifier)),
            ("PLS", PLSDA(6, classifier, coding="baek")),
        ):
            refitted, once = (
                result.predictions[protocol][f"{name}, {method}"][1] for protocol in paper.PROTOCOLS
            )
            assert (refitted == refit(model, X, y, rows)).all()
            assert (once == refit(classifier, model.fit(X, y).x_scores_, y, rows)).all()


@pytest.mark.parametrize(
    "size, block, people, counts",
    [((112, 92), 4, 40, range(20, 51, 5)), ((512, 512), 32, 30, range(20, 101, 10))],
)
def test_defaults_are_the_papers_settings(size, block, people, counts):
    assert paper.default_block(*size) == block
    faces = Faces(
        np.zeros((10 * people, size[0] // block, size[1] // block)),
        np.arange(10 * people) // 10,
        np.arange(people),
        np.arange(10 * people),
    )
    assert paper.default_components(faces) == list(counts)
