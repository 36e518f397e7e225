"""Retry an operation on a store while it fails for a reason that may pass, such as a shared disk's failover."""

import errno
import random
import time
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")
PATIENCE_SECONDS = 90
_PAUSE_SECONDS = 0.25, 4  # the first and the longest limit on a random pause; the limit doubles each time
# Network file systems report a lost server with the first five. The others say that this machine is short of something.
_PASSING_ERRORS = (
    *(errno.EIO, errno.ESTALE, errno.ETIMEDOUT, errno.ENOTCONN, errno.ESHUTDOWN),
    *(errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EAGAIN),
)


def _is_passing_disk_error(error: OSError) -> bool:
    return error.errno in _PASSING_ERRORS


def retried(
    operation: Callable[[], Result],
    patient: bool = True,
    may_pass: Callable[[OSError], bool] = _is_passing_disk_error,
) -> Result:
    """Call `operation` again while its error `may_pass`, for up to `PATIENCE_SECONDS`, and return its result."""
    # Each call of tenacity would leave a thread-local object as garbage. On Python 3.11, collecting one while Dask's
    # profiler lists the threads deadlocks the worker (https://github.com/python/cpython/issues/106883).
    deadline, pause = time.monotonic() + PATIENCE_SECONDS, _PAUSE_SECONDS[0]
    while True:
        try:
            return operation()
        except OSError as error:
            if not (patient and may_pass(error)) or time.monotonic() >= deadline:
                raise
        time.sleep(random.SystemRandom().uniform(0, pause))
        pause = min(2 * pause, _PAUSE_SECONDS[1])
