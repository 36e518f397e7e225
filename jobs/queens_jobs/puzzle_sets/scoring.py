"""Score answers against their puzzles."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from queens_core.problem import MAX_N, OPEN, InputError
from queens_core.rules import Boards
from queens_jobs.formats.templates import whole
from queens_jobs.formats.text import shown
from queens_jobs.model.results import Score, ScoreByGivens
from queens_jobs.puzzle_sets.errors import Error, errors_of
from queens_jobs.puzzle_sets.files import read_rows
from queens_jobs.puzzle_sets.replies import FoundBy, parsed, read_answer

_ROWS_AT_ONCE = 1 << 14
_IDS_SHOWN = 10
_VERDICTS = ["right" if error == Error.NONE else error.name.lower() for error in Error]


class _Puzzles(NamedTuple):
    ids: pa.ChunkedArray
    boards: Boards
    completions: NDArray[np.int64]


def score_answers(puzzle_table: Any, answer_table: Any) -> Score:
    """Judge every answer against the puzzle that has the same id. `queens_jobs.score` describes the tables."""
    with _naming(puzzle_table, "the puzzles"):
        puzzles = _read_puzzles(puzzle_table)
    with _naming(answer_table, "the answers"):
        answers = _read_answers(answer_table, puzzles.boards.shape[1])
        places = pc.index_in(answers["id"], puzzles.ids.combine_chunks())
        if places.null_count:
            unknown = answers["id"].filter(places.is_null())
            raise InputError(
                f"no puzzle has the id {shown(unknown[0].as_py())!r}; answers with an unknown id: {len(unknown):,}"
            )
    owners, boards = places.to_numpy(), _as_array(answers["board"], puzzles.boards.shape[1])
    errors = np.where(
        answers["board"].is_valid().to_numpy(), errors_of(puzzles.boards[owners], boards), np.int8(Error.UNREADABLE)
    )
    answered, firsts = np.unique(owners, return_index=True)
    is_right, givens = errors[firsts] == Error.NONE, (puzzles.boards[answered] != OPEN).sum(axis=1)
    found = _different_in_each(owners[errors == Error.NONE], boards[errors == Error.NONE], len(puzzles.ids))
    if len(too_many := np.flatnonzero(found > puzzles.completions)):
        raise InputError(f"puzzle {puzzles.ids[too_many[0]]} has more right answers than its `completions` value")
    unanswered = np.setdiff1d(np.arange(len(puzzles.ids)), answered, assume_unique=True)
    return Score(
        puzzles=len(puzzles.ids),
        answers=len(owners),
        accuracy=float(is_right.sum() / max(1, len(answered))),
        coverage=float((found / puzzles.completions).sum() / max(1, len(answered))),
        unanswered=len(unanswered),
        first_unanswered=puzzles.ids.take(unanswered[:_IDS_SHOWN]).to_pylist(),
        errors={error.name.lower(): int((errors == error).sum()) for error in Error if error != Error.NONE},
        by_givens=[
            ScoreByGivens(int(number), int((givens == number).sum()), float(is_right[givens == number].mean()))
            for number in np.unique(givens)
        ],
        unmarked=pc.sum(pc.equal(answers["found_by"], FoundBy.LAST_BOARD.value), min_count=0).as_py(),
        details=answers.add_column(2, "verdict", pa.array(_VERDICTS).take(errors)),
    )


@contextmanager
def _naming(table: Any, role: str) -> Iterator[None]:
    """Put the table's path, or else `role`, before the message of an InputError that does not yet name the file."""
    try:
        yield
    except InputError as error:
        name = table if isinstance(table, str) or hasattr(table, "__fspath__") else role
        raise InputError(str(error) if str(error).startswith("cannot read") else f"{name}: {error}") from None


def _different_in_each(owners: NDArray[np.int32], boards: Boards, puzzles: int) -> NDArray[np.intp]:
    """Return the number of different boards of each puzzle. `boards[i]` belongs to the puzzle `owners[i]`."""
    pairs = np.hstack([owners.astype(np.int32)[:, None].view(np.int8), boards])
    _, firsts = np.unique(pairs.view(f"V{pairs.shape[1]}"), return_index=True)
    return np.bincount(owners[firsts], minlength=puzzles)


def _read_puzzles(table: Any) -> _Puzzles:
    n = 0

    def convert(row: Sequence[Any]) -> tuple[list[int], int]:
        nonlocal n
        board, completions = parsed(row[1]), whole(row[2]) or 0
        n = n or (min(len(board), MAX_N) if isinstance(board, list) else 0)
        is_board = isinstance(board, list) and len(board) == n and set(map(type, board)) == {int}
        has_valid_columns = is_board and min(board) >= OPEN and max(board) < n
        if not (has_valid_columns and completions > 0):
            raise InputError(
                f"puzzle {shown(row[0])} must be a list of {n or 'n'} columns from 0, with -1 for an open row, "
                f"and have 1 or more completions; it has {shown(row[1], 140)} and {shown(row[2])}"
            )
        return board, completions

    rows = _gather(read_rows(table, ("id", "puzzle", "completions")), convert, "completions", pa.int64())
    if len(rows) == 0:
        raise InputError("there are no puzzles")
    puzzles = _Puzzles(rows["id"], _as_array(rows["board"], n), rows["completions"].to_numpy())
    ids, counts = pc.value_counts(puzzles.ids).flatten()
    if len(ids) < len(puzzles.ids):
        raise InputError(f"several puzzles have the id {ids[counts.to_numpy().argmax()]}")
    return puzzles


def _read_answers(table: Any, n: int) -> pa.Table:
    """Return a table with the columns id, board and found_by. The board is null if the answer could not be read."""
    return _gather(read_rows(table, ("id", "answer")), lambda row: read_answer(row[1], n), "found_by", pa.string())


def _gather(
    rows: Iterable[Sequence[Any]], convert: Callable[[Sequence[Any]], tuple[Any, Any]], name: str, kind: pa.DataType
) -> pa.Table:
    """Return a table of each row's id and of the two values that `convert` gives: a board, and one called `name`.

    Only one batch of rows at a time is held as Python objects.
    """
    schema = pa.schema({"id": pa.string(), "board": pa.list_(pa.int16()), name: kind})
    rows, batches = iter(rows), []
    while some := list(islice(rows, _ROWS_AT_ONCE)):
        boards, others = zip(*map(convert, some), strict=True)
        batches.append(pa.record_batch([[_id_text(row[0]) for row in some], boards, others], schema=schema))
    return pa.Table.from_batches(batches, schema)


def _as_array(boards: pa.ChunkedArray, n: int) -> Boards:
    """Convert a column of lists to an array. A board that is null, or whose length is not `n`, gets no queens."""
    fits = pc.fill_null(pc.equal(pc.list_value_length(boards), n), False)
    array = np.full((len(boards), n), OPEN, np.int8)
    array[fits.to_numpy()] = pc.list_flatten(boards.filter(fits)).to_numpy().reshape(-1, n)
    return array


def _id_text(value: Any) -> str:
    """Return an id as a string, so that 7, "7" and 7.0 all give "7"."""
    text = str(value).strip().encode(errors="backslashreplace").decode()  # Arrow cannot hold JSON's lone surrogates.
    return text.removesuffix(".0") if text[:-2].isdecimal() else text
