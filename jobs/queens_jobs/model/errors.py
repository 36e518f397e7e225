"""Expected failures. Bad input is `queens_core.InputError`."""


class RunError(RuntimeError):
    """Work that could not be done, or a result that is at fault. The message names the cause and the remedy."""


class LeaseLost(RunError):
    """The run directory is no longer this driver's, so the same command would not resume it."""


def first_few(problems: list[str]) -> str:
    if len(problems) > 3:
        problems = [*problems[:3], f"and {len(problems) - 3} more"]
    return "\n".join(problems)


def cause(error: BaseException) -> str:
    """An exception as one line."""
    if isinstance(error, OSError) and error.strerror:
        text = error.strerror + (f": {error.filename}" if error.filename else "")
    else:
        text = str(error) if isinstance(error, OSError | RunError) else f"{type(error).__name__}: {error}"
    return " ".join(text.split())
