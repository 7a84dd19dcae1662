"""`partial_fit`: models that add each chunk to their moments and solve when first used."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from .base import Estimator, State
from .dataset import Dataset, Schema, as_labels
from .tables import quoted


class Streaming(Estimator[State]):
    _saved = ("_schema", "_result", "_stream")
    _stream: Any = None

    def _absorb(self, data: Dataset) -> Any:
        """The stream so far with this chunk added. Changes nothing."""
        raise NotImplementedError

    def _adopt(self, schema: Schema, state: State) -> None:
        super()._adopt(schema, state)
        self._stream = None

    @property
    def partial_fit(self) -> Callable[..., Any]:
        """``partial_fit(X, y, sample_weight=None)``: add rows to those seen so far.

        The model is that of one `fit` on all the chunks, in any order. It is solved when it is
        next used. Classifiers also take `classes`, and learn new classes as they arrive.
        """
        if self._schema is not None and self._stream is None:
            raise AttributeError(
                "partial_fit cannot add to a model made by fit, which keeps no moments; start "
                "from a new model and give every chunk to partial_fit"
            )
        return self._partial_fit

    def _partial_fit(
        self, X: Any, y: Any = None, sample_weight: Any = None, classes: Any = None
    ) -> "Streaming[State]":
        if getattr(X, "shape", ())[:1] == (0,):
            return self
        data = self._dataset(
            X if self._schema is None else self._aligned(X), y, sample_weight, whole=False
        )
        if self._schema is None:
            schema = data.schema
        else:
            schema, data = self._schema, _with_responses_of(self._schema, data)
        if data.schema.classes is not None:
            known = [schema.classes, data.schema.classes]
            known += [] if classes is None else [as_labels(classes, len(classes))]
            schema = replace(schema, classes=_union(known))
            codes = np.searchsorted(np.asarray(schema.classes), data.schema.classes)
            data = replace(data, codes=codes[data.codes] if len(codes) else data.codes)
        if not data.row_weights.any():
            return self
        stream = self._guarded(data.X, schema.names, self._absorb, replace(data, schema=schema))
        self._schema, self._stream, self._result = schema, stream, None
        return self


def _with_responses_of(schema: Schema, data: Dataset) -> Dataset:
    ours, theirs = schema.responses, data.schema.responses
    if ours is None or theirs is None or ours == theirs:
        return data
    if sorted(ours) != sorted(theirs):
        raise ValueError(
            f"y has the columns {quoted(theirs)} but earlier chunks had "
            f"{quoted(ours)}; pass the same responses"
        )
    return replace(data, Y=data.Y[:, [theirs.index(name) for name in ours]])


def _union(label_sets: list[Any]) -> Any:
    if len({isinstance(labels[0], str) for labels in label_sets if len(labels)}) > 1:
        raise ValueError("y mixes text and numbers across chunks; make the labels all one kind")
    return np.unique(np.concatenate(label_sets))
