"""The solutions of a run that keep further constraints, in whichever orientation they are stored.

The constraints are turned eight ways, and only the rows that meet them are turned back.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import product
from operator import and_
from typing import NamedTuple

import numpy as np

from queens_core.board_arrays import BoardArray, keeping
from queens_core.problem import Masks, Problem, SquareLike, make_problem, require_symmetry
from queens_core.symmetry.in_bulk import DISTINCT_FIRST, image_of
from queens_core.symmetry.one_board import square_image
from queens_jobs.formats.board_files import read_problem
from queens_jobs.model.job import Job
from queens_jobs.model.options import Location
from queens_jobs.reading.reader import Reader, reading
from queens_jobs.storage import parts
from queens_jobs.storage.pinned import PinnedRun

_PASS_BOARDS = 1 << 16, 1 << 22  # sorted in one pass over the run: few at first, and then up to the second


class _Turn(NamedTuple):
    image: int
    problem: Problem  # what a stored board must keep, for that image of it to be wanted
    masks: Masks


def wanted_problem(
    job: Job, queens: Iterable[SquareLike], blocks: Iterable[SquareLike], board: Location | None, unique: bool = False
) -> Problem | None:
    """The run's own constraints with these; None if there are no further ones."""
    own = job.problem
    asked = read_problem(own.n, queens, blocks, board)
    if not asked.constrained:
        return None
    if unique:
        require_symmetry(asked)
    return make_problem(own.n, own.queens + asked.queens, own.blocks + asked.blocks)


def _turn(wanted: Problem, image: int) -> _Turn:
    n = wanted.n
    origin = {square_image(square, n, image): square for square in product(range(n), range(n))}
    problem = make_problem(n, [origin[queen] for queen in wanted.queens], [origin[block] for block in wanted.blocks])
    return _Turn(image, problem, problem.masks())


def part_matches(run: PinnedRun, job: Job, wanted: Problem, task: int) -> Iterator[BoardArray]:
    """An array for each row group that its statistics do not rule out."""
    n = wanted.n
    turns = [_turn(wanted, image) for image in (DISTINCT_FIRST if job.unique else [0])]
    with reading(run, task) as part:
        for group in range(part.num_row_groups):
            spans = parts.column_spans(part, group)
            possible = [turn for turn in turns if all(map(and_, turn.masks, spans))]
            if not possible:
                continue
            array, found = parts.read_group(part, group), []
            for image, problem, _ in possible:
                keeps = keeping(array, problem)
                if job.unique:
                    keeps &= array[n] > DISTINCT_FIRST.index(image)
                found.append(image_of(array[:n].take(np.flatnonzero(keeps), axis=1), image))
            yield np.hstack(found)


def matches(reader: Reader, wanted: Problem) -> Iterator[BoardArray]:
    """Each once; in order only if the run stores every solution."""
    for task in reader.tasks:
        yield from part_matches(reader.pinned, reader.job, wanted, task)


def matches_in_order(reader: Reader, wanted: Problem) -> Iterator[BoardArray]:
    return _sorted(lambda: matches(reader, wanted), reader.n) if reader.job.unique else matches(reader, wanted)


def _sorted(read_all: Callable[[], Iterator[BoardArray]], n: int) -> Iterator[BoardArray]:
    """In bounded memory: each pass keeps the least boards that come after those of the pass before."""
    after, room = b"", _PASS_BOARDS[0]
    while True:
        kept, before = [np.empty(0, f"S{n}")], None  # `kept` holds every key between `after` and `before`
        for array in read_all():
            # NumPy drops a string's trailing zero bytes, so columns count from 1.
            keys = np.add(array.T, 1, order="C").view(f"S{n}").ravel()
            keys = keys[keys > after]
            kept.append(keys if before is None else keys[keys < before])
            if sum(map(len, kept)) > 2 * room:
                least = np.partition(np.concatenate(kept), room)
                kept, before = [least[:room]], least[room]
        keys = np.sort(np.concatenate(kept))
        yield keys.view(np.int8).reshape(-1, n).T - 1
        if before is None:
            return
        after, room = keys[-1], min(8 * room, _PASS_BOARDS[1])
