"""Enumerate, count and sample N-Queens solutions on Dask, and read the results back."""

from queens_core import InputError
from queens_jobs.api.check import check
from queens_jobs.api.one_solution import solve
from queens_jobs.api.opening import open_run
from queens_jobs.api.planning import plan
from queens_jobs.api.positions import nth, rank
from queens_jobs.api.puzzle_sets import puzzles, score
from queens_jobs.api.querying import dataframe, sql
from queens_jobs.api.sampling import estimate, sample
from queens_jobs.api.solving import count, enumerate_solutions, merge, stats
from queens_jobs.api.status import status
from queens_jobs.api.verify import verify
from queens_jobs.model.errors import RunError

__all__ = [
    "InputError",
    "RunError",
    "check",
    "count",
    "dataframe",
    "enumerate_solutions",
    "estimate",
    "merge",
    "nth",
    "open_run",
    "plan",
    "puzzles",
    "rank",
    "sample",
    "score",
    "solve",
    "sql",
    "stats",
    "status",
    "verify",
]
