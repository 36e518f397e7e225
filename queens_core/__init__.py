"""The mathematics of N-Queens: boards, symmetry and search.

This package imports neither Dask nor Arrow, and it does not read or write the files of a run.
"""

from queens_core.board import Board, draw
from queens_core.problem import InputError
from queens_core.rules import is_solution
from queens_core.search import solutions
from queens_core.symmetry.one_board import canonical, orbit
from queens_core.tracing import trace

__version__ = "3.0.0"
__all__ = ["Board", "InputError", "canonical", "draw", "is_solution", "orbit", "solutions", "trace"]
