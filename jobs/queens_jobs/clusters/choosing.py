"""Choose the cluster that a caller asks for, whether with a Dask client, with flags or with a TOML cluster file."""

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

from queens_core.problem import InputError
from queens_core.util.lazy import load
from queens_jobs.clusters import CLUSTERS
from queens_jobs.clusters.dask_scheduler import Scheduler
from queens_jobs.clusters.interface import Cluster, Connection
from queens_jobs.clusters.local import Local as Local
from queens_jobs.formats.text import read_small_file
from queens_jobs.model.options import Location


class Borrowed(Cluster, frozen=True, kw_only=True):
    """A cluster that is reached through the caller's own Dask client. The client is left open afterwards."""

    client: Client

    def connect(self) -> AbstractContextManager[Connection]:
        return nullcontext(Connection(self.client))


def choose_cluster(
    client: Client | None, file: Location | None, workers: int | None, scheduler: str | None, scheduler_file: str | None
) -> Cluster:
    """Return the cluster that the arguments name.

    `workers` and the scheduler override the cluster file, but a file of type "scheduler" still supplies its TLS
    settings.
    """
    if client is not None and file is not None:
        raise InputError("give client or cluster, not both")
    if "" in (file, scheduler, scheduler_file):  # as from a shell variable that is not set
        raise InputError("the name of the cluster file, the scheduler or its file is empty")
    if scheduler and scheduler_file:
        raise InputError("give --scheduler or --scheduler-file, not both")
    cluster = _borrowed(client) if client is not None else Scheduler() if file is None else read_cluster_file(file)
    if scheduler or scheduler_file:
        cluster = msgspec.structs.replace(
            cluster if isinstance(cluster, Scheduler) else Scheduler(),
            address=scheduler,
            scheduler_file=Path(os.path.expanduser(scheduler_file)) if scheduler_file else None,
        )
    return cluster if workers is None else cluster.with_workers(workers)


def _borrowed(client: Client) -> Cluster:
    if not isinstance(client, Client):
        raise InputError(f"client must be a Dask Client, not {client!r}")
    if client.asynchronous:
        raise InputError("the client is asynchronous, and this call blocks; give a client with asynchronous=False")
    if client.status in ("closing", "closed"):
        raise InputError("the client is closed")
    return Borrowed(client=client)


def read_cluster_file(file: Location) -> Cluster:
    """Return the cluster that a TOML file describes. Relative paths in the file start at the file's directory."""
    text, folder = read_small_file(file), Path(os.path.abspath(os.path.expanduser(file))).parent

    def as_path(_: type, value: Any) -> Path:
        if not isinstance(value, str):
            raise TypeError(f"Expected `str`, got `{type(value).__name__}`")  # msgspec adds the key
        return folder / os.path.expanduser(value)

    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:  # also raised for a huge number, or for very deeply nested brackets
        raise InputError(f"{file} is not valid TOML: {error}") from None
    try:
        kind = _kind(table)
        _require_single_lines(table)
        return msgspec.convert(table, kind, dec_hook=as_path)
    except (InputError, msgspec.ValidationError) as error:
        raise InputError(f"{file}: {str(error).replace('`$.', '`')}") from None


def _require_single_lines(table: dict[str, Any]) -> None:
    """Refuse control characters, since a second line would become a command in a job script. `prologue` is for that."""
    for key, value in table.items():
        forbidden = r"\x00" if key == "prologue" else r"[\x00-\x08\x0a-\x1f]"
        for text in value if isinstance(value, list) else [value]:
            if isinstance(text, str) and re.search(forbidden, text):
                raise InputError(f"{key} must be one line of text, not {text!r}")


def _kind(table: dict[str, Any]) -> type[Cluster]:
    """Return the cluster class that the key `type` names, after checking that all the keys are its fields."""
    name = table.get("type")
    if not isinstance(name, str) or name not in CLUSTERS:
        fault = f"unknown type {name!r}" if isinstance(name, str) else "the key type is missing, or is not text"
        raise InputError(f"{fault}; {_suggestion(name if isinstance(name, str) else '', CLUSTERS)}")
    kind: type[Cluster] = load(CLUSTERS[name])
    for key in table:
        if key not in kind.__struct_fields__:
            raise InputError(f"unknown key {key} for type {name}; {_suggestion(key, kind.__struct_fields__)}")
    return kind


def _suggestion(word: str, known: Collection[str]) -> str:
    close = get_close_matches(word.lower(), known, n=1)
    return f"did you mean {close[0]}?" if close else f"choose from {', '.join(known)}"
