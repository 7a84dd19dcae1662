"""scikit-learn's metadata routing: which of weights and groups its tools hand to a model."""

import copy
import inspect
from typing import Any, TypeVar

T = TypeVar("T")

# Weights must be asked for, as in scikit-learn. Groups are taken, as by its group splitters,
# because inner splits that ignored them would leak.
_DEFAULTS = {"sample_weight": None, "groups": True, "classes": None}


def get_metadata_routing(self: Any) -> Any:
    """What each method asks of scikit-learn's routers, as a `MetadataRequest`."""
    from sklearn.utils.metadata_routing import MetadataRequest

    if hasattr(self, "_metadata_request"):  # the name that sklearn.clone carries over
        return copy.deepcopy(self._metadata_request)
    requests = MetadataRequest(owner=type(self).__name__)
    for method in ("fit", "partial_fit", "score"):
        for name in _accepted(self, method):
            getattr(requests, method).add_request(param=name, alias=_DEFAULTS[name])
    return requests


def set_fit_request(self: T, **requests: bool | str | None) -> T:
    """Whether routers pass `sample_weight` and `groups` to `fit`: True, False or an alias."""
    _request(self, "fit", requests)
    return self


def set_partial_fit_request(self: T, **requests: bool | str | None) -> T:
    """As `set_fit_request`, for the `sample_weight` and `classes` of `partial_fit`."""
    _request(self, "partial_fit", requests)
    return self


def set_score_request(self: T, **requests: bool | str | None) -> T:
    """As `set_fit_request`, for the `sample_weight` of `score`."""
    _request(self, "score", requests)
    return self


def _accepted(model: Any, method: str) -> list[str]:
    taken = inspect.signature(getattr(model, method)).parameters if hasattr(model, method) else ()
    return [name for name in _DEFAULTS if name in taken]


def _request(self: Any, method: str, wanted: dict[str, bool | str | None]) -> None:
    import sklearn

    if not sklearn.get_config()["enable_metadata_routing"]:
        raise RuntimeError(
            f"set_{method}_request has no effect while metadata routing is off; call "
            "sklearn.set_config(enable_metadata_routing=True) first"
        )
    requests, accepted = get_metadata_routing(self), _accepted(self, method)
    for name, alias in wanted.items():
        if name not in accepted:
            raise TypeError(
                f"{type(self).__name__}.{method} takes no {name}; "
                f"request {' or '.join(accepted) or 'nothing for it'}"
            )
        getattr(requests, method).add_request(param=name, alias=alias)
    self._metadata_request = requests
