"""The engines. Each is a module with `solve(n, allowed)`, which yields solutions in lexicographic order."""

from collections.abc import Callable, Iterator
from importlib import import_module

from queens_core.puzzle import InputError, Masks, Solution

ENGINES = ("board", "flags", "lanes")
PLAIN_PYTHON_UP_TO = 10  # up to this n, `flags` has finished before NumPy and Numba have loaded


def choose_engine(name: str | None, n: int) -> str:
    if name is None:
        return "flags" if n <= PLAIN_PYTHON_UP_TO else "lanes"
    if name not in ENGINES:
        raise InputError(f"engine must be one of {', '.join(ENGINES)}, not {name!r}")
    return name


def solver(engine: str) -> Callable[[int, Masks], Iterator[Solution]]:
    return import_module(f"{__name__}.{engine}").solve
