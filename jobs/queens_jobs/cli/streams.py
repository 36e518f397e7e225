"""Handle standard streams that are closed or unread. Such a stream must not stop a job or change its exit code."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO, cast

import click

from queens_core.problem import InputError
from queens_jobs.storage.input_files import refuse_to_replace


class _TolerantFile(io.FileIO):
    """A file that drops a write which raises one of `ignored_errors`. Any other OSError is raised only once."""

    ignored_errors: tuple[type[OSError], ...] = ()

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except self.ignored_errors:
            return len(data)
        except OSError:
            self.ignored_errors = (OSError,)  # report the error once, and not again when Python exits
            raise


def _reopened(descriptor: int, ignored_error: type[OSError], **options: Any) -> io.TextIOWrapper:
    raw = _TolerantFile(descriptor, "w", closefd=False)
    raw.ignored_errors = (ignored_error,)
    return io.TextIOWrapper(io.BufferedWriter(raw), **options)


def prepare_streams() -> None:
    """Replace the standard streams with streams that tolerate a closed descriptor or a closed pipe."""
    # The next file to be opened would take a closed descriptor 0, 1 or 2, and would then receive our output.
    # `os.open` takes the lowest free descriptor, so this loop fills the closed ones with the null device.
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    sys.stdin = sys.stdin or io.TextIOWrapper(io.BufferedReader(io.FileIO(0, closefd=False)))
    # Losing a result to a full disk is a failure. Losing a message is not, so stderr ignores every OSError.
    sys.stdout = _reopened(1, BrokenPipeError, encoding="utf-8", errors="surrogateescape", line_buffering=os.isatty(1))
    sys.stderr = _reopened(2, OSError, errors="backslashreplace", line_buffering=True)


def refuse_to_replace_inputs(to: str | None) -> None:
    flags = click.get_current_context().params
    refuse_to_replace(to, *(flags.get(name) for name in ("board", "cluster", "scheduler_file")))


def sink_for(to: str | None, form: str | None) -> str | BinaryIO:
    """Return the path that --to names, or binary stdout if --to is absent or is "-"."""
    if to and to != "-":
        refuse_to_replace_inputs(to)
        return to
    if form == "parquet" and sys.stdout.isatty():
        raise InputError("Parquet is not for a terminal; give --to FILE, or redirect the output")
    return sys.stdout.buffer


@contextmanager
def until_unread() -> Iterator[None]:
    """End the block quietly when stdout's reader closes the pipe, as `head` does.

    Use this for a command whose only work is its output. Other commands carry on, and their output is dropped.
    """
    raw = cast(Any, sys.stdout.buffer).raw
    raw.ignored_errors = ()
    try:
        with suppress(BrokenPipeError):
            yield
    finally:
        raw.ignored_errors = (BrokenPipeError,)
