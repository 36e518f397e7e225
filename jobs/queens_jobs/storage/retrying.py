"""Retry an operation on a store while it fails for a reason that may pass, such as a shared disk's failover."""

import errno
from collections.abc import Callable
from typing import TypeVar

import tenacity

Result = TypeVar("Result")
PATIENCE_SECONDS = 90
# Network file systems report a lost server with the first five. The others say that this machine is short of something.
_PASSING_ERRORS = (
    *(errno.EIO, errno.ESTALE, errno.ETIMEDOUT, errno.ENOTCONN, errno.ESHUTDOWN),
    *(errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EAGAIN),
)


def _is_passing_disk_error(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in _PASSING_ERRORS


def retried(
    operation: Callable[[], Result],
    patient: bool = True,
    may_pass: Callable[[BaseException], bool] = _is_passing_disk_error,
) -> Result:
    """Return the result of `operation`, and call it again for as long as it raises an error that `may_pass`.

    The last error is raised after `PATIENCE_SECONDS`, or at once if `patient` is false.
    """
    return tenacity.Retrying(
        retry=tenacity.retry_if_exception(may_pass),
        wait=tenacity.wait_random_exponential(multiplier=0.25, max=4),
        stop=tenacity.stop_after_delay(PATIENCE_SECONDS if patient else 0),
        reraise=True,
    )(operation)
