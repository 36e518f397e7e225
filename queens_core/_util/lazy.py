"""Imports that wait until they are needed, so that a small job ends before NumPy, Numba or Dask would have loaded."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from queens_core._util.work_time import setting_up


def load(case: str) -> Any:
    """One case of a seam's table, which lists it as "module:name"."""
    module, _, name = case.partition(":")
    with setting_up():
        return getattr(import_module(module), name)


class Library:
    """Stands in for a module, and imports it when one of its names is first used."""

    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        return getattr(import_module(self._module), name)


if TYPE_CHECKING:
    import numpy as np
else:
    np = Library("numpy")

__all__ = ["Library", "load", "np"]
