"""Standard streams that may be closed. Nobody reading must neither stop a job nor change its exit code."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO, cast

import click

from queens_core.problem import InputError
from queens_jobs.storage.input_files import refuse_to_replace


class _Forgiving(io.FileIO):
    forgives: tuple[type[OSError], ...] = ()

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except self.forgives:
            return len(data)
        except OSError:
            self.forgives = (OSError,)  # it is reported once, and not again as Python exits
            raise


def _reopened(descriptor: int, forgives: type[OSError], **options: Any) -> io.TextIOWrapper:
    raw = _Forgiving(descriptor, "w", closefd=False)
    raw.forgives = (forgives,)
    return io.TextIOWrapper(io.BufferedWriter(raw), **options)


def prepare_streams() -> None:
    # A closed descriptor would go to the next file that is opened, and messages with it. The lowest free one is used.
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    sys.stdin = sys.stdin or io.TextIOWrapper(io.BufferedReader(io.FileIO(0, closefd=False)))
    # A result that meets a full disk is lost, which is a failure. A message is not worth one.
    sys.stdout = _reopened(1, BrokenPipeError, encoding="utf-8", errors="surrogateescape", line_buffering=os.isatty(1))
    sys.stderr = _reopened(2, OSError, errors="backslashreplace", line_buffering=True)


def sink_for(to: str | None, form: str | None) -> str | BinaryIO:
    """Return the path or the stream that --to names. A file that another flag gives as an input is refused."""
    if to and to != "-":
        flags = click.get_current_context().params
        refuse_to_replace(to, *(flags.get(name) for name in ("board", "cluster", "scheduler_file")))
        return to
    if form == "parquet" and sys.stdout.isatty():
        raise InputError("Parquet is not for a terminal; give --to FILE, or redirect the output")
    return sys.stdout.buffer


@contextmanager
def until_unread() -> Iterator[None]:
    """For a command whose output is all its work: it ends well once the reader has seen enough, as `head` does."""
    raw = cast(Any, sys.stdout.buffer).raw
    raw.forgives = ()
    try:
        with suppress(BrokenPipeError):
            yield
    finally:
        raw.forgives = (BrokenPipeError,)
