"""Keep a run in S3, or in another object store that `pyarrow.fs` supports. Each process finds its own credentials.

When the store is busy or down, operations wait and retry. Small operations are retried in Python, so that Ctrl-C can
end the wait. A stream (a long read or a large upload) cannot be restarted halfway, so streams use a second client,
which retries each request by itself for longer.
"""

import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Self, TypeVar
from urllib.parse import parse_qsl, urlsplit

import pyarrow as pa
from pyarrow import fs

from queens_core.problem import InputError
from queens_jobs.model.errors import cause
from queens_jobs.storage.retrying import retried
from queens_jobs.storage.stores import NO_TASK

Result = TypeVar("Result")
READ_BYTES = 8 << 20  # the size of a read from a stream; large, because each read is a request
_S3_OPTIONS = ("endpoint_override", "region", "scheme")
_ONE_REQUEST_BYTES = 10 << 20  # Arrow uploads a file of this size or more in several requests
# The AWS SDK's "default" strategy waits 25 ms * 2^k before retry k: in all, 0.35 s for 4 retries and 102 s for 12.
# The "standard" strategy is unsuitable: it has a quota of 100 retries for each client, and Arrow never refills it.
_RETRIES, _STREAM_RETRIES = 4, 12
# Arrow raises OSError for every failure, so only the message tells the kinds of failure apart.
_BUSY = (
    r"AWS Error (SLOW_DOWN|THROTTLING|SERVICE_UNAVAILABLE|INTERNAL_FAILURE|REQUEST_TIMEOUT"
    r"|UNKNOWN \(HTTP status (429|5..)\))"
)
_BUSY_OR_DOWN = f"{_BUSY}|AWS Error NETWORK_CONNECTION"
_DENIED = "AWS Error ACCESS_DENIED"
_GONE = "AWS Error NO_SUCH_KEY"


