"""The engines: ways to find the solutions of some masks. See `interface.Engine`."""

from queens_core._util.lazy import load
from queens_core.backtracking.engines.interface import Engine
from queens_core.problem import InputError

ENGINES = {
    "board": "queens_core.backtracking.engines.board:ENGINE",
    "flags": "queens_core.backtracking.engines.flags:ENGINE",
    "lanes": "queens_core.backtracking.engines.lanes:ENGINE",
}
PLAIN, FASTEST = "flags", "lanes"
PLAIN_PYTHON_UP_TO = 10  # up to this n, `flags` has finished before NumPy and Numba have loaded


def default_engine(n: int) -> str:
    """The quickest for this n."""
    return PLAIN if n <= PLAIN_PYTHON_UP_TO else FASTEST


def choose_engine(name: str | None, n: int) -> Engine:
    if name is None:
        name = default_engine(n)
    if name not in ENGINES:
        raise InputError(f"engine must be one of {', '.join(ENGINES)}, not {name!r}")
    return load(ENGINES[name])
