"""The cluster that a caller asks for: with a client of their own, with flags, or in a TOML file."""

import os
import re
import tomllib
from collections.abc import Collection
from contextlib import AbstractContextManager, nullcontext
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import msgspec
from distributed import Client

from queens_core._util.lazy import load
from queens_core.problem import InputError
from queens_jobs.clusters import CLUSTERS
from queens_jobs.clusters.dask_scheduler import Scheduler
from queens_jobs.clusters.interface import Cluster, Connection
from queens_jobs.clusters.local import Local
from queens_jobs.formats.text import read_small_file
from queens_jobs.model.options import ClusterFlags, Location


class Borrowed(Cluster, frozen=True, kw_only=True):
    client: Client  # the caller's own, to be left open

    def connect(self) -> AbstractContextManager[Connection]:
        return nullcontext(Connection(self.client))


def choose_cluster(client: Client | ClusterFlags | None, workers: int | None) -> Cluster:
    if client is None or isinstance(client, ClusterFlags):
        cluster = _from_flags(client or ClusterFlags())
    elif isinstance(client, Client):
        cluster = Borrowed(client=client)
    else:
        raise InputError(f"client must be a Dask Client, not {client!r}")
    return cluster if workers is None else cluster.with_workers(workers)


def _from_flags(flags: ClusterFlags) -> Cluster:
    """Flags override the file."""
    cluster = read_cluster_file(flags.file) if flags.file else Local()
    if not (flags.scheduler or flags.scheduler_file):
        return cluster
    if flags.scheduler and flags.scheduler_file:
        raise InputError("give --scheduler or --scheduler-file, not both")
    return msgspec.structs.replace(
        cluster if isinstance(cluster, Scheduler) else Scheduler(),
        address=flags.scheduler,
        scheduler_file=Path(os.path.expanduser(flags.scheduler_file)) if flags.scheduler_file else None,
    )


def read_cluster_file(file: Location) -> Cluster:
    text, folder = read_small_file(file), Path(os.path.abspath(os.path.expanduser(file))).parent

    def as_path(_: type, value: Any) -> Path:
        if not isinstance(value, str):
            raise TypeError(f"Expected `str`, got `{type(value).__name__}`")  # msgspec adds the key
        return folder / os.path.expanduser(value)

    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:  # as for thousands of digits, or of brackets
        raise InputError(f"{file} is not valid TOML: {error}") from None
    try:
        kind = _kind(table)
        _require_single_lines(table)
        return msgspec.convert(table, kind, dec_hook=as_path)
    except (InputError, msgspec.ValidationError) as error:
        raise InputError(f"{file}: {str(error).replace('`$.', '`')}") from None


def _require_single_lines(table: dict[str, Any]) -> None:
    """A second line would be a command in a job script. Only the prologue is meant for those."""
    for key, value in table.items():
        for text in value if isinstance(value, list) else [value]:
            if isinstance(text, str) and re.search(r"\x00" if key == "prologue" else r"[\x00-\x08\x0a-\x1f]", text):
                raise InputError(f"{key} must be one line of text, not {text!r}")


def _kind(table: dict[str, Any]) -> type[Cluster]:
    """A misspelt type or key gets a suggestion."""
    name = table.get("type")
    if not isinstance(name, str) or name not in CLUSTERS:
        problem = f"unknown type {name!r}" if isinstance(name, str) else "the key type is missing, or is not text"
        raise InputError(f"{problem}; {_suggestion(name if isinstance(name, str) else '', CLUSTERS)}")
    kind: type[Cluster] = load(CLUSTERS[name])
    for key in table:
        if key not in kind.__struct_fields__:
            raise InputError(f"unknown key {key} for type {name}; {_suggestion(key, kind.__struct_fields__)}")
    return kind


def _suggestion(word: str, known: Collection[str]) -> str:
    close = get_close_matches(word.lower(), known, n=1)
    return f"did you mean {close[0]}?" if close else f"choose from {', '.join(known)}"
