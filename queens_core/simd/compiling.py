"""Compile each kernel when it is first called, once for a machine, and keep it outside the installed package."""

import inspect
import logging
import threading
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import locket
import numba
from numba.extending import register_jitable

from queens_core._util.activity import doing
from queens_core._util.work_time import setting_up
from queens_core.simd.cache import Entry, entries_for
from queens_core.simd.link_only import LinkOnly
from queens_core.simd.tiers import TIER_NAME

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_KERNEL_OPTIONS = {"nogil": True, "no_cfunc_wrapper": True, "error_model": "numpy", "_nrt": False}
_HELPER_OPTIONS = {
    "pipeline_class": LinkOnly,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
    "error_model": "numpy",
    "_nrt": False,
}
_log = logging.getLogger("queens")
_LOCK_SECONDS = 60  # longer than a kernel takes to compile
_announced: set[object] = set()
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
    # A sealed entry needs no lock, so any number of processes can start at once.
    for entry in sorted(entries_for(function), key=Entry.is_sealed, reverse=True):
        try:
            entry.prepare()
            if entry.is_sealed():
                return _load(function, signature, entry)
            # Of several workers that start together, one compiles and the others then find its result.
            with locket.lock_file(entry.lock, timeout=_LOCK_SECONDS):
                if not entry.is_sealed():
                    entry.clear()
                    _announce(f"Compiling {purpose} for this CPU ({TIER_NAME}). This takes some seconds, once.")
                    with doing(f"compiling {purpose}"):
                        return _load(function, signature, entry)
                return _load(function, signature, entry)
        except (OSError, locket.LockError) as error:
            _complain(entry, error)
    _announce(f"Compiling {purpose}; set NUMBA_CACHE_DIR to a writable folder to do this only once.")
    with doing(f"compiling {purpose}"):
        return numba.njit(signature, **_KERNEL_OPTIONS)(function)


def _load(function: Callable[..., Any], signature: tuple[Any, ...], entry: Entry) -> Any:
    """From the entry, or else it is compiled and kept there."""
    users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(entry.folder)
    try:
        dispatcher = numba.njit(cache=True, **_KERNEL_OPTIONS)(function)
    finally:
        numba.config.CACHE_DIR = users_folder
    # Numba compiles again if the source file has a new time, as after reinstalling. The folder's name covers its text.
    dispatcher._cache._cache_file._source_stamp = None
    try:
        dispatcher.compile(signature)
        if dispatcher.stats.cache_misses:
            entry.seal()
    except OSError as error:
        if not dispatcher.signatures:
            raise
        _complain(entry, error)  # it has compiled, and only saving it failed
    dispatcher.disable_compile()
    return dispatcher


def _complain(entry: Entry, error: Exception) -> None:
    problem = "another process holds its lock" if isinstance(error, locket.LockError) else error
    _announce(f"Cannot keep compiled kernels in {entry.root}: {problem}. The work goes on.", entry.root)


def _announce(message: str, topic: object = None) -> None:
    if (topic or message) not in _announced:
        _announced.add(topic or message)
        _log.warning(message)
