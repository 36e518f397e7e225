"""The errors for expected failures of a run. Bad input raises `queens_core.InputError` instead."""


class RunError(RuntimeError):
    """Raised when work fails, or when a result turns out to be wrong.

    The message names the cause and the remedy. Work that a stored run has already finished is kept.
    """


class LeaseLost(RunError):
    """Raised when this driver no longer holds the run directory, so repeating the command would not resume the run."""


def first_few(faults: list[str]) -> str:
    if len(faults) > 3:
        faults = [*faults[:3], f"and {len(faults) - 3} more"]
    return "\n".join(faults)


def cause(error: BaseException) -> str:
    """Describe an exception in one line, for use in an error message."""
    if isinstance(error, OSError) and error.strerror:
        text = error.strerror + (f": {error.filename}" if error.filename else "")
    else:
        text = str(error) if isinstance(error, OSError | RunError) else f"{type(error).__name__}: {error}"
    return " ".join(text.split())
