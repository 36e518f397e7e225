"""Compile each kernel when it is first called, once for a machine, and keep it outside the installed package."""

import hashlib
import inspect
import logging
import os
import sys
import tempfile
import threading
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import locket
import numba
from numba.extending import register_jitable

from queens_core._util.fingerprint import source_fingerprint
from queens_core._util.work_time import setting_up
from queens_core.simd.tiers import CPU_FEATURES, CPU_NAME, TIER_NAME

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_KERNEL_OPTIONS = {"nogil": True, "no_cfunc_wrapper": True, "error_model": "numpy", "_nrt": False}
_HELPER_OPTIONS = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "error_model": "numpy", "_nrt": False}
_log = logging.getLogger("queens")
_announced: set[str] = set()
_compiling = threading.Lock()  # the folder of Numba's cache is one setting for the whole process


def helper(function: Callable[..., Any]) -> Any:
    """A function for kernels to call. It is inlined, and owns no array, so it needs no reference counts.

    `njit` would compile it once more for each constant that it is called with.
    """
    return register_jitable(forceinline=True, **_HELPER_OPTIONS)(function)


def subroutine(function: Callable[..., Any]) -> Any:
    """A helper too large to copy into each caller."""
    return register_jitable(forceinline=False, **_HELPER_OPTIONS)(function)


def kernel(purpose: str) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """A function for Python to call, without the GIL, on arrays that the caller owns.

    The first call fixes the types of its arguments: any others are a TypeError, not a second compilation.
    """

    def decorate(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        compiled = None

        @wraps(function)
        def call(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
            nonlocal compiled
            if compiled is None:
                bound = inspect.signature(function).bind(*arguments, **keywords)
                with setting_up(), _compiling:
                    compiled = compiled or _compile(function, tuple(map(numba.typeof, bound.args)), purpose)
            return compiled(*arguments, **keywords)

        return call

    return decorate


def _compile(function: Callable[..., Any], signature: tuple[Any, ...], purpose: str) -> Any:
    folder = _cache_folder(Path(inspect.getfile(function)).parent)
    if folder is None:
        _announce(f"Compiling {purpose}; set NUMBA_CACHE_DIR to a writable folder to do this only once.")
        return numba.njit(signature, **_KERNEL_OPTIONS)(function)
    done = folder / f"{function.__module__}.{function.__name__}.compiled"
    # Of several workers that start together, one compiles and the others then find its result.
    with locket.lock_file(done.with_suffix(".lock")):
        if not done.exists():
            _announce(f"Compiling {purpose} for this CPU ({TIER_NAME}). This takes some seconds, once.")
        users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            dispatcher = numba.njit(cache=True, **_KERNEL_OPTIONS)(function)
        finally:
            numba.config.CACHE_DIR = users_folder
        dispatcher.compile(signature)
        dispatcher.disable_compile()
        folder.mkdir(parents=True, exist_ok=True)
        done.touch()
    return dispatcher


def _announce(message: str) -> None:
    if message not in _announced:
        _announced.add(message)
        _log.warning(message)


def _cache_folder(package: Path) -> Path | None:
    """Made afresh for each kernel, since the user may delete the cache at any time."""
    # Numba misses edits to a callee in another file, so the folder's name covers all the source involved.
    sources = source_fingerprint(package), source_fingerprint(Path(__file__).parent)
    key = repr((sources, str(package), CPU_NAME, CPU_FEATURES, numba.__version__, sys.version))
    name = f"{TIER_NAME}-{hashlib.sha256(key.encode()).hexdigest()[:16]}"
    user = os.getuid() if hasattr(os, "getuid") else 0
    home = os.environ.get("NUMBA_CACHE_DIR") or os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    for root in (Path(home, "queens"), Path(tempfile.gettempdir(), f"queens-{user}")):
        try:
            root.mkdir(mode=0o700, parents=True, exist_ok=True)
            if root.stat().st_uid == user:  # the cache is code: never load another user's
                (root / name).mkdir(exist_ok=True)
                with locket.lock_file(root / name / "lock"):
                    return root / name
        except OSError:
            continue
    return None
