"""Keep a command from writing over a file that it reads."""

import os

from queens_core.problem import InputError


def refuse_to_replace(to: object, *inputs: object) -> None:
    """Raise InputError if `to` is also one of the inputs, by any path or link. Values that name no file are ignored."""
    if output := _regular_file(to):
        for source in filter(None, map(_regular_file, inputs)):
            if os.path.samefile(output, source):
                raise InputError(f"writing {to} would destroy the input {source}; write it somewhere else")


def _regular_file(name: object) -> str | None:
    if not isinstance(name, str | os.PathLike):
        return None
    path = os.path.expanduser(name)
    return path if os.path.isfile(path) else None
