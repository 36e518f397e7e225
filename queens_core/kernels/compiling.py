"""Compile each kernel once for a machine, and keep the result outside the installed package."""

import hashlib
import inspect
import logging
import os
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import locket
import numba

from queens_core.fingerprint import source_fingerprint
from queens_core.kernels.tier import CPU_FEATURES, CPU_NAME, TIER

_log = logging.getLogger("queens")
_announced: set[str] = set()


def helper(function: Callable[..., Any]) -> Any:
    """A function for kernels to call. It is inlined, and owns no array, so it needs no reference counts."""
    return numba.njit(forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True, _nrt=False)(function)


def kernel(signature: str, purpose: str) -> Callable[[Callable[..., Any]], Any]:
    """A function for Python to call, without the GIL, on arrays that the caller owns. It is ready on import."""

    def build(function: Callable[..., Any]) -> Any:
        options = {"nogil": True, "no_cfunc_wrapper": True, "error_model": "numpy", "_nrt": False}
        folder = _cache_folder(Path(inspect.getfile(function)).parent)
        if folder is None:
            _announce(f"Compiling {purpose}; set NUMBA_CACHE_DIR to a writable folder to do this only once.")
            return numba.njit(signature, **options)(function)
        compiled = folder / f"{function.__module__}.{function.__name__}.compiled"
        # Of several workers that start together, one compiles and the others then find its result.
        with locket.lock_file(folder / "lock"):
            if not compiled.exists():
                _announce(f"Compiling {purpose} for this CPU ({TIER}). This takes some seconds, once.")
            users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
            try:
                dispatcher = numba.njit(cache=True, **options)(function)
            finally:
                numba.config.CACHE_DIR = users_folder
            dispatcher.compile(signature)
            dispatcher.disable_compile()
            compiled.touch()
        return dispatcher

    return build


def _announce(message: str) -> None:
    if message not in _announced:
        _announced.add(message)
        _log.warning(message)


@cache
def _cache_folder(package: Path) -> Path | None:
    # Numba misses edits to a callee in another file, so the folder's name covers all the source involved.
    sources = source_fingerprint(package), source_fingerprint(Path(__file__).parent)
    key = repr((sources, str(package), CPU_NAME, CPU_FEATURES, numba.__version__, sys.version))
    name = f"{TIER}-{hashlib.sha256(key.encode()).hexdigest()[:16]}"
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
