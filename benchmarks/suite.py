"""The asv suite. Each class times a table of named jobs and records their peak memory."""

import io
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import numpy as np

import pls_core as pc
from pls_core import faces
from pls_core.cli.main import main

from . import data

SHAPES = {"tiny": (30, 20), "wide": (100, 10000), "tall": (50000, 100)}


class _Jobs:
    param_names = ["job"]

    def time_job(self, job, *size):
        self.jobs[job](self)

    def peakmem_job(self, job, *size):
        self.jobs[job](self)


def _streamed(model, X, y):
    for rows in np.array_split(np.arange(len(X)), 10):
        model.partial_fit(X[rows], y[rows])
    return model


class Models(_Jobs):
    """A fit, then its use on the same rows."""

    jobs = {
        "PLS": lambda s: pc.PLS(10).fit(s.X, s.Y).predict(s.X),
        "SIMPLS": lambda s: pc.PLS(10, "simpls").fit(s.X, s.Y).predict(s.X),
        "PCA": lambda s: pc.PCA(10).fit_transform(s.X),
        "PCR": lambda s: pc.PCR(10).fit(s.X, s.Y).predict(s.X),
        "LDA": lambda s: pc.LDA().fit(s.X, s.labels).predict_proba(s.X),
        "QDA": lambda s: pc.QDA().fit(s.X, s.labels).predict_proba(s.X),
        "PLSDA": lambda s: pc.PLSDA(5).fit(s.X, s.labels).predict_proba(s.X),
        "PCADA": lambda s: pc.PCADA(5).fit(s.X, s.labels).predict_proba(s.X),
        "auto": lambda s: pc.PLS().fit(s.X, s.Y),
        "cross_validate": lambda s: pc.cross_validate(pc.PLS(10), s.X, s.Y).error,
    }
    params = [list(jobs), list(SHAPES)]
    param_names = ["job", "size"]

    def setup(self, job, size):
        self.X, self.Y = data.regression(*SHAPES[size], 3)
        self.labels = self.Y.argmax(axis=1)


def _threaded(s):
    with ThreadPoolExecutor(2) as executor:
        return pc.cross_validate(pc.PLS(10), s.X, s.y, executor=executor)


def _figures(s):
    result = pc.cross_validate(pc.PLSDA(10), s.X, s.y > 0, cv=5, repeats=5)
    return result.auc, result.confusion(), result.best("randomisation"), pc.compare(result, result)


def _plot(s):
    from matplotlib.figure import Figure

    pc.plots.vip(s.model, ax=Figure().subplots()).figure.savefig(io.BytesIO())


class Analysis(_Jobs):
    """On a table the size of a set of spectra."""

    jobs = {
        "nested": lambda s: pc.cross_validate(pc.PLS(), s.X, s.y, cv=10),
        "permutation_test": lambda s: pc.permutation_test(s.model, s.X, s.y, cv=10),
        "repeats, AUC, rules, compare": _figures,
        "executor": _threaded,
        "keep": lambda s: pc.cross_validate(pc.PLS(5, keep=80), s.X, s.y),
        "importance": lambda s: (s.model.vip_, s.model.selectivity_ratio_, s.model.summary()),
        "jackknife": lambda s: pc.jackknife(s.model, s.X, s.y),
        "bootstrap": lambda s: pc.bootstrap(s.model, s.X, s.y),
        "diagnose": lambda s: pc.diagnose(s.model, s.X, s.y).prediction_interval(s.X),
        "steps": lambda s: pc.cross_validate(
            pc.PLS(5, steps=[pc.SavitzkyGolay(), pc.MSC(), pc.SNV()]), s.X, s.y
        ),
        "missing": lambda s: pc.cross_validate(pc.PLS(5, missing="skip"), s.gapped, s.y),
        "predict one row": lambda s: s.model.predict(s.X[:1]),
        "plot": _plot,
    }
    params = [list(jobs)]

    def setup(self, job):
        self.X, self.y = data.regression(60, 401, 1)
        self.gapped = np.where(np.random.default_rng(0).random((60, 401)) < 0.05, np.nan, self.X)
        self.model = pc.PLS(10).fit(self.X, self.y)


def _tested(s):
    result = pc.evaluate(s.classifier, s.X[40:], s.labels[40:])
    return result.auc_interval(), result.roc()


