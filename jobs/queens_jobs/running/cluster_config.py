"""Where to run, from flags and from a TOML file. Each dataclass's fields are the keys of one type of file."""

import os
import re
from dataclasses import MISSING, Field, dataclass, fields, replace
from pathlib import Path
from typing import Any, get_args, get_origin

from queens_core.puzzle import InputError, whole_number
from queens_jobs.formats.text import read_small_file

BATCH_SYSTEMS = ("slurm", "pbs", "sge", "lsf")
MAX_WORKERS = 100_000


@dataclass(frozen=True)
class Local:
    workers: int | None = None  # threads; by default, the cores that this process may use
    dashboard: str = "127.0.0.1:0"


@dataclass(frozen=True)
class Existing:
    address: str | None = None
    scheduler_file: Path | None = None
    tls_ca_file: Path | None = None
    tls_cert: Path | None = None
    tls_key: Path | None = None


@dataclass(frozen=True)
class Batch:
    type: str
    cores: int
    memory: str
    walltime: str
    workers: int = 1  # jobs, each with one worker process
    queue: str | None = None
    account: str | None = None
    lifetime: int | None = None  # seconds until a worker retires; by default a little short of the walltime
    host: str = "127.0.0.1"  # where the scheduler listens; "auto" is this machine's name
    interface: str | None = None  # instead of `host`, for the workers too
    dashboard: str = "127.0.0.1:0"
    tls: bool = True
    key_directory: Path = Path("~/.cache/queens")
    log_directory: Path | None = None
    python: Path | None = None
    prologue: tuple[str, ...] = ()
    directives: tuple[str, ...] = ()

    @property
    def memory_bytes(self) -> int:
        from dask.utils import parse_bytes

        return parse_bytes(self.memory)

    @property
    def walltime_seconds(self) -> int:
        match = re.fullmatch(r"(?:([0-9]+)-)?([0-9]+):([0-5][0-9]):([0-5][0-9])", self.walltime)
        if not match:
            raise InputError(f'walltime must look like "02:00:00" or "1-12:00:00", not "{self.walltime}"')
        return sum(int(part or 0) * unit for part, unit in zip(match.groups(), (86400, 3600, 60, 1), strict=True))


@dataclass(frozen=True)
class Borrowed:
    client: Any  # the caller's own, to be left open


Cluster = Local | Existing | Batch | Borrowed
_TYPES: dict[str, Any] = {"local": Local, "scheduler": Existing} | dict.fromkeys(BATCH_SYSTEMS, Batch)
_TYPE_NAMES = {
    int: "a whole number",
    bool: "true or false",
    str: "a string",
    Path: "a path",
    tuple: "a list of strings",
}


def choose_cluster(
    workers: int | None = None,
    scheduler: str | None = None,
    scheduler_file: str | None = None,
    file: str | None = None,
    client: Any = None,
) -> Cluster:
    """Flags override the file."""
    cluster: Cluster = Borrowed(client) if client is not None else read_cluster_file(file) if file else Local()
    if scheduler and scheduler_file:
        raise InputError("give --scheduler or --scheduler-file, not both")
    if scheduler or scheduler_file:
        path = Path(os.path.expanduser(scheduler_file)) if scheduler_file else None
        cluster = replace(
            cluster if isinstance(cluster, Existing) else Existing(), address=scheduler, scheduler_file=path
        )
    if workers is None:
        return cluster
    if isinstance(cluster, Existing | Borrowed):
        raise InputError("an existing scheduler brings its own workers, so their number cannot be set")
    return replace(cluster, workers=whole_number("workers", workers, 1, MAX_WORKERS))


def read_cluster_file(file: str | os.PathLike[str]) -> Cluster:
    import tomllib

    text = read_small_file(file)
    try:
        return _parse(tomllib.loads(text), Path(os.path.abspath(os.path.expanduser(file))).parent)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{file} is not valid TOML: {error}") from None
    except InputError as error:
        raise InputError(f"{file}: {error}") from None


def _suggestion(word: str, known: Any) -> str:
    from difflib import get_close_matches

    close = get_close_matches(word.lower(), list(known), n=1)
    return f"did you mean {close[0]}?" if close else f"choose from {', '.join(known)}"


def _parse(table: dict[str, Any], folder: Path) -> Cluster:
    kind = table.get("type")
    if not isinstance(kind, str) or kind not in _TYPES:
        problem = "the key type is missing" if kind is None else f"unknown type {kind!r}"
        raise InputError(f"{problem}; {_suggestion(str(kind or ''), _TYPES)}")
    known = {field.name: field for field in fields(_TYPES[kind])}
    for key in table.keys() - known.keys() - {"type"}:
        raise InputError(f"unknown key {key} for type {kind}; {_suggestion(key, known)}")
    if missing := [name for name, field in known.items() if field.default is MISSING and name not in table]:
        raise InputError(f"type {kind} needs {', '.join(missing)}")
    cluster = _TYPES[kind](**{key: _value(known[key], table[key], folder) for key in table if key in known})
    if isinstance(cluster, Existing):
        _check_existing(cluster)
    elif isinstance(cluster, Batch):
        _check_batch(cluster)
    return cluster


def _value(field: Field[Any], value: Any, folder: Path) -> Any:
    kind: Any = tuple if get_origin(field.type) is tuple else next(iter(get_args(field.type)), field.type)
    written_as = {Path: str, tuple: list}.get(kind, kind)
    if type(value) is not written_as or (kind is tuple and not all(isinstance(line, str) for line in value)):
        raise InputError(f"{field.name} must be {_TYPE_NAMES[kind]}{' in quotes' * (written_as is str)}, not {value!r}")
    if kind is Path:
        return folder / os.path.expanduser(value)
    return (
        whole_number(field.name, value, 1, MAX_WORKERS if field.name == "workers" else None)
        if kind is int
        else kind(value)
    )


def _check_existing(cluster: Existing) -> None:
    if cluster.address and cluster.scheduler_file:
        raise InputError("give address or scheduler_file, not both")
    if bool(cluster.tls_ca_file) != bool(cluster.tls_cert) or (cluster.tls_key and not cluster.tls_cert):
        raise InputError("TLS needs tls_ca_file and tls_cert, and tls_key unless the certificate's file holds it")


def _check_batch(cluster: Batch) -> None:
    if not re.fullmatch(r"[0-9]+(\.[0-9]+)? ?[kKMGT]i?B?", cluster.memory):
        raise InputError(f'memory must look like "8GB", not "{cluster.memory}"')
    if (cluster.lifetime or 0) >= cluster.walltime_seconds:
        raise InputError("the walltime must be longer than the lifetime, and than zero")
