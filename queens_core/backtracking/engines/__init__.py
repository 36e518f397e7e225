"""The table of engines. An engine finds the solutions that some masks allow; see `interface.Engine`."""

from queens_core.backtracking.engines.interface import Engine
from queens_core.problem import InputError
from queens_core.util.lazy import load

ENGINES = {
    "board": "queens_core.backtracking.engines.board:ENGINE",
    "flags": "queens_core.backtracking.engines.flags:ENGINE",
    "lanes": "queens_core.backtracking.engines.lanes:ENGINE",
}
PLAIN, FASTEST = "flags", "lanes"
PLAIN_PYTHON_UP_TO = 10  # Up to this n, `flags` finishes in less time than NumPy and Numba take to load.


def default_engine(n: int) -> str:
    """Return the name of the engine that finishes soonest for this n, including the time to load it."""
    return PLAIN if n <= PLAIN_PYTHON_UP_TO else FASTEST


def choose_engine(name: str | None, n: int) -> Engine:
    if name is None:
        name = default_engine(n)
    if name not in ENGINES:
        raise InputError(f"engine must be one of {', '.join(ENGINES)}, not {name!r}")
    return load(ENGINES[name])
