"""The libraries of the `tables` extra, imported when a file needs one."""

import importlib
from typing import Any


def library(name: str, purpose: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise ImportError(f'{purpose} needs {name}: pip install "pls_core[tables]"') from error
