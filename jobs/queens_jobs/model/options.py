"""Options for how to run and store a job, which never change its results; and the limits and formats of commands."""

import os
from dataclasses import dataclass

from queens_core.problem import InputError
from queens_jobs.model.shards import Shard

Location = str | os.PathLike[str]
MAX_WORKERS = 100_000
RECONNECT_SECONDS = 60  # how long a driver waits for a scheduler that it has lost
MAX_SAMPLE = 1_000_000
MAX_PUZZLES = 20_000_000
MAX_SOLVED_N = 10_000_000
MAX_CHECKED_N = 1_000_000
CLAIM_FORMATS = ("numbers", "grids", "fen", "csv", "json", "jsonl", "parquet", "npy", "svg")
EXPORT_FORMATS = ("csv", "json", "jsonl", "fen", "parquet")
TABLE_FORMATS = ("csv", "json", "jsonl", "parquet")


@dataclass(frozen=True)
class RunOptions:
    engine: str | None = None  # the backtracking engine, or None for the default
    out: Location | None = None
    shard: Shard | None = None
    overwrite: bool = False  # whether to delete an earlier run instead of resuming it
    force: bool = False  # whether to start even if the output seems too large for the disk
    any_method: bool = False  # True if the user chose no method, so that a resumed run keeps the method it began with


def require_file_for_format(to: object, form: str | None) -> None:
    if to is None and form is not None:
        raise InputError("format is that of a file, so it goes with to")
