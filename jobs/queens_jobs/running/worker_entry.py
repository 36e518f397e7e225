"""What a worker runs first, for every call. It travels as source text, and so may need nothing but Dask.

Sent by name, it would need queens on the scheduler. Sent by value it would be bytecode, which crashes a process on
another version of Python.
"""

import sys
from importlib import import_module
from typing import Any

DONE, FAILED, UNFIT = "done", "failed", "unfit"
PYTHON = "{}.{}".format(*sys.version_info)


def answer(python: str, release: str, payload: bytes) -> "tuple[str, Any, str]":
    """A status, a pickled result or a message, and the worker: plain data, which any scheduler can pass on."""
    try:
        worker = import_module("distributed").get_worker()
        name = worker_text(worker.address, worker.name)
    except ValueError:  # not in a task: the driver is asking each worker by its address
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
        return UNFIT, f"has {found}, but the driver has {release}. Install the same there", name
    try:
        return DONE, ours.execute(payload), name
    except ours.Unfit as problem:
        return UNFIT, str(problem), name
    except Exception as error:
        return FAILED, import_module("queens_jobs.model.errors").cause(error), name


def worker_text(address: str, name: object) -> str:
    return f"worker {address}" + ("" if name == address else f" ({name})")
