"""Find the boards that a list repeats, and the boards that it lacks, with only a small part of the list in memory.

A board's *key* is a few 64-bit words that identify it. The key's hash chooses one of several temporary files, called
buckets, so equal boards meet in one bucket. Repeats are then found by comparing keys, not just hashes.
"""

import hashlib
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, NamedTuple

import numpy as np
from numpy.typing import NDArray

_BUCKET_BITS = 6
_IN_MEMORY = 1 << 17  # a bucket stays in memory until it has this many bytes
_WORDS = 4  # the most 64-bit words in a key


class Repeat(NamedTuple):
    line: int  # the position in the list of a board that repeats an earlier one
    first_line: int  # the position at which that board first appeared


class Duplicates(NamedTuple):
    different: int  # the number of different boards
    repeats: int  # the number of boards that equal an earlier one
    first_repeats: list[Repeat]


def _keys(boards: NDArray[np.integer]) -> NDArray[np.uint64]:
    """Return each board's key: its columns as bytes, padded to whole words, or beyond n=32 their SHA-256."""
    count, n = boards.shape
    if n > 8 * _WORDS:
        digests = b"".join(hashlib.sha256(board.tobytes()).digest() for board in boards.astype(np.int32))
        return np.frombuffer(digests, np.uint64).reshape(count, _WORDS)
    keys = np.zeros((count, -(-n // 8) * 8), np.uint8)
    keys[:, :n] = boards
    return keys.view(np.uint64)


def _hashes(keys: NDArray[np.uint64]) -> NDArray[np.uint64]:
    hashes = np.zeros(len(keys), np.uint64)
    for word in keys.T:
        hashes = (hashes ^ word) * np.uint64(0x9E3779B97F4A7C15)
        hashes = (hashes ^ hashes >> 32) * np.uint64(0xD6E8FEB86659FD93)
    return hashes


class DuplicateFinder:
    def __init__(self, buckets: list[IO[bytes]], hashes: IO[bytes]) -> None:
        self._buckets, self._sorted_hashes, self._width = buckets, hashes, 2

    def add(self, lines: NDArray[np.int64], boards: NDArray[np.integer]) -> None:
        keys = _keys(boards)
        self._width = keys.shape[1] + 1
        buckets = (_hashes(keys) >> 64 - _BUCKET_BITS).astype(np.uint8)
        records = np.column_stack([keys, lines.astype(np.uint64)])[np.argsort(buckets, kind="stable")]
        ends = np.cumsum(np.bincount(buckets, minlength=len(self._buckets)))
        for bucket, share in zip(self._buckets, np.split(records, ends[:-1]), strict=True):
            bucket.write(share.tobytes())

    def find(self, shown: int) -> Duplicates:
        """Count the boards, and list the first `shown` repeats. Call this once, after the last `add`."""
        total = repeats = 0
        first_repeats: list[Repeat] = []
        for bucket in self._buckets:
            bucket.seek(0)
            records = np.frombuffer(bucket.read(), np.uint64).reshape(-1, self._width)
            hashes = _hashes(records[:, :-1])
            rising = np.sort(hashes)
            self._sorted_hashes.write(rising.tobytes())
            suspects = records[np.isin(hashes, rising[1:][rising[1:] == rising[:-1]], kind="sort")]
            suspects = suspects[np.lexsort(suspects.T[::-1])]
            _, firsts, sizes = np.unique(suspects[:, :-1], axis=0, return_index=True, return_counts=True)
            lines, first_lines = np.delete(suspects[:, -1], firsts), np.repeat(suspects[firsts, -1], sizes - 1)
            earliest = np.argsort(lines, kind="stable")[:shown]
            first_repeats += map(Repeat, lines[earliest].tolist(), first_lines[earliest].tolist())
            total, repeats = total + len(records), repeats + len(lines)
        self._sorted_hashes.flush()
        return Duplicates(total - repeats, repeats, sorted(first_repeats)[:shown])

    def lacks(self, boards: NDArray[np.integer]) -> NDArray[np.bool_]:
        """Return for each row of `boards` whether it was never added. Call this after `find`.

        True is always right. An absent board gets False if two hashes collide, which has a chance of 1 in 2^64.
        """
        if self._sorted_hashes.seek(0, 2) == 0:
            return np.ones(len(boards), bool)
        known, hashes = np.memmap(self._sorted_hashes, np.uint64, "r"), _hashes(_keys(boards))
        order = np.argsort(hashes)  # so that the search goes through the file once
        absent = np.empty(len(boards), bool)
        absent[order] = known.take(np.searchsorted(known, hashes[order]), mode="clip") != hashes[order]
        return absent


@contextmanager
def duplicate_finder() -> Iterator[DuplicateFinder]:
    with ExitStack() as files:
        buckets = [files.enter_context(tempfile.SpooledTemporaryFile(_IN_MEMORY)) for _ in range(1 << _BUCKET_BITS)]
        yield DuplicateFinder(list(buckets), files.enter_context(tempfile.TemporaryFile()))
