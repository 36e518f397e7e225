"""Find the solutions in a stored run that satisfy extra constraints (placed queens and blocked squares).

A run usually stores only one board of each symmetry class, so a matching solution may be stored rotated or reflected.
Instead of transforming every stored board in all eight ways, this module transforms the constraints. Only the stored
boards that satisfy the transformed constraints are then transformed into solutions.
"""

from collections.abc import Callable, Iterator
from itertools import product
from operator import and_

import numpy as np

from queens_core.board_arrays import BoardArray, keeping
from queens_core.problem import Problem, make_problem, require_symmetry
from queens_core.symmetry.in_bulk import distinct_images, image_of
from queens_core.symmetry.one_board import square_image
from queens_jobs.model.job import Job
from queens_jobs.reading.reader import Reader, reading
from queens_jobs.storage import parts
from queens_jobs.storage.pinned import PinnedRun

# How many boards `_sorted` aims to sort in its first pass over the run, and the limit to which later passes grow.
_PASS_BOARDS = 1 << 16, 1 << 22


def wanted_problem(job: Job, asked: Problem, unique: bool = False) -> Problem | None:
    """Return the job's problem with the constraints of `asked` added, or None if `asked` has none.

    `unique` means that the caller wants symmetry classes, which constraints rule out.
    """
    own = job.problem
    if not asked.constrained:
        return None
    if unique:
        require_symmetry(asked)
    return make_problem(own.n, own.queens + asked.queens, own.blocks + asked.blocks)


def _before(wanted: Problem, image: int) -> Problem:
    """Return the constraints that a board must satisfy so that it satisfies `wanted` after symmetry `image`."""
    n = wanted.n
    origin = {square_image(square, n, image): square for square in product(range(n), range(n))}
    return make_problem(n, [origin[queen] for queen in wanted.queens], [origin[block] for block in wanted.blocks])


def part_matches(run: PinnedRun, job: Job, wanted: Problem, task: int) -> Iterator[BoardArray]:
    """Yield the solutions in one task's part that satisfy `wanted`, as one (n, boards) array per Parquet row group.

    A row group is skipped unread, and yields nothing, if its Parquet statistics show that it has no match.
    """
    problems = [_before(wanted, image) for image in range(8 if job.unique else 1)]
    n, masks = wanted.n, [problem.masks() for problem in problems]
    with reading(run, task) as part:
        for group in range(part.num_row_groups):
            spans = parts.column_spans(part, group)
            if not (possible := {image for image, own in enumerate(masks) if all(map(and_, own, spans))}):
                continue
            array = parts.read_group(part, group)
            images = distinct_images(array[n] if job.unique else np.ones_like(array[0]))
            kept = ((image, is_new & keeping(array, problems[image])) for image, is_new in images if image in possible)
            yield np.hstack([image_of(array[:n].take(np.flatnonzero(own), axis=1), image) for image, own in kept])


def matches(reader: Reader, wanted: Problem) -> Iterator[BoardArray]:
    """Yield each solution of the run that satisfies `wanted` once. A run of classes gives them out of order."""
    for task in reader.tasks:
        yield from part_matches(reader.pinned, reader.job, wanted, task)


def matches_in_order(reader: Reader, wanted: Problem) -> Iterator[BoardArray]:
    """Like `matches`, but in lexicographic order. A run of symmetry classes may be read several times."""
    return _sorted(lambda: matches(reader, wanted), reader.n) if reader.job.unique else matches(reader, wanted)


def _sorted(read_all: Callable[[], Iterator[BoardArray]], n: int) -> Iterator[BoardArray]:
    """Yield the boards of `read_all()`, which must all be different, in lexicographic order and in bounded memory.

    `read_all` is called once per pass. Each pass keeps the smallest boards that come after the boards already yielded.
    """
    after, room = b"", _PASS_BOARDS[0]
    while True:
        # `kept` holds every key so far that lies strictly between `after` and `before`. None means no upper bound.
        kept, before = [np.empty(0, f"S{n}")], None
        for array in read_all():
            # A board's key is its columns as a byte string. NumPy drops trailing zero bytes, so columns count from 1.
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
