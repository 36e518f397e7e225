"""Symmetry for whole arrays of boards. An array has a field for each row of the board, and no orbit field."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from queens_core.board_arrays import BoardArray
from queens_core.problem import MAX_N
from queens_core.symmetry.one_board import FLIP_COLUMNS, FLIP_ROWS, TRANSPOSE

Field = NDArray[np.int8]
# Images as `queens_core.symmetry.one_board.images` numbers them, ordered so that a class of size k is the first k.
DISTINCT_FIRST = (0, 1, 4, 5, 2, 3, 6, 7)


def _rows_of_column(boards: BoardArray, column: int) -> Field:
    """One field of the transposed boards. These passes are vectorised, which makes them faster than one scatter."""
    rows = np.zeros(boards.shape[1], np.int8)
    for row in range(1, len(boards)):
        rows += (boards[row] == column).view(np.int8) * np.int8(row)
    return rows


def image_of(boards: BoardArray, image: int) -> BoardArray:
    n = len(boards)
    if image & TRANSPOSE and n > MAX_N:
        boards = np.argsort(boards, axis=0).astype(boards.dtype)
    elif image & TRANSPOSE:
        fields = np.ascontiguousarray(boards)
        boards = np.array([_rows_of_column(fields, column) for column in range(n)])
    if image & FLIP_COLUMNS:
        boards = n - 1 - boards
    return boards[::-1] if image & FLIP_ROWS else boards


def all_images(boards: BoardArray) -> list[BoardArray]:
    found = []
    for source in (boards, image_of(boards, TRANSPOSE)):
        mirrored = image_of(source, FLIP_COLUMNS)
        found += [source, source[::-1], mirrored, mirrored[::-1]]
    return found


def image_fields(classes: BoardArray, rows: Sequence[int]) -> Iterator[list[Field]]:
    """Every member of each class once, an image at a time, and only these rows of it.

    Here the array has its field of orbits, and is reordered.
    """
    n, count = len(classes) - 1, classes.shape[1]
    # With the few symmetric classes at the end, those that have a given image are a slice.
    symmetric = np.flatnonzero(classes[n] < 8)
    moved = np.union1d(symmetric, np.arange(count - len(symmetric), count))
    classes[:, moved] = classes[:, moved[np.argsort(-classes[n, moved], kind="stable")]]
    needed = {*rows, *(n - 1 - row for row in rows)}
    fields = {0: {row: classes[row] for row in needed}}
    fields[TRANSPOSE] = {row: _rows_of_column(classes[:n], row) for row in needed}
    for image in (0, TRANSPOSE):
        fields[image | FLIP_COLUMNS] = {row: np.int8(n - 1) - field for row, field in fields[image].items()}
    for index, image in enumerate(DISTINCT_FIRST):
        source, members = fields[image & ~FLIP_ROWS], np.count_nonzero(classes[n] > index)
        yield [source[n - 1 - row if image & FLIP_ROWS else row][:members] for row in rows]


def expand(boards: BoardArray, orbits: NDArray[np.int8]) -> BoardArray:
    """Every member of each class, once."""
    images, pieces = all_images(boards), []
    for index, image in enumerate(DISTINCT_FIRST):
        repeats = np.flatnonzero(orbits <= index)
        # Symmetric boards are rare in a large run, and slicing round them is much faster than masking.
        starts, stops = [0, *(repeats + 1).tolist()], [*repeats.tolist(), len(orbits)]
        pieces += [images[image][:, start:stop] for start, stop in zip(starts, stops, strict=True)]
    return np.concatenate(pieces, axis=1)


def orbits_if_least(boards: BoardArray) -> NDArray[np.int8]:
    """Each board's class size if it is the least of its class, else 0."""
    least, symmetries = np.ones(boards.shape[1], bool), np.ones(boards.shape[1], np.int8)
    for image in all_images(boards)[1:]:
        equal = np.ones(boards.shape[1], bool)
        for own, other in zip(boards, image, strict=True):
            least &= ~(equal & (other < own))
            equal &= other == own
        symmetries += equal
    return np.where(least, 8 // symmetries, 0).astype(np.int8)


def least_images(boards: BoardArray) -> BoardArray:
    """That of each board. They may be of any size, in a type that is wide enough."""
    least, each = boards, np.arange(boards.shape[1])
    for image in all_images(boards)[1:]:
        differs_at = (image != least).argmax(axis=0)
        least = np.where(image[differs_at, each] < least[differs_at, each], image, least)
    return least


def classes_of(boards: BoardArray) -> BoardArray:
    """The boards that are the least of their class, with a field of orbits."""
    orbits = orbits_if_least(boards)
    return np.vstack([boards, orbits])[:, orbits > 0]
