"""Lazy imports, which let a small job finish in less time than NumPy, Numba or Dask would take to load."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from queens_core.util.work_time import setting_up


def load(case: str) -> Any:
    """Import and return the object that `case` names as "module:name". `work_clock` does not count the import."""
    module, _, name = case.partition(":")
    with setting_up():
        return getattr(import_module(module), name)


class Library:
    """A stand-in for a module. It imports the real module when an attribute is first used."""

    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        return getattr(import_module(self._module), name)


if TYPE_CHECKING:
    import numpy as np
else:
    np = Library("numpy")

__all__ = ["Library", "load", "np"]
