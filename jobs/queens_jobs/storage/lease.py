"""One driver to a run directory, by a rule that needs no file locks and so holds in object stores too.

A driver writes a lease of its own and then looks for others: of two that start together, at least one sees
the other. It renews the lease while it lives. A lease that falls silent may be deleted by the next driver, so its
owner looks for it before each renewal, and stops if it is gone.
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

import msgspec
import psutil

from queens_core.problem import InputError
from queens_jobs.model.errors import LeaseLost, RunError, cause
from queens_jobs.storage.stores import Store, write

LEASE = "_lock-"
_RENEW_SECONDS = 2
_SILENCE_SECONDS = 10  # a driver that does not renew for this long is taken for dead
_ATTEMPTS = 4
# S3 is asked for an object's length, and then for that many bytes. A renewal in between must not change the length.
_LEASE_BYTES = 512
_held_here: set[str] = set()


class _Holder(msgspec.Struct, frozen=True):
    machine: str
    pid: int
    born: float | None
    renewed: float


def _machine() -> str:
    """Where a process id means what it means here. Containers may share a host name, but not this namespace."""
    with suppress(OSError):
        return f"{socket.gethostname()} {os.readlink('/proc/self/ns/pid')}"
    return socket.gethostname()


def _born(process: psutil.Process) -> float:
    """Counted from boot, so that setting the clock does not change it."""
    return process.create_time() - psutil.boot_time()


def _holder(text: bytes) -> _Holder | None:
    with suppress(msgspec.DecodeError):
        return msgspec.json.decode(text, type=_Holder)
    return None


def _is_fresh(holder: _Holder) -> bool:
    return time.time() - holder.renewed < _SILENCE_SECONDS


def _is_alive_here(name: str, holder: _Holder) -> bool | None:
    """Return whether a driver on this machine is alive, or None if only watching its lease can tell.

    A process may outlive its run, as a notebook does, and a process id may be used again. But a lease that looks old,
    or that seems to be another process's, may only mean that the clock has been set.
    A suspended driver keeps its lease.
    """
    if holder.pid == os.getpid():
        return name in _held_here
    try:
        process = psutil.Process(holder.pid)
        status, is_same_process = process.status(), abs(_born(process) - (holder.born or 0)) < 2
    except psutil.Error:
        return False
    if status == psutil.STATUS_ZOMBIE:
        return False
    return True if is_same_process and (status == psutil.STATUS_STOPPED or _is_fresh(holder)) else None


def _is_renewed(store: Store, name: str, text: bytes) -> bool:
    """Watching needs no agreement between clocks, and no lease that can be understood."""
    deadline = time.monotonic() + _SILENCE_SECONDS
    while time.monotonic() < deadline:
        time.sleep(0.5)
        if (now := store.read(name)) != text:
            return now is not None
    return False


def _other_leases(store: Store, own: str | None) -> list[str]:
    return [name for name in store.sizes() if name.startswith(LEASE) and name != own]


def live_driver(store: Store, own: str | None = None) -> str | None:
    """The driver at work in this directory, in words. A contender names its `own` lease, and clears dead ones."""
    for name in _other_leases(store, own):
        if (text := store.read(name)) is None:
            continue
        holder = _holder(text)
        is_here = holder is not None and holder.machine == _machine()
        alive = _is_alive_here(name, holder) if holder and is_here else None
        if alive is None and own:
            alive = _is_renewed(store, name, text)
        elif alive is None:  # one who only asks does not wait
            alive = holder is not None and not is_here and _is_fresh(holder)
        if alive:
            return f"process {holder.pid} on {holder.machine.split()[0]}" if holder else f"the holder of {name}"
        if own:
            store.delete(name)
    return None


class Lease:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.name = f"{LEASE}{uuid.uuid4().hex}"  # it is new, so a worker that sees it sees this very directory
        self._renewed = time.time()  # not the monotonic clock, which stands still while the machine sleeps
        self._loss: str | None = None

    def check(self) -> None:
        """Call this often, and before changing the directory. If the lease is in doubt, it waits for the store."""
        if abs(time.time() - self._renewed) > _SILENCE_SECONDS / 2:
            self.renew(self.store)
        self.raise_if_lost()

    def raise_if_lost(self) -> None:
        if self._loss:
            raise LeaseLost(self._loss) from None

    def write(self, store: Store) -> None:
        holder = {"machine": _machine(), "pid": os.getpid(), "born": _born(psutil.Process()), "renewed": time.time()}
        write(store, self.name, json.dumps(holder).ljust(_LEASE_BYTES))

    def renew(self, store: Store) -> None:
        started, before = time.time(), self._renewed
        if self._loss is None and store.has(self.name):
            self.write(store)
            # After a silence, a rival may have deleted the lease just before this write brought it back.
            if abs(time.time() - before) < _SILENCE_SECONDS or not _other_leases(store, self.name):
                self._renewed = started
                return
        self._loss = self._loss or _how_lost(store)


def _how_lost(store: Store) -> str:
    if store.sizes():
        return (
            f"this driver lost its lease on {store}: another has taken over, or the lock file was deleted. "
            "Finished work is kept, and `queens status` shows whether a driver is at work there"
        )
    return (
        f"{store} was moved or deleted during the run. "
        "If it was moved, the finished work went with it: run the command again on its new place"
    )


@contextmanager
def _renewed_lease(store: Store) -> Iterator[Lease]:
    lease, released, hasty = Lease(store), threading.Event(), store.hasty()

    def keep_renewing() -> None:
        while not released.wait(_RENEW_SECONDS):
            with suppress(OSError):  # `check` meets the same fault, and reports it
                lease.renew(hasty)

    keeper = threading.Thread(target=keep_renewing, name="queens-lease", daemon=True)
    _held_here.add(lease.name)
    try:
        try:
            store.create()
            lease.write(store)
        except OSError as error:
            raise InputError(f"cannot write to {store}: {cause(error)}") from None
        keeper.start()
        yield lease
    except (OSError, RunError):
        with suppress(OSError):  # a lost folder shows itself in many faults; name the cause behind them
            lease.renew(hasty)
        lease.raise_if_lost()
        raise
    finally:
        released.set()
        if keeper.is_alive():
            keeper.join(timeout=2)
        with suppress(OSError):
            hasty.delete(lease.name)
        _held_here.discard(lease.name)


@contextmanager
def hold_lease(store: Store) -> Iterator[Lease]:
    """Makes the directory if need be. Nothing else does, so one that is moved away is not made again."""
    for _ in range(_ATTEMPTS):
        with _renewed_lease(store) as lease:
            if (rival := live_driver(store, own=lease.name)) is None:
                yield lease
                return
        time.sleep(random.SystemRandom().uniform(0, 0.2))  # the rival may be starting too, and have seen us
    raise InputError(f"another driver is at work in {store} ({rival}); wait for it, or stop it")
