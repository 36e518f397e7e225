"""One driver to a run directory, by a rule that needs no file locks and so holds in object stores too.

A driver writes a lease of its own and then looks for others: of two that start together, at least one sees
the other. It renews the lease while it lives.
"""

import json
import os
import random
import socket
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psutil

from queens_core.puzzle import InputError
from queens_jobs.model.errors import cause
from queens_jobs.storage.stores import Store, write

LEASE = "_lock-"
_RENEW_SECONDS = 2
_SILENCE_SECONDS = 10  # a driver on another machine that does not renew for this long is dead
_ATTEMPTS = 4


def _machine() -> str:
    """Where a process id means what it means here. Containers may share a host name, but not this namespace."""
    with suppress(OSError):
        return f"{socket.gethostname()} {os.readlink('/proc/self/ns/pid')}"
    return socket.gethostname()


def _born(pid: int) -> float | None:
    """When the process began, counted from boot so that setting the clock does not change it."""
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        if process.status() != psutil.STATUS_ZOMBIE:
            return process.create_time() - psutil.boot_time()
    return None


def _read(store: Store, name: str) -> dict[str, Any] | None:
    with suppress(ValueError, KeyError, TypeError):
        lease = json.loads(store.read(name) or b"")
        return {field: lease[field] for field in ("machine", "pid", "born", "renewed")}
    return None


def _is_alive(store: Store, name: str, lease: dict[str, Any], watch: bool) -> bool:
    if lease["machine"] == _machine():
        born = _born(lease["pid"])
        return born is not None and abs(born - lease["born"]) < 2
    if not watch:
        return time.time() - lease["renewed"] < _SILENCE_SECONDS
    deadline = time.monotonic() + _SILENCE_SECONDS  # watching needs no agreement between clocks
    while time.monotonic() < deadline:
        time.sleep(0.5)
        if (now := _read(store, name)) != lease:
            return now is not None
    return False


def live_driver(store: Store, own: str | None = None) -> str | None:
    """The driver at work in this directory, in words. A contender names its `own` lease, and clears dead ones."""
    for name in store.sizes():
        if name.startswith(LEASE) and name != own:
            lease = _read(store, name)
            if lease and _is_alive(store, name, lease, watch=own is not None):
                return f"process {lease['pid']} on {lease['machine'].split()[0]}"
            if own:
                store.delete(name)
    return None


@contextmanager
def hold_lease(store: Store) -> Iterator[str]:
    """Yields the lease's file name. It is new, so a worker that sees it sees this very directory."""
    name, released = f"{LEASE}{uuid.uuid4().hex}", threading.Event()
    identity = {"machine": _machine(), "pid": os.getpid(), "born": _born(os.getpid())}

    def renew() -> None:
        write(store, name, json.dumps({**identity, "renewed": time.time()}))

    def keep_renewing() -> None:
        while not released.wait(_RENEW_SECONDS):
            with suppress(OSError):  # the run meets the same fault, and reports it
                renew()

    keeper = threading.Thread(target=keep_renewing, name="queens-lease", daemon=True)
    try:
        for attempt in range(1, _ATTEMPTS + 1):
            try:
                renew()
            except OSError as error:
                raise InputError(f"cannot write to {store}: {cause(error)}") from None
            if (rival := live_driver(store, own=name)) is None:
                break
            if attempt == _ATTEMPTS:
                raise InputError(f"another driver is at work in {store} ({rival}); wait for it, or stop it")
            store.delete(name)  # the rival may be starting too, and have seen us
            time.sleep(random.SystemRandom().uniform(0, 0.2))
        keeper.start()
        yield name
    finally:
        released.set()
        if keeper.is_alive():
            keeper.join(timeout=2)
        with suppress(OSError):
            store.delete(name)
