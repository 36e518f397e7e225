"""Allow only one driver at a time in a run directory. The rule needs no file locks, so it works in object stores too.

A lease is a small file named `_lock-*`. A driver writes its own lease and then looks for other leases, so if two
drivers start together, at least one sees the other. A driver renews its lease regularly by writing the file again. The
next driver may delete a lease that is no longer being renewed. So before each renewal a driver checks that its lease
file still exists, and stops if the file is gone.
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
_SILENCE_SECONDS = 10  # a driver that does not renew its lease for this long is presumed dead
_ATTEMPTS = 4
# Every lease is padded to this length. Reading from S3 takes one request for the object's length and another for that
# many bytes, so a renewal between the two requests must not change the length.
_LEASE_BYTES = 512
_held_here: set[str] = set()  # the names of the leases that this process holds


class _Holder(msgspec.Struct, frozen=True):
    machine: str  # the host name and the PID namespace, from `_machine`
    pid: int
    born: float | None  # when the process started, in seconds since boot
    renewed: float  # when the lease was last written, as a Unix time


def _machine() -> str:
    """Return a label for the processes that share process ids. Containers may share a host name but not their ids."""
    with suppress(OSError):
        return f"{socket.gethostname()} {os.readlink('/proc/self/ns/pid')}"
    return socket.gethostname()


def _born(process: psutil.Process) -> float:
    """Return when a process started, in seconds since boot, so that setting the clock does not change the value."""
    return process.create_time() - psutil.boot_time()


def _holder(text: bytes) -> _Holder | None:
    with suppress(msgspec.DecodeError):
        return msgspec.json.decode(text, type=_Holder)
    return None


def _is_fresh(holder: _Holder) -> bool:
    return time.time() - holder.renewed < _SILENCE_SECONDS


def _is_alive_here(name: str, holder: _Holder) -> bool | None:
    """Return whether the holder of lease `name`, a process on this machine, is still driving the run; None if unsure.

    A living process is no proof of a driver, because a process may outlive its run (as a notebook does) and a process
    id may be reused. An old renewal time or a different start time is no proof of the opposite, because the clock may
    have been set.
    """
    if holder.pid == os.getpid():
        return name in _held_here
    try:
        process = psutil.Process(holder.pid)
        status, is_same_process = process.status(), abs(_born(process) - (holder.born or 0)) < 2
    except psutil.NoSuchProcess:
        return False
    except psutil.AccessDenied:  # it belongs to another user, and may well be a driver
        return None
    if status == psutil.STATUS_ZOMBIE:
        return False
    is_suspended = status == psutil.STATUS_STOPPED
    if is_same_process and (is_suspended or _is_fresh(holder)):
        return True
    return None


def _is_renewed(store: Store, name: str, text: bytes) -> bool:
    """Watch a lease for a renewal. This works even if the machines' clocks disagree, or the lease cannot be parsed."""
    deadline = time.monotonic() + _SILENCE_SECONDS
    while time.monotonic() < deadline:
        time.sleep(0.5)
        if (now := store.read(name)) != text:
            return now is not None
    return False


def _other_leases(store: Store, own: str | None) -> list[str]:
    return [name for name in store.sizes() if name.startswith(LEASE) and name != own]


def live_driver(store: Store, own: str | None = None) -> str | None:
    """Describe the driver that is at work in the run directory, as in "process 12 on node3", or return None.

    A driver that wants the directory passes the name of its `own` lease. Only then does the function watch a doubtful
    lease for up to `_SILENCE_SECONDS`, and delete the leases of dead drivers.
    """
    for name in _other_leases(store, own):
        if (text := store.read(name)) is None:
            continue
        holder = _holder(text)
        is_here = holder is not None and holder.machine == _machine()
        alive = _is_alive_here(name, holder) if holder and is_here else None
        if alive is None and own:
            alive = _is_renewed(store, name, text)
        elif alive is None:  # a caller that only reports the state, such as `status`, must not wait
            alive = holder is not None and not is_here and _is_fresh(holder)
        if alive:
            return f"process {holder.pid} on {holder.machine.split()[0]}" if holder else f"the holder of {name}"
        if own:
            store.delete(name)
    return None


class Lease:
    """One driver's lock on a run directory. Get one from `hold_lease`, which also keeps it renewed."""

    def __init__(self, store: Store) -> None:
        self.store = store
        # The name is unique, so a worker that can see this file is looking at the same directory as the driver.
        self.name = f"{LEASE}{uuid.uuid4().hex}"
        self._renewed = time.time()  # not the monotonic clock, which stands still while the machine sleeps
        self._loss: str | None = None  # the error message, once the lease is lost

    def check(self) -> None:
        """Raise LeaseLost if the lease is lost. Call this often, and before changing the directory.

        If the last renewal is old, the lease is first renewed, which waits for a store that is busy or down.
        """
        if abs(time.time() - self._renewed) > _SILENCE_SECONDS / 2:
            self.renew(self.store)
        self.raise_if_lost()

    def raise_if_lost(self) -> None:
        """Raise LeaseLost if an earlier renewal found the lease lost, without accessing the store."""
        if self._loss:
            raise LeaseLost(self._loss) from None

    def write(self, store: Store) -> None:
        holder = {"machine": _machine(), "pid": os.getpid(), "born": _born(psutil.Process()), "renewed": time.time()}
        write(store, self.name, json.dumps(holder).ljust(_LEASE_BYTES))

    def renew(self, store: Store) -> None:
        """Write the lease again, or record that it is lost. `store` is the lease's own, or its `hasty()` version."""
        started, before = time.time(), self._renewed
        if self._loss is None and store.has(self.name):
            self.write(store)
            # If this renewal is late, another driver may have deleted the lease just before the write restored it.
            is_in_time = abs(time.time() - before) < _SILENCE_SECONDS
            if is_in_time or not _other_leases(store, self.name):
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
        "If it was moved, the finished work went with it: run the command again with the new path"
    )


@contextmanager
def _renewed_lease(store: Store) -> Iterator[Lease]:
    """Write a new lease without looking for others, keep it renewed during a `with` block, and then delete it."""
    lease, released, hasty = Lease(store), threading.Event(), store.hasty()

    def keep_renewing() -> None:
        while not released.wait(_RENEW_SECONDS):
            with suppress(OSError):  # if the failure lasts, `Lease.check` meets it too and reports it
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
        # A moved or deleted directory causes many different errors. If the lease is lost, report that instead.
        with suppress(OSError):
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
    """Take the lease on a run directory for a `with` block.

    The directory is created if it is missing. No other code creates it, so a directory that is moved away during a run
    does not reappear.
    """
    for _ in range(_ATTEMPTS):
        with _renewed_lease(store) as lease:
            if (rival := live_driver(store, own=lease.name)) is None:
                yield lease
                return
        time.sleep(random.SystemRandom().uniform(0, 0.2))  # two drivers that start together may both back off
    raise InputError(f"another driver is at work in {store} ({rival}); wait for it, or stop it")
