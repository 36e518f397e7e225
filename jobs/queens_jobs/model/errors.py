"""Expected failures. Bad input is `queens_core.InputError`."""


class RunError(RuntimeError):
    """Work that could not be done, or a result that is at fault. The message names the cause and the remedy."""


def cause(error: BaseException) -> str:
    """An exception as one line."""
    if isinstance(error, OSError) and error.strerror:
        text = error.strerror + (f": {error.filename}" if error.filename else "")
    else:
        text = str(error) if isinstance(error, OSError | RunError) else f"{type(error).__name__}: {error}"
    return " ".join(text.split())
