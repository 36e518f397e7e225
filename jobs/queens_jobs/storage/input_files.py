"""Recognise the files that a caller gives, and keep a command from writing over a file that it reads."""

import os

from queens_core.problem import InputError


def is_binary_file(file: object, method: str) -> bool:
    """Return whether `file` is open for bytes and has a `method` such as "read". Wrappers share no class."""
    return hasattr(file, method) and not hasattr(file, "encoding")


def refuse_to_replace(to: object, *inputs: object) -> None:
    """Raise InputError if `to` is the same regular file as one of the `inputs`, even by another path or a link."""
    if output := _regular_file(to):
        for source in filter(None, map(_regular_file, inputs)):
            if os.path.samefile(output, source):
                raise InputError(f"writing {to} would destroy the input {source}; write it somewhere else")


def _regular_file(name: object) -> str | None:
    if not isinstance(name, str | os.PathLike):
        return None
    path = os.path.expanduser(name)
    return path if os.path.isfile(path) else None