@dataclass(frozen=True)
class ObjectStore:
    """A run directory in an object store. `stores.Store` documents the methods."""

    uri: str  # the address without its options, such as s3://bucket/run
    # (name, value) pairs for the endpoint, region and scheme. The driver resolves them, so that all workers reach the
    # same store.
    s3_options: tuple[tuple[str, str], ...]
    patient: bool = True

    @classmethod
    def from_uri(cls, uri: str) -> Self:
        """Return the store at an address such as `s3://bucket/run?region=eu-west-1`, after checking that it answers."""
        if not uri.isprintable():
            raise InputError(f"{uri!r} has a character that an address cannot hold")
        try:
            parts = urlsplit(uri, allow_fragments=False)  # in S3, a # is an ordinary character of the key
        except ValueError as error:
            raise InputError(f"the address cannot be read: {error}") from None
        options = dict(parse_qsl(parts.query, keep_blank_values=True))
        # A secret key may contain a slash, which ends `netloc` before the "@". So look for the "@" in the whole URI.
        if ":" in parts.netloc and "@" in uri:
            raise InputError("keep credentials out of the address: give them in the environment or a profile")
        if parts.scheme != "s3":
            if "?" in uri or "#" in uri:
                raise InputError("only s3:// addresses take options, or may hold a #")
            store = cls(uri.rstrip("/"), ())
        else:
            if unknown := sorted(options.keys() - _S3_OPTIONS):
                raise InputError(f"an s3:// address takes {', '.join(_S3_OPTIONS)}, not {', '.join(unknown)}")
            if "?" in uri and not (options and all(options.values())):
                raise InputError(f"in {uri}, each option after the ? needs a value")
            if not parts.netloc:
                raise InputError(f"{uri} names no bucket")
            for option, variables in (
                ("endpoint_override", ("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL")),
                ("region", ("AWS_REGION", "AWS_DEFAULT_REGION")),
            ):
                if value := next(filter(None, map(os.environ.get, variables)), None):
                    options.setdefault(option, value)
            store = cls(f"s3://{parts.netloc}{parts.path}".rstrip("/"), tuple(sorted(options.items())))
        store._check_reachable()
        return store

    def _check_reachable(self) -> None:
        """Retry a busy store, but not a failed connection: an endpoint that has never answered is likely mistyped."""
        try:
            bucket = self._locate("")[1].split("/")[0]
            is_empty = not self._retry(self.hasty().sizes, _BUSY)
            may_lack_bucket = is_empty and self.uri.startswith("s3:")
            missing = may_lack_bucket and self._retry(lambda: self._is_bucket_missing(bucket), _BUSY)
        except (OSError, pa.ArrowException) as error:
            raise InputError(f"cannot reach {self}: {cause(error)}. Check the endpoint and the credentials") from None
        if missing:
            raise InputError(f"the bucket {bucket} does not exist; create it, or check the endpoint")

    def _is_bucket_missing(self, bucket: str) -> bool:
        try:
            return self._locate("")[0].get_file_info(bucket).type == fs.FileType.NotFound
        except OSError as error:
            if _DENIED in str(error):  # the credentials cover only a prefix of the bucket
                return False
            raise

    def __str__(self) -> str:
        return self.uri

    @property
    def canonical_path(self) -> str:
        return f"{dict(self.s3_options).get('endpoint_override', '')} {self.uri}"

    def hasty(self) -> Self:
        return replace(self, patient=False)

    def child(self, name: str) -> Self:
        return replace(self, uri=f"{self.uri}/{name}")

    def arrow(self) -> tuple[fs.FileSystem, str]:
        return _connect(self.uri, self.s3_options, streams=True)

    def _locate(self, name: str, streams: bool = False) -> tuple[fs.FileSystem, str]:
        system, root = _connect(self.uri, self.s3_options, streams=streams)
        return system, f"{root}/{name}".rstrip("/")

    def _retry(self, operation: Callable[[], Result], transient: str = _BUSY_OR_DOWN) -> Result:
        return retried(operation, self.patient, lambda error: bool(re.search(transient, str(error))))

    def _if_present(self, name: str, operation: Callable[[fs.FileSystem, str], Result]) -> Result | None:
        """Return `operation(file_system, path)` for the file `name`, with retries, or None if the file does not exist.

        If the credentials may list only a prefix of the bucket, S3 reports a missing object as "access denied". So
        after that error, a listing of the directory decides whether the file exists.
        """
        try:
            return self._retry(lambda: operation(*self._locate(name)))
        except FileNotFoundError:
            return None
        except OSError as error:
            folder, _, base = name.rpartition("/")
            if _GONE in str(error):  # the object was deleted between Arrow's requests for its length and its bytes
                return None
            if _DENIED in str(error) and base not in self.sizes(folder):
                return None
            raise

    def create(self) -> None:
        """Do nothing, because an object store has no directories to create."""

    def is_folder(self) -> bool:
        return bool(self.sizes())

    def has(self, name: str) -> bool:
        return bool(self._if_present(name, lambda system, path: system.get_file_info(path).is_file))

    def read(self, name: str) -> bytes | None:
        def read_whole(system: fs.FileSystem, path: str) -> bytes:
            with system.open_input_file(path) as file:
                return file.read()

        return self._if_present(name, read_whole)

    def open(self, name: str) -> pa.NativeFile:
        system, path = self._locate(name, streams=True)
        return system.open_input_file(path)

    def fetch(self, name: str, to: Path) -> None:
        with self.open(name) as source, to.open("wb") as sink:
            shutil.copyfileobj(source, sink, READ_BYTES)

    def sizes(self, folder: str = "") -> dict[str, int]:
        system, path = self._locate(folder)
        entries = self._retry(lambda: system.get_file_info(fs.FileSelector(path, allow_not_found=True)))
        return {entry.base_name: entry.size or 0 for entry in entries}

    @contextmanager
    def draft(self, task: int = NO_TASK) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(prefix="queens-") as folder:
            yield Path(folder, "draft")

    def publish(self, draft: Path, name: str) -> None:
        system, path = self._locate(name, streams=draft.stat().st_size >= _ONE_REQUEST_BYTES)

        def upload() -> None:
            # Closing a stream commits whatever was written to it, so the whole file is written in a single call.
            # If any of the file fails to upload, closing fails too and no object appears.
            with pa.memory_map(str(draft)) as source, system.open_output_stream(path, compression=None) as sink:
                sink.write(source.read_buffer())

        self._retry(upload)

    def move(self, name: str, to: str) -> None:
        system, path = self._locate(name, streams=True)
        system.move(path, self._locate(to)[1])

    def delete(self, name: str) -> None:
        self._if_present(name, lambda system, path: system.delete_file(path))

    def free_bytes(self) -> None:
        return None


@cache
def _connect(uri: str, s3_options: tuple[tuple[str, str], ...], *, streams: bool) -> tuple[fs.FileSystem, str]:
    """Return a file system and the run's path in it. For S3, `streams` selects the client that retries for longer."""
    if not uri.startswith("s3:"):
        return fs.FileSystem.from_uri(uri)
    root, options = uri.removeprefix("s3://"), dict(s3_options)
    if not options.keys() & {"region", "endpoint_override"}:
        options["region"] = fs.resolve_s3_region(root.split("/")[0])
    system = fs.S3FileSystem(
        **options,
        connect_timeout=5,
        request_timeout=30,
        retry_strategy=fs.AwsDefaultS3RetryStrategy(_STREAM_RETRIES if streams else _RETRIES),
        # Without `streams`, these two settings send a small file in one request. A large file needs the opposite of
        # both: otherwise, closing a stream after a failed write would make Arrow commit a truncated object.
        allow_delayed_open=not streams,
        background_writes=streams,
    )
    return system, root
