"""How and where to run a job. None of this changes its output."""

import os
from dataclasses import dataclass

Location = str | os.PathLike[str]
MAX_WORKERS = 100_000
MAX_SAMPLE = 1_000_000
MAX_PUZZLES = 20_000_000
MAX_SOLVED_N = 10_000_000
MAX_CHECKED_N = 1_000_000
CLAIM_FORMATS = ("numbers", "grids", "fen", "csv", "json", "jsonl", "parquet", "npy", "svg")
EXPORT_FORMATS = ("csv", "json", "jsonl", "fen", "parquet")
TABLE_FORMATS = ("csv", "json", "jsonl", "parquet")


@dataclass(frozen=True)
class ClusterFlags:
    """What the command says about a cluster, beside the number of workers."""

    scheduler: str | None = None
    scheduler_file: str | None = None
    file: Location | None = None


@dataclass(frozen=True)
class RunOptions:
    engine: str | None = None
    overwrite: bool = False
    force: bool = False
    progress: bool = False
    any_method: bool = False  # none was asked for, so a run that has begun keeps its own
    could_be_stored: bool = True  # whether the caller has an --out to be advised of
