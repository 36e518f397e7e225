"""The settings in a batch cluster's file, and the script that dask-jobqueue generates from them for a worker job.

A "directive" is a line of the script's header that the batch system reads, such as `#SBATCH --mem=2G`.
"""

import re
import shlex
import signal
import socket
import sys
import threading
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from ipaddress import ip_address
from math import ceil
from pathlib import Path
from typing import Any, NamedTuple

import dask
from dask.utils import parse_bytes

from queens_core.problem import InputError
from queens_jobs.clusters.interface import Cluster, Positive, Workers

JOB_NAME, WORKER_MODULE = "queens-worker", "queens_jobs.clusters.worker_main"
_LOGS = "././."  # a placeholder for the log directory, because jobqueue would create the real one even in a dry run
# The only settings that are taken from a site's jobqueue.yaml. None of them can contradict the cluster file.
_SITE_KEYS = "queue", "account", "project", "local-directory", "lsf-units"


class BatchSettings(Cluster, frozen=True, kw_only=True):
    """The keys of a cluster file for Slurm, PBS, SGE or LSF. An invalid value raises InputError."""

    cores: Workers  # for each job
    memory: str  # for each job, such as "8GB"
    walltime: str  # the time limit of each job, such as "02:00:00" or "1-12:00:00"
    workers: Workers = 1  # the number of jobs
    processes: Workers | None = None  # how many worker processes share a job's cores
    queue: str | None = None
    account: str | None = None
    lifetime: Positive | None = None  # seconds until a worker retires; by default a little short of the walltime
    host: str = "127.0.0.1"  # where the scheduler listens; "auto" is this machine's name
    interface: str | None = None  # a network interface for the scheduler and the workers; it overrides `host`
    dashboard: str = "127.0.0.1:0"  # where the scheduler's dashboard listens
    tls: bool = True  # whether the scheduler and the workers use TLS, with temporary keys
    key_directory: Path = Path("~/.cache/queens")  # where the workers' temporary TLS files are written
    log_directory: Path | None = None  # where the jobs write their logs; by default the batch system decides
    python: Path | None = None  # the interpreter that runs the workers; by default the driver's
    prologue: tuple[str, ...] = ()  # shell commands that each job runs before it starts its worker
    directives: tuple[str, ...] = ()  # added to the header of each job's script

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[0-9]{1,12}(\.[0-9]{1,12})? ?[kKMGT]i?B?", self.memory):
            raise InputError(f'memory must look like "8GB", not "{self.memory}"')
        if not re.search("[1-9]", self.memory):
            raise InputError("memory must be more than zero")
        for key in ("queue", "account", "log_directory"):  # directives cannot reliably quote the characters below
            if mark := re.search(r"[\"'`$\\\n\r]", str(getattr(self, key))):
                raise InputError(f"{key} cannot hold {mark[0]!r}, since it is written into a job directive")
        if (self.processes or 1) > self.cores:
            raise InputError("each process needs a core, so processes cannot be more than cores")
        if (self.lifetime or 0) >= self.walltime_seconds:
            raise InputError("the walltime must be longer than the lifetime, and more than zero")

    @property
    def walltime_seconds(self) -> int:
        match = re.fullmatch(r"(?:([0-9]{1,6})-)?([0-9]{1,6}):([0-5][0-9]):([0-5][0-9])", self.walltime)
        if not match:
            raise InputError(f'walltime must look like "02:00:00" or "1-12:00:00", not "{self.walltime}"')
        return sum(int(part or 0) * unit for part, unit in zip(match.groups(), (86400, 3600, 60, 1), strict=True))

    @property
    def host_name(self) -> str:
        return socket.gethostname() if self.host == "auto" else self.host

    @property
    def on_loopback(self) -> bool:
        with suppress(OSError, ValueError):  # starting the scheduler reports a bad name
            return self.interface is None and ip_address(socket.gethostbyname(self.host_name)).is_loopback
        return False

    @property
    def protocol(self) -> str:
        return "tls://" if self.tls else "tcp://"


class KeyFiles(NamedTuple):
    ca_file: str
    cert: str
    key: str


def job_class(system: str) -> Any:
    """Return dask-jobqueue's job class for a batch system such as "slurm"."""
    if not find_spec("dask_jobqueue"):
        raise InputError(f'{system} needs the jobqueue extra: pip install "queens-dask[jobqueue]"')
    if "dask_jobqueue" not in sys.modules:  # importing it installs a handler that exits 0 on Ctrl-C
        if threading.current_thread() is not threading.main_thread():
            raise InputError(f"to use {system} from another thread, first import dask_jobqueue in the main thread")
        on_interrupt = signal.getsignal(signal.SIGINT)
        import_module("dask_jobqueue")
        signal.signal(signal.SIGINT, on_interrupt)
    return getattr(import_module("dask_jobqueue"), f"{system.upper()}Cluster").job_cls


