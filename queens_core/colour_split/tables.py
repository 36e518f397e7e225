"""One colour's table: its placements on given rows, counted by their odd columns and their even columns."""

from functools import cache
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from queens_core.colour_split import model
from queens_core.colour_split.halves import Halves, lines
from queens_core.kernels import bit_slices
from queens_core.kernels.bit_slices import Listed, Sliced, Unsorted
from queens_core.kernels.stacks import aligned
from queens_core.kernels.vectors import CHUNK, PIECE

WHITE, BLACK = 0, 1
EVEN, ODD = 0, 1
CELL = np.uint32
Half = TypeVar("Half", int, NDArray[np.int64])


def _held(colour: int, whites: Half, width: int) -> Half:
    """The lines of a half that the colour holds. Black holds what white leaves."""
    return whites if colour == WHITE else whites ^ (1 << width) - 1


def slots(halves: Halves, colour: int) -> NDArray[np.int32]:
    """For each set of columns that the colour may hold, its place in `halves`."""
    found = np.full(1 << halves.width, len(halves.members), np.int32)
    found[_held(colour, np.array(halves.members), halves.width)] = np.arange(len(halves.members))
    return found


def new_table(odd: Halves, even: Halves) -> NDArray[np.uint32]:
    width = -(-len(even.members) // PIECE) * PIECE
    return aligned(len(odd.members) * width, CELL).reshape(-1, width)


@cache
def _geometry(n: int, row_parity: int, column_parity: int) -> NDArray[np.int64]:
    """For each row of a half: its squares, and how far its first square lies along each family of diagonals.

    One colour has at most n diagonals each way, so they fit 32 bits.
    """
    squares = (1 << (n + 1 - column_parity) // 2) - 1
    rows = range(row_parity, n, 2)
    fields = [(squares, (row + column_parity) // 2, (column_parity - row + n - 1) // 2, row // 2) for row in rows]
    return np.array(fields, np.int64).reshape(-1, 4)


def rows_of(n: int, colour: int, column_parity: int, white_rows: int) -> NDArray[np.int64]:
    """The rows, in the form that kernels take, where the colour has a queen in a column of this parity.

    `white_rows` is the half with those rows' parity. Central rows attack most, so they come first.
    """
    parity = colour ^ column_parity
    geometry = _geometry(n, parity, column_parity)
    held = lines(_held(colour, white_rows, len(geometry)), parity)
    return geometry[[row // 2 for row in sorted(held, key=lambda row: abs(2 * row - n + 1))]]


def list_placements(n: int, rows: NDArray[np.int64], slot_of: NDArray[np.int32], kept: int) -> Listed:
    width, starts, walk = n - n // 2, np.empty(kept + 1, np.int64), np.empty((len(rows) + 1, 5), np.int64)
    room = int(1.5 * model.placements(n, width, len(rows))) + 16
    while True:
        unsorted = Unsorted(walk, np.empty(room, np.uint64), np.empty(room, np.int32))
        paths = np.empty(room, np.uint64)
        needed = bit_slices.list_placements(rows, width, slot_of, unsorted, Listed(paths, starts))
        if needed <= room:
            return Listed(paths[:needed].copy(), starts)
        room = needed


def slice_placements(n: int, colour: int, rows: NDArray[np.int64], slot_of: NDArray[np.int32], kept: int) -> Sliced:
    listed, width = list_placements(n, rows, slot_of, kept), n - n // 2
    depths = (listed.starts[1:] - listed.starts[:-1] + 7) >> 3
    positions = np.empty(kept, np.int64)
    positions[(-depths).argsort(kind="stable")] = np.arange(kept)
    pieces = (kept - np.bincount(depths).cumsum()[:-1] + PIECE - 1) // PIECE
    layer_starts, total = pieces.cumsum() - pieces, int(pieces.sum())
    chunks = -(-total * PIECE // CHUNK)
    targets = np.zeros(chunks * CHUNK // PIECE, np.int64)  # the padding adds nothing, to column 0
    targets[:total] = (np.arange(total) - layer_starts.repeat(pieces)) * PIECE
    bitmaps = aligned(chunks * width * width * CHUNK, np.uint8).reshape(chunks, width * width, CHUNK)
    sliced, diagonals = (
        Sliced(bitmaps, targets, positions, layer_starts),
        np.zeros((chunks, 2 * n + 1, CHUNK), np.uint8),
    )
    bit_slices.slice_placements(rows, _geometry(n, 1 - colour, ODD), listed, diagonals, sliced)
    return sliced
