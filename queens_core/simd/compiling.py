"""The decorators for compiled code: `kernel`, `helper` and `subroutine`.

A kernel is compiled when it is first called. The result is cached outside the installed package, so each machine
compiles it only once.
"""

import inspect
import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial, wraps
from typing import Any, ParamSpec, TypeVar

import locket
import numba
from numba.extending import register_jitable

from queens_core.simd.cache import Entry, entries_for, is_outdated, sources_of
from queens_core.simd.pipelines import HelperCompiler, KernelCompiler
from queens_core.simd.tiers import TIER_NAME
from queens_core.util.activity import doing
from queens_core.util.work_time import setting_up

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_SHARED_OPTIONS = {"no_cfunc_wrapper": True, "error_model": "numpy", "_nrt": False}
_KERNEL_OPTIONS = {**_SHARED_OPTIONS, "pipeline_class": KernelCompiler, "nogil": True}
_HELPER_OPTIONS = {**_SHARED_OPTIONS, "pipeline_class": HelperCompiler, "no_cpython_wrapper": True}
_log = logging.getLogger("queens")
_LOCK_SECONDS = 60  # longer than a kernel takes to compile
_announced: set[object] = set()
_compiling = threading.Lock()  # needed because Numba's cache directory is a single setting for the whole process


def helper(function: Callable[..., Any]) -> Any:
    """Mark a function as one that kernels can call, and that is inlined into its callers.

    A helper must not allocate arrays, because it is compiled without reference counting. This decorator is used instead
    of `njit`, which would compile the function again for each constant that it is called with.
    """
    sources_of(function)
    return register_jitable(forceinline=True, **_HELPER_OPTIONS)(function)


def subroutine(function: Callable[..., Any]) -> Any:
    """Like `helper`, but for a function that is too large to inline into each caller. It must not allocate either."""
    sources_of(function)
    return register_jitable(forceinline=False, **_HELPER_OPTIONS)(function)


def kernel(purpose: str) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """Return a decorator that makes a function a kernel: compiled on its first call, and run without the GIL.

    Python calls a kernel, and must allocate all the arrays that the kernel uses. The first call fixes the types of the
    arguments. Other types then raise TypeError instead of causing a second compilation. `purpose` names the kernel in
    messages, as in "Compiling the search".
    """

    def decorate(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        sources_of(function)
        compiled: Any = None

        def prepare(signature: tuple[Any, ...]) -> None:
            nonlocal compiled
            with _compiling:
                compiled = compiled or _compile(function, signature, purpose)

        @wraps(function)
        def call(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
            if compiled is None:
                bound = inspect.signature(function).bind(*arguments, **keywords)
                with setting_up():
                    _off_the_main_thread(partial(prepare, tuple(map(numba.typeof, bound.args))))
            return compiled(*arguments, **keywords)

        return call

    return decorate


def _off_the_main_thread(work: Callable[[], object]) -> None:
    """Do `work` where no signal handler runs. LLVM calls back into Python, and would drop a KeyboardInterrupt there."""
    if threading.current_thread() is not threading.main_thread():
        work()
        return
    done: Future[object] = Future()

    def run() -> None:
        try:
            done.set_result(work())
        except BaseException as error:
            done.set_exception(error)

    # If a thread pool is interrupted while it starts its thread, the process can never exit.
    threading.Thread(target=run, name="queens-compile").start()
    done.result()


def _compile(function: Callable[..., Any], signature: tuple[Any, ...], purpose: str) -> Any:
    """Return the compiled kernel, from the cache if possible. If no cache directory is usable, compile without one."""
    outdated = is_outdated(function)
    # Try complete entries first. They are read without a lock, so any number of processes can start at once.
    for entry in [] if outdated else sorted(entries_for(function), key=Entry.is_sealed, reverse=True):
        try:
            entry.prepare()
            if entry.is_sealed():
                return _load(function, signature, entry)
            # If several workers start together, one compiles, and the others wait and then load its result.
            with locket.lock_file(entry.lock, timeout=_LOCK_SECONDS):
                if not entry.is_sealed():
                    entry.clear()
                    _announce(f"Compiling {purpose} for this CPU ({TIER_NAME}). This takes some seconds, once.")
                    with doing(f"compiling {purpose}"):
                        return _load(function, signature, entry)
                return _load(function, signature, entry)
        except (OSError, locket.LockError) as error:
            _complain(entry, error)
    remedy = "its source has changed, so restart Python" if outdated else "set NUMBA_CACHE_DIR to a writable directory"
    _announce(f"Compiling {purpose}; {remedy} to do this only once.")
    with doing(f"compiling {purpose}"):
        return numba.njit(signature, **_KERNEL_OPTIONS)(function)


def _load(function: Callable[..., Any], signature: tuple[Any, ...], entry: Entry) -> Any:
    """Return the kernel from a cache entry. If the kernel is not there, compile it and save it in the entry."""
    previous_directory, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(entry.folder)
    try:
        dispatcher = numba.njit(cache=True, **_KERNEL_OPTIONS)(function)
    finally:
        numba.config.CACHE_DIR = previous_directory
    # Numba would recompile whenever the source file's timestamp changes, as it does on reinstalling. That check is not
    # needed, because the directory's name already hashes the source.
    dispatcher._cache._cache_file._source_stamp = None
    # `load_overload` would first call `target_context.refresh()`, which spends a third of a second importing Numba's
    # implementations of Python and NumPy. A cached kernel needs none of them, and compiling calls `refresh` itself.
    dispatcher._cache.load_overload = dispatcher._cache._load_overload
    try:
        dispatcher.compile(signature)
        if dispatcher.stats.cache_misses:
            entry.seal()
    except OSError as error:
        if not dispatcher.signatures:
            raise
        _complain(entry, error)  # The kernel was compiled, and only saving it failed.
    dispatcher.disable_compile()
    return dispatcher


def _complain(entry: Entry, error: Exception) -> None:
    reason = "another process holds its lock" if isinstance(error, locket.LockError) else error
    _announce(f"Cannot keep compiled kernels in {entry.root}: {reason}. The work goes on.", entry.root)


def _announce(message: str, topic: object = None) -> None:
    """Log a warning, unless this process has already logged one on the same topic. The default topic is the message."""
    if (topic or message) not in _announced:
        _announced.add(topic or message)
        _log.warning(message)
