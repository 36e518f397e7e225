"""Name the files of a run directory, read and write its plan file, and mark or clear an unfinished run."""

import re
import time
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

import msgspec

from queens_core.problem import InputError, Prefix, Square, make_problem
from queens_jobs.model.errors import cause
from queens_jobs.model.job import FORMAT, PLAN_FILE, Job, Ordering, Plan
from queens_jobs.model.shards import checked_shard
from queens_jobs.storage.lease import LEASE
from queens_jobs.storage.stores import TEMPORARY, Store, draft_task, write
from queens_jobs.storage.typed_json import Natural, Positive, decode, encode

PLAN, MANIFEST, JOURNAL, DATA = PLAN_FILE, "_manifest.json", "_journal", "data"
STRAYS = "_strays"
# This file lies in data/ while a run is unfinished. It is not Parquet, so another program fails on it instead of
# silently reading only some of the rows. Its name sorts before the names of the parts.
UNFINISHED = "part--UNFINISHED-RUN--resume-it-first.parquet"
_UNFINISHED_TEXT = """\
This run of queens is not finished, so this directory holds only some of its rows.
This file is here to stop programs from reading those rows as if they were all of them.

To finish the run, give the command that began it again. The file is then removed.
To read the finished parts anyway, list the files that match part-[0-9]*.parquet, or give a queens command --partial.
"""
JOURNAL_FILE = re.compile(r"[0-9]{20}-[0-9a-f]{8}\.jsonl")
_PART_FILE = re.compile(r"part-([0-9]{7})\.parquet")
_BOOKKEEPING = re.compile(f"({LEASE}|{TEMPORARY})[0-9a-f]{{32}}")  # leases and temporary files
# Names that file systems, desktops and notebooks create in a directory by themselves.
_LITTER = re.compile(
    r"lost\+found|Thumbs\.db|desktop\.ini|System Volume Information|\$RECYCLE\.BIN|@eaDir|\._.*|\.nfs[0-9a-f]+"
    r"|\.(DS_Store|Spotlight-V100|fseventsd|Trash(es|-[0-9]+)|snapshots?|zfs|directory|ipynb_checkpoints|(git)?keep)"
)


def entries(store: Store, folder: str = "") -> dict[str, int]:
    """Return the size in bytes of each entry of `folder`, except for litter such as `.DS_Store`."""
    return {name: size for name, size in store.sizes(folder).items() if not _LITTER.fullmatch(name)}


def part_name(task: int) -> str:
    return f"part-{task:07d}.parquet"


def part_path(task: int) -> str:
    return f"{DATA}/{part_name(task)}"


def part_task(name: str) -> int | None:
    match = _PART_FILE.fullmatch(name)
    return int(match[1]) if match else None


def require_plain_path(store: Store) -> None:
    if named := re.search("[^/]*=[^/]*", str(store)):
        raise InputError(
            f"Parquet readers would take the directory {named[0]} for the value of a column; choose a path without ="
        )


def write_plan(store: Store, plan: Plan) -> None:
    document = {
        "format": plan.format,
        "job": plan.job.fields(),
        "side": plan.ordering.side,
        "numbering": plan.ordering.numbering,
        "starts": plan.starts,
        "costs": plan.costs,
        "shard": plan.shard,
        "shard_tasks": plan.shard_tasks,
    }
    write(store, PLAN, encode(document))


def find_plan(store: Store) -> Plan | None:
    """Return the run's plan, or None if the directory is free for a new run.

    It is free if it is missing, or holds only leases, drafts and litter.
    """
    try:
        names = [name for name in entries(store) if not _BOOKKEEPING.fullmatch(name)]
        text = store.read(PLAN) if PLAN in names else None
    except OSError as error:
        raise InputError(f"cannot use {store} as a run directory: {cause(error)}") from None
    if text is None:
        if names:
            raise InputError(f"{store} holds something other than a run ({min(names)}); a run needs its own directory")
        return None
    try:
        version = decode(text, _Versioned).format
        if version <= FORMAT:
            return _parse_plan(decode(text, _PlanFields))
    except ValueError as error:
        raise InputError(f"{store}/{PLAN} is damaged, or is not a plan: {error}") from None
    raise InputError(f"{store} has format version {version}, and this release reads up to {FORMAT}; upgrade queens")