class Methods(_Jobs):
    """The models that tune themselves, and the steps and checks around them."""

    jobs = {
        "AutoPLS": lambda s: pc.AutoPLS().fit(s.X, s.y).predict(s.X),
        "AutoPLSDA": lambda s: pc.AutoPLSDA().fit(s.X, s.labels).predict_proba(s.X),
        "KernelPLS": lambda s: pc.KernelPLS().fit(s.X, s.y).predict(s.X),
        "Search": lambda s: pc.Search(pc.PLS(), {"steps": [[], [pc.SNV()]]}).fit(s.X, s.y),
        "OPLSDA": lambda s: pc.OPLSDA().fit(s.X, s.labels).s_plot_,
        "SparsePLSDA": lambda s: pc.SparsePLSDA().fit(s.X, s.labels).support_,
        "blocks": lambda s: pc.PLS(5, blocks={"a": range(20), "b": range(20, 200)}).fit(s.X, s.y),
        "stability": lambda s: pc.stability(pc.SparsePLS(2, 10).fit(s.X, s.y), s.X, s.y),
        "SIMCA": lambda s: pc.SIMCA().fit(s.X, s.labels).accepts(s.X),
        "robust PCA": lambda s: pc.PCA(5, robust=True).fit(s.X),
        "evaluate, AUC interval, ROC": _tested,
        "kennard_stone": lambda s: pc.kennard_stone(s.X, 40),
        "spectral steps": lambda s: pc.preprocess(
            [pc.Baseline(), pc.EMSC(), pc.EPO(s.X[:10], s.X[10:20])], s.X
        ),
        "omics steps": lambda s: pc.preprocess(
            [pc.Filter(), pc.Impute(), pc.Normalise("pqn"), pc.Log()], s.intensities
        ),
    }
    params = [list(jobs)]

    def setup(self, job):
        self.X, self.y = data.regression(60, 200, 1)
        self.labels = self.y > np.median(self.y)
        self.intensities = np.where(self.X > np.quantile(self.X, 0.05), np.exp(self.X / 4), np.nan)
        self.classifier = pc.PLSDA(3).fit(self.X[:40], self.labels[:40])


class _WithFolder(_Jobs):
    def setup(self, job):
        self._folder = tempfile.TemporaryDirectory()
        self.folder = Path(self._folder.name)

    def teardown(self, job):
        self._folder.cleanup()


def _dask_fit(s):
    import dask.array

    return pc.PLS(10).fit(dask.array.from_array(s.X, chunks=(10000, -1)), s.y)


class Large(_WithFolder):
    jobs = {
        "stream PLS auto": lambda s: _streamed(pc.PLS(), s.X, s.y).coef_,
        "stream PCA": lambda s: _streamed(pc.PCA(), s.X, s.y).components_,
        "stream QDA": lambda s: _streamed(pc.QDA(), s.X, s.y > 0).means_,
        "memory map": lambda s: pc.cross_validate(
            pc.PLS(10), np.load(s.folder / "X.npy", mmap_mode="r"), s.y
        ),
        "dask": _dask_fit,
        "save and load": lambda s: (pc.save(s.model, s.folder / "m"), pc.load(s.folder / "m")),
    }
    params = [list(jobs)]

    def setup(self, job):
        super().setup(job)
        self.X, self.y = data.regression(*SHAPES["tall"], 1)
        self.model = pc.PLS(10).fit(self.X, self.y)
        np.save(self.folder / "X.npy", self.X)


def command(*arguments):
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as notes:
        if main(list(map(str, arguments))):
            raise RuntimeError(f"pls-core {arguments[0]} failed: {notes.getvalue()}")


def write_table(path, X, y):
    header = ",".join(["amount", *(f"{1000 + column} nm" for column in range(X.shape[1]))])
    np.savetxt(path, np.column_stack([y, X]), "%.6f", ",", header=header, comments="")


class Tables(_WithFolder):
    jobs = {
        "read_table": lambda s: pc.read_table(s.table, "amount"),
        "fit and predict": lambda s: (
            command("fit", s.table, "--target", "amount", "-o", s.folder / "model"),
            command("predict", s.folder / "model", s.table),
        ),
    }
    params = [list(jobs)]

    def setup(self, job):
        super().setup(job)
        self.table = self.folder / "table.csv"
        write_table(self.table, *data.regression(40, 50, 1))


class Faces(_WithFolder):
    jobs = {
        "make_faces": lambda s: faces.make_faces(),
        "load_faces": lambda s: faces.load_faces(s.folder),
        "enrol and identify": lambda s: (
            faces.FaceRecognizer().fit(s.drawn.images, s.drawn.target).identify(s.drawn.images)
        ),
        "evaluate with a report": lambda s: command(
            "evaluate", s.folder, "--cv", 5, "--report", s.folder / "report.html"
        ),
        "reproduce": lambda s: command("reproduce", s.folder),
    }
    params = [list(jobs)]

    def setup(self, job):
        super().setup(job)
        self.drawn = faces.make_faces(12, 6)
        for row, (image, person) in enumerate(zip(self.drawn.images, self.drawn.target)):
            (self.folder / str(person)).mkdir(exist_ok=True)
            (self.folder / str(person) / f"{row}.pgm").write_bytes(
                b"P5 64 64 255\n" + image.astype(np.uint8).tobytes()
            )


def timeraw_import():
    return "from pls_core import PLS"
