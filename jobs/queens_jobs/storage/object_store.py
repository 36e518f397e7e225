"""A run in S3, or in another store that pyarrow.fs knows. Each process finds its own credentials."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self
from urllib.parse import parse_qsl, urlsplit

import pyarrow as pa
from pyarrow import fs

from queens_core.puzzle import InputError
from queens_jobs.model.errors import cause

_S3_OPTIONS = ("endpoint_override", "region", "scheme")


@dataclass(frozen=True)
class ObjectStore:
    uri: str
    s3_options: tuple[tuple[str, str], ...]  # settled by the driver, so that all workers reach the same store

    @classmethod
    def from_uri(cls, uri: str) -> Self:
        parts = urlsplit(uri)
        options = dict(parse_qsl(parts.query))
        # A secret key may hold a slash, which ends the authority early: so look for the "@" in the whole.
        if ":" in parts.netloc and "@" in uri:
            raise InputError("keep credentials out of the address: give them in the environment or a profile")
        if parts.scheme != "s3":
            if options:
                raise InputError("only s3:// addresses take options")
            store = cls(uri.rstrip("/"), ())
        else:
            if unknown := sorted(options.keys() - _S3_OPTIONS):
                raise InputError(f"an s3:// address takes {', '.join(_S3_OPTIONS)}, not {', '.join(unknown)}")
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
        try:
            system, root = self.arrow()
            bucket = root.split("/")[0]
            missing = self.uri.startswith("s3:") and system.get_file_info(bucket).type == fs.FileType.NotFound
        except (OSError, pa.ArrowException) as error:
            raise InputError(f"cannot reach {self}: {cause(error)}. Check the endpoint and the credentials") from None
        if missing:
            raise InputError(f"the bucket {bucket} does not exist; create it, or check the endpoint")

    def __str__(self) -> str:
        return self.uri

    def arrow(self) -> tuple[fs.FileSystem, str]:
        return _connect(self)

    def _locate(self, name: str) -> tuple[fs.FileSystem, str]:
        system, root = self.arrow()
        return system, f"{root}/{name}".rstrip("/")

    def read(self, name: str) -> bytes | None:
        try:
            with self.open(name) as file:
                return file.read()
        except FileNotFoundError:
            return None

    def open(self, name: str) -> pa.NativeFile:
        system, path = self._locate(name)
        return system.open_input_file(path)

    def sizes(self, folder: str = "") -> dict[str, int]:
        system, path = self._locate(folder)
        entries = system.get_file_info(fs.FileSelector(path, allow_not_found=True))
        return {entry.base_name: entry.size or 0 for entry in entries}

    @contextmanager
    def draft(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(prefix="queens-") as folder:
            yield Path(folder, "draft")

    def publish(self, draft: Path, name: str) -> None:
        # Closing a stream commits whatever it has been given, so it gets the whole file in one call. If a piece
        # of that fails to upload, closing fails too and no object appears.
        system, path = self._locate(name)
        with pa.memory_map(str(draft)) as source, system.open_output_stream(path, compression=None) as sink:
            sink.write(source.read_buffer())

    def move(self, name: str, to: str) -> None:
        system, path = self._locate(name)
        system.move(path, self._locate(to)[1])

    def delete(self, name: str) -> None:
        system, path = self._locate(name)
        with suppress(FileNotFoundError):
            system.delete_file(path)

    def free_bytes(self) -> None:
        return None


@cache
def _connect(store: ObjectStore) -> tuple[fs.FileSystem, str]:
    if not store.uri.startswith("s3:"):
        return fs.FileSystem.from_uri(store.uri)
    root, options = store.uri.removeprefix("s3://"), dict(store.s3_options)
    if not options.keys() & {"region", "endpoint_override"}:
        options["region"] = fs.resolve_s3_region(root.split("/")[0])
    retries = fs.AwsStandardS3RetryStrategy(max_attempts=3)
    return fs.S3FileSystem(**options, connect_timeout=5, request_timeout=30, retry_strategy=retries), root