def job_script(settings: BatchSettings, scheduler: str, name: str, keys: KeyFiles | None) -> str:
    """Return the job script that starts workers called `name`, or `name-0` and so on, for the address `scheduler`.

    dask-jobqueue quotes almost nothing, so each value is quoted here.
    """
    hours, minutes = divmod(settings.walltime_seconds // 60, 60)
    seconds = "" if settings.type == "lsf" else f":{settings.walltime_seconds % 60:02}"
    # The LSF account is the one value that jobqueue quotes itself.
    account = settings.account if settings.type == "lsf" else _quoted(settings.account)
    job = _new_job(
        settings.type,
        scheduler=scheduler,
        name=name,
        job_name=JOB_NAME,
        worker_command=WORKER_MODULE,
        cores=settings.cores,
        processes=settings.processes or 1,
        memory=settings.memory,
        walltime=f"{hours:02}:{minutes:02}{seconds}",
        queue=_quoted(settings.queue),
        interface=settings.interface and shlex.quote(settings.interface),
        protocol=settings.protocol,
        python=shlex.quote(str(settings.python or sys.executable)),
        log_directory=settings.log_directory and _LOGS,
        job_script_prologue=list(settings.prologue),
        job_directives_skip=["--mem="] if _has_own_slurm_memory(settings) else [],
        job_extra_directives=[*_sge_requests(settings), *settings.directives],
        worker_extra_args=[shlex.quote(word) for word in _worker_flags(settings, keys)],
        **{"account" if settings.type in ("slurm", "pbs") else "project": account},
    )
    logs = f"(?<= ){re.escape(_LOGS)}(/.*)"
    job.job_header = re.sub(logs, lambda found: _quoted(f"{settings.log_directory}{found[1]}") or "", job.job_header)
    return job.job_script()


def _new_job(system: str, **arguments: Any) -> Any:
    """Return a job of dask-jobqueue's, which would fill in every argument that it lacks from the site's settings."""
    kind, section = job_class(system), f"jobqueue.{system}"
    defaults = dask.config.get(section, config=dask.config.merge(*dask.config.defaults))
    with dask.config.set({section: defaults | {key: dask.config.get(f"{section}.{key}", None) for key in _SITE_KEYS}}):
        return kind(**arguments)


def _quoted(value: str | None) -> str | None:
    """Return `value` as one word of a directive, or None if it is empty."""
    if not value:
        return None
    return value if shlex.quote(value) == value else f'"{value}"'


def _worker_flags(settings: BatchSettings, keys: KeyFiles | None) -> list[str]:
    # Workers retire before the walltime. A retiring worker hands its tasks back, whereas Dask counts the death of a
    # killed worker against the tasks that it was running.
    margin = max(1, min(settings.walltime_seconds // 8, 120))
    lifetime = settings.lifetime or max(1, settings.walltime_seconds - 2 * margin)
    flags = ["--lifetime", f"{lifetime}s", "--lifetime-stagger", f"{min(margin, lifetime // 10)}s"]
    if (settings.processes or 1) > 1:
        flags += ["--nworkers", str(settings.processes)]
    if settings.on_loopback:  # by default, a worker listens on its machine's external address
        flags += ["--host", "127.0.0.1"]
    if keys:
        flags += ["--tls-ca-file", keys.ca_file, "--tls-cert", keys.cert, "--tls-key", keys.key]
    return [*flags, "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def _has_own_slurm_memory(settings: BatchSettings) -> bool:
    """Return whether the user's directives request memory. sbatch takes only one request, so ours must give way."""
    requests = (re.search(r"(^|\s)--mem(-per-[cg]pu)?[= ]", directive) for directive in settings.directives)
    return settings.type == "slurm" and any(requests)


def _sge_requests(settings: BatchSettings) -> list[str]:
    """Return the usual SGE requests for cores and memory, unless the user's directives give them.

    dask-jobqueue requests neither, because sites name these resources differently.
    """
    if settings.type != "sge":
        return []
    requests, own = [], " ".join(settings.directives)
    if settings.cores > 1 and "-pe " not in own:
        requests.append(f"-pe smp {settings.cores}")
    if not re.search(r"(mem\w*|rss)=", own):
        # SGE applies the memory request to each core.
        requests.append(f"-l mem_free={ceil(parse_bytes(settings.memory) / settings.cores / 2**20)}M")
    return requests