def read_plan(store: Store) -> Plan:
    plan = find_plan(store)
    if plan is None:
        raise InputError(f"there is no run in {store}")
    return plan


class _Versioned(msgspec.Struct):
    """The format version of a plan file. It is decoded first, because a newer format may have different keys."""

    format: Positive


class _JobFields(msgspec.Struct):
    command: str
    n: int
    queens: list[Square]
    blocks: list[Square]
    all: bool
    method: str
    depth: int | None
    tasks: int | None


class _PlanFields(_Versioned):
    job: _JobFields
    side: Literal[0, 1, 2, 3]
    starts: msgspec.Raw
    costs: msgspec.Raw
    # Format 1 has none of the keys below.
    numbering: dict[str, Positive] = {}
    shard: tuple[int, int] | None = None
    shard_tasks: frozenset[Natural] = frozenset()


def _parse_plan(fields: _PlanFields) -> Plan:
    asked = fields.job
    problem = make_problem(asked.n, asked.queens, asked.blocks)
    job = Job(asked.command, problem, not asked.all, asked.method, asked.depth, asked.tasks)
    ordering = Ordering(fields.side, _numbering_of_format_1(job) if fields.format == 1 else fields.numbering)
    starts, costs = _starts_and_costs(bytes(fields.starts), bytes(fields.costs))
    if not starts or len(starts) != len(costs):
        raise ValueError(f"it has {len(starts)} starts and {len(costs)} costs")
    if max(fields.shard_tasks, default=0) >= len(starts):
        raise ValueError(f"its shard has task {max(fields.shard_tasks)}, and it has only {len(starts)} tasks")
    own = tuple(sorted(fields.shard_tasks))
    return Plan(job, ordering, starts, costs, fields.format, checked_shard(fields.shard), own)


@lru_cache(1)
def _starts_and_costs(starts: bytes, costs: bytes) -> tuple[tuple[Prefix, ...], tuple[int, ...]]:
    """Decode two lists of a plan. They are cached, being nearly all of it and the same in every shard of a job."""
    return decode(starts, tuple[Prefix, ...]), decode(costs, tuple[Positive, ...])


def _numbering_of_format_1(job: Job) -> dict[str, int]:
    """Return the `Ordering.numbering` that plans of format 1 were cut with but do not store. It must never change."""
    if job.method != "colour-split":
        return {}
    if job.problem.n > 24:
        return {"band_height": 1}
    return {"band_height": 32 if job.problem.n % 2 else 8}


def mark_unfinished(store: Store) -> None:
    """Write the `UNFINISHED` file. Call this before adding or deleting any part."""
    write(store, f"{DATA}/{UNFINISHED}", _UNFINISHED_TEXT)


def is_marked_unfinished(store: Store) -> bool:
    return store.has(f"{DATA}/{UNFINISHED}")


def unmark_unfinished(store: Store) -> None:
    """Delete the `UNFINISHED` file. Call this last, after writing the manifest."""
    store.delete(f"{DATA}/{UNFINISHED}")


def set_aside(store: Store, name: str) -> None:
    """Move the file `name`, if it exists, into `_strays/`, under a name that begins with the time."""
    if store.has(name):
        store.move(name, f"{STRAYS}/{time.time_ns()}-{name.rpartition('/')[2]}")


def clear_drafts(store: Store, done: Sequence[int] | None = None) -> None:
    """Delete the drafts that interrupted writes left: all of them, or only those of the tasks flagged in `done`."""
    for name in store.sizes():
        if name.startswith(TEMPORARY) and _BOOKKEEPING.fullmatch(name):
            task = draft_task(name)
            if done is None or (task < len(done) and done[task]):
                store.delete(name)


def clear_results(store: Store) -> None:
    """Delete the manifest, journal and parts, in that order, so that after a crash no file describes lost work."""
    store.delete(MANIFEST)
    for folder, pattern in ((JOURNAL, JOURNAL_FILE), (DATA, _PART_FILE)):
        for name in filter(pattern.fullmatch, store.sizes(folder)):
            store.delete(f"{folder}/{name}")
