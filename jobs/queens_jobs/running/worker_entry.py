"""The code that a worker runs first for every call. It is sent as source text, so it may depend only on Dask.

If it were pickled by name, the scheduler would need queens installed. If it were pickled by value, it would be
bytecode, which crashes a process that runs another version of Python.
"""

import sys
from importlib import import_module
from typing import Any

DONE, FAILED, UNFIT = "done", "failed", "unfit"
PYTHON = "{}.{}".format(*sys.version_info)


def answer(python: str, release: str, payload: bytes) -> "tuple[str, Any, str]":
    """Check that this worker has the driver's `python` and `release`, then run the pickled call in `payload`.

    Return (status, value, worker name), as plain data that any scheduler can pass on. The value is the pickled result
    for DONE, and a message for FAILED (the call raised) or UNFIT (this worker cannot be used). The name is empty
    outside a Dask task.
    """
    try:
        worker = import_module("distributed").get_worker()
        name = worker_text(worker.address, worker.name)
    except ValueError:  # not in a task, but in `check_cluster`, which already knows each worker's address
        name = ""
    if python != PYTHON:
        return UNFIT, f"runs Python {PYTHON}, but the driver runs {python}. Use the same version on both", name
    try:
        ours = import_module("queens_jobs.running.worker")
        found = ours.release()
    except ImportError as error:
        install = "pip install " + "==".join(release.split()[:2])  # the release begins with a name and a version
        return UNFIT, f"cannot import queens ({error}). Install the driver's release there: {install}", name
    if found != release:
        return UNFIT, f"has {found}, but the driver has {release}. Install the driver's release there", name
    try:
        return DONE, ours.execute(payload), name
    except ours.Unfit as reason:
        return UNFIT, str(reason), name
    except Exception as error:
        return FAILED, import_module("queens_jobs.model.errors").cause(error), name


def worker_text(address: str, name: object) -> str:
    return f"worker {address}" + ("" if name == address else f" ({name})")
