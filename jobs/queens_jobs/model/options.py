"""Options for how and where to run a job, which never change its output; and the limits and formats of commands."""

import os
from dataclasses import dataclass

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
class ClusterFlags:
    """The values of the flags --scheduler, --scheduler-file and --cluster, which say where a job runs."""

    scheduler: str | None = None
    scheduler_file: str | None = None
    file: Location | None = None  # the TOML file that --cluster names


@dataclass(frozen=True)
class RunOptions:
    engine: str | None = None  # the backtracking engine, or None for the default
    overwrite: bool = False  # whether to delete an earlier run instead of resuming it
    force: bool = False  # whether to start even if the output seems too large for the disk
    progress: bool = False  # whether to show progress on stderr
    any_method: bool = False  # True if the user chose no method, so that a resumed run keeps the method it began with
    could_be_stored: bool = True  # whether the command has an --out flag, which a message about a long job can suggest
