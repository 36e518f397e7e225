"""Opening and closing Dask clients, for any kind of cluster."""

import asyncio
import logging
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from importlib.util import find_spec
from typing import TypeVar
from urllib.parse import urlsplit

import dask
from distributed import Client, Scheduler, SchedulerPlugin, Security, SpecCluster
from distributed.core import _expects_comm
from distributed.utils import LoopRunner, _offload_executor, format_dashboard_link, silence_logging_cmgr

from queens_jobs.clusters.interface import Connection
from queens_jobs.model.errors import RunError, cause

Resource = TypeVar("Resource", Client, SpecCluster)
_log = logging.getLogger("queens")

# Dask settings for the schedulers and workers that we start. With the defaults, the scheduler's logs would grow with
# the plan, and its monitors would compete for the GIL.
LEAN = {
    "distributed.admin.low-level-log-length": 100,
    "distributed.admin.system-monitor.gil.enabled": False,
    "distributed.admin.system-monitor.interval": "2s",
    "distributed.admin.tick.interval": "500ms",
    "distributed.admin.tick.limit": "1h",
    "distributed.scheduler.dashboard.tasks.task-stream-length": 1000,
    "distributed.worker.profile.enabled": False,
}
_LINGER_SECONDS = 0.02  # twice the longest interval at which Dask sends a batch of messages
_settings, _settings_lock, _users = ExitStack(), threading.Lock(), 0

if hasattr(os, "register_at_fork"):
    # A forked child has none of its parent's threads, but this pool of Dask's would still wait for its one thread.
    os.register_at_fork(after_in_child=lambda: _offload_executor.__init__(1, "Dask-Offload"))


@contextmanager
def our_settings() -> Iterator[None]:
    """Apply `LEAN` and silence Dask's logs. Both are global, so only the last of several users undoes them."""
    global _users
    with _settings_lock:
        if _users == 0:
            _settings.enter_context(dask.config.set(LEAN))
            for logger in ("distributed", "bokeh"):
                _settings.enter_context(silence_logging_cmgr(logging.CRITICAL, logger))
        _users += 1
    try:
        yield
    finally:
        with _settings_lock:
            _users -= 1
            if _users == 0:
                _settings.close()


def start_scheduler(
    security: Security | None, plugin: SchedulerPlugin, dashboard: str, **listening: str
) -> AbstractContextManager[SpecCluster]:
    """Start a scheduler inside the driver, with no workers. `listening` gives its protocol, and host or interface."""
    options = {"security": security, "plugins": [plugin], "dashboard_address": dashboard, "dashboard": has_dashboard()}
    try:
        return closing(SpecCluster(scheduler={"cls": Scheduler, "options": options | listening}, security=security))
    except (RuntimeError, ValueError) as error:
        raise RunError(f"cannot start the scheduler: {cause(error.__cause__ or error)}") from None


@contextmanager
def own_cluster(start: Callable[[], AbstractContextManager[SpecCluster]], dashboard: str) -> Iterator[Connection]:
    """Start a cluster whose scheduler runs inside the driver, yield a connection to it, and close both on exit."""
    with our_settings(), ExitStack() as after_cluster, start() as started:
        after_cluster.callback(_expects_comm.cache_clear)  # this cache would keep the scheduler and the worker alive
        after_cluster.enter_context(_lingering_loop(started))
        with closing(Client(started, set_as_default=False)) as client:
            if has_dashboard():
                announce_dashboard(client, urlsplit(f"//{dashboard.rpartition('//')[2]}").hostname)
            yield Connection(client)


@contextmanager
def _lingering_loop(cluster: SpecCluster) -> Iterator[None]:
    """Keep the cluster's event loop running until a moment after the `with` block ends, even if the cluster closes.

    When a worker leaves, the scheduler does not cancel the timer for that worker's next batch of messages. If the timer
    fired just as the loop stopped, asyncio would print "Future exception was never retrieved" in the user's program.
    """
    runner = LoopRunner(loop=cluster.loop)
    runner.start()  # Dask stops a loop only when all of its runners have stopped.
    try:
        yield
    finally:
        with suppress(TimeoutError):  # a blocked loop must not hold up the exit
            asyncio.run_coroutine_threadsafe(asyncio.sleep(_LINGER_SECONDS), runner.loop.asyncio_loop).result(timeout=1)
        runner.stop()


@contextmanager
def closing(resource: Resource) -> Iterator[Resource]:
    try:
        yield resource
    finally:
        with suppress(OSError, TimeoutError):  # a dead scheduler or a busy thread must not hold up the exit
            resource.close(timeout=2)


def has_dashboard() -> bool:
    return find_spec("bokeh") is not None


def announce_dashboard(client: Client, host: str | None = None) -> None:
    """Log the dashboard's link. Dask's own link names the scheduler's host, but it may listen on another `host`."""
    link = client.dashboard_link
    if host not in (None, "0.0.0.0"):
        link = format_dashboard_link(host, client.scheduler_info()["services"]["dashboard"])
    _log.info(f"Dashboard: {link}")
