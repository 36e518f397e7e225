"""Make operations on the files under a directory fail with EIO, as they do on a troubled shared disk."""

import builtins
import errno
import io
import os
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import pyarrow as pa

READING = (os, "stat"), (os, "scandir"), (io, "open"), (builtins, "open")
WRITING = (os, "replace"), (os, "link"), (os, "mkdir"), (os, "unlink")


@contextmanager
def failing(root, should_fail, functions=READING):
    """Ask `should_fail()` at each use of the `functions` on a path under `root`, and at each of Arrow's reads there."""

    def check(path):
        if isinstance(path, str | os.PathLike) and os.fspath(path).startswith(str(root)) and should_fail():
            raise OSError(errno.EIO, os.strerror(errno.EIO), os.fspath(path))

    def checked(function):
        def call(*arguments, **keywords):
            check(arguments[0] if arguments else None)
            return function(*arguments, **keywords)

        return call

    class CheckedFile(io.FileIO):
        def read(self, size=-1):
            check(self.name)
            return super().read(size)

    with ExitStack() as patches:
        for module, name in functions:
            patches.enter_context(patch.object(module, name, checked(getattr(module, name))))
        patches.enter_context(patch.object(pa, "OSFile", checked(lambda path: pa.PythonFile(CheckedFile(path), "r"))))
        yield
