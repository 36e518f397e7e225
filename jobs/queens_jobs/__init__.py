"""Enumerate and count N-Queens solutions on Dask, and read the results back."""

from queens_core import InputError
from queens_jobs.api import count, enumerate_solutions, open_run, plan
from queens_jobs.errors import RunError

__all__ = ["InputError", "RunError", "count", "enumerate_solutions", "open_run", "plan"]
