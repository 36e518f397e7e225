"""Rotating and reflecting whole arrays of boards. `classes` includes the field of orbits, and `boards` does not."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from queens_core.board_arrays import BoardArray
from queens_core.problem import MAX_N
from queens_core.symmetry.one_board import FLIP_COLUMNS, FLIP_ROWS, TRANSPOSE

Field = NDArray[np.int8]
# The numbers of the symmetries, in an order such that the first k give the k distinct boards of a class of size k.
_DISTINCT_FIRST = (0, 1, 4, 5, 2, 3, 6, 7)


def distinct_images(orbits: Field) -> Iterator[tuple[int, NDArray[np.bool_]]]:
    """Yield each symmetry's number, with a flag for each class: whether that symmetry gives a new member of it.

    Applying every symmetry to its flagged classes gives each of their solutions exactly once.
    """
    return ((image, orbits > index) for index, image in enumerate(_DISTINCT_FIRST))


def _rows_of_column(boards: BoardArray, column: int) -> Field:
    """Return, for each board, the row of the queen in `column`. This is one field of the transposed boards.

    One vectorised pass for each row is faster than a single scatter.
    """
    rows = np.zeros(boards.shape[1], np.int8)
    for row in range(1, len(boards)):
        rows += (boards[row] == column).view(np.int8) * np.int8(row)
    return rows


def image_of(boards: BoardArray, image: int) -> BoardArray:
    """Return the boards after applying symmetry number `image` to each. The result may be a view of `boards`."""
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
    """Return eight arrays: the boards under each symmetry, in the order of the symmetries' numbers."""
    found = []
    for source in (boards, image_of(boards, TRANSPOSE)):
        mirrored = image_of(source, FLIP_COLUMNS)
        found += [source, source[::-1], mirrored, mirrored[::-1]]
    return found


def image_fields(classes: BoardArray, rows: Sequence[int]) -> Iterator[list[Field]]:
    """For each of `distinct_images`, yield only the fields `rows` of its solutions. `classes` is reordered in place."""
    n, count = len(classes) - 1, classes.shape[1]
    # Move the few symmetric boards to the end, by falling class size. The boards that need a given symmetry are then a
    # slice from the start.
    symmetric = np.flatnonzero(classes[n] < 8)
    moved = np.union1d(symmetric, np.arange(count - len(symmetric), count))
    classes[:, moved] = classes[:, moved[np.argsort(-classes[n, moved], kind="stable")]]
    needed = {*rows, *(n - 1 - row for row in rows)}
    fields = {0: {row: classes[row] for row in needed}}
    fields[TRANSPOSE] = {row: _rows_of_column(classes[:n], row) for row in needed}
    for image in (0, TRANSPOSE):
        fields[image | FLIP_COLUMNS] = {row: np.int8(n - 1) - field for row, field in fields[image].items()}
    for image, is_new in distinct_images(classes[n]):
        source, members = fields[image & ~FLIP_ROWS], np.count_nonzero(is_new)
        yield [source[n - 1 - row if image & FLIP_ROWS else row][:members] for row in rows]


def expand(boards: BoardArray, orbits: NDArray[np.int8]) -> BoardArray:
    """Given one board of each class, return every solution of the classes once, grouped by symmetry and not sorted."""
    images, pieces = all_images(boards), []
    for image, is_new in distinct_images(orbits):
        repeats = np.flatnonzero(~is_new)
        # Symmetric boards are rare in a large run, and slicing round them is much faster than masking.
        starts, stops = [0, *(repeats + 1).tolist()], [*repeats.tolist(), len(orbits)]
        pieces += [images[image][:, start:stop] for start, stop in zip(starts, stops, strict=True)]
    return np.concatenate(pieces, axis=1)


def orbits_if_least(boards: BoardArray) -> NDArray[np.int8]:
    """Return, for each board, the size of its symmetry class if it is the smallest in that class, and otherwise 0."""
    least, symmetries = np.ones(boards.shape[1], bool), np.ones(boards.shape[1], np.int8)
    for image in all_images(boards)[1:]:
        equal = np.ones(boards.shape[1], bool)
        for own, other in zip(boards, image, strict=True):
            least &= ~(equal & (other < own))
            equal &= other == own
        symmetries += equal
    return np.where(least, 8 // symmetries, 0).astype(np.int8)


def least_images(boards: BoardArray) -> BoardArray:
    """Return the smallest image of each board. The boards may be of any size that the array's integer type can hold."""
    least, each = boards, np.arange(boards.shape[1])
    for image in all_images(boards)[1:]:
        differs_at = (image != least).argmax(axis=0)
        least = np.where(image[differs_at, each] < least[differs_at, each], image, least)
    return least


def classes_of(boards: BoardArray) -> BoardArray:
    """Return only the boards that are the smallest in their symmetry class, with an added field of class sizes."""
    orbits = orbits_if_least(boards)
    return np.vstack([boards, orbits])[:, orbits > 0]
