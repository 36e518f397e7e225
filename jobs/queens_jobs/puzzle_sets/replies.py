"""Find the answer in a model's reply: drop the thinking, then take the last marked answer.

A mark is an `<answer>` tag, a `\\boxed{}`, or a label such as "Answer:" or "the answer is". docs/puzzles.md gives the
full rule. The harnesses reasoning-gym, lighteval, inspect_ai and Math-Verify have similar rules.

A board lists the column of each row's queen. In place of a column, OPEN marks a row that has no usable column.
"""

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from queens_jobs.puzzle_sets.board_text import BROKEN, NO_SOLUTION, boards_in
from queens_jobs.puzzle_sets.boards import OPEN

_MARK = re.compile(r"(?P<tag><answer>)|(?P<boxed>\\boxed ?\{)|(?P<label>\banswer\**(?: ?:| is\b\**:?))")
# Text that begins like this after a label is an attempt to answer, even if the text holds no board.
_ATTEMPT = re.compile(r"[\s*]*+(?:none\b|impossible\b|\[)")
_END_OF_TAG = re.compile(r"</?answer>|\Z")
_BRACE = re.compile(r"(?<!\\)[{}]")
# A label marks the first text that follows it, to the end of that line. The label also marks the next lines, but stops
# before a line that is blank or has a word of prose.
_LABELLED = re.compile(r"[\s*]*+(?:```\w*\s*)?.*(?:\n(?=.*\S)(?!.*(?<![\\{a-z])(?!row|col)[a-z]{3}).*)*")


class FoundBy(StrEnum):
    """How an answer was found: as a list, by its mark (TAG, BOXED or LABEL), as the last board, or not at all."""

    LIST = "list"  # The answer is a list of numbers, not text.
    THINKING = "thinking"  # A <think> tag is never closed, so there is no answer.
    TAG = "tag"
    BOXED = "boxed"
    LABEL = "label"
    LAST_BOARD = "last_board"  # The text has no marked answer, so its last board is taken.


class Reading(NamedTuple):
    """The board that was read from an answer, and how the board was found."""

    # Columns count from 0, with OPEN for a row that does not have exactly one queen. None means that the answer could
    # not be read as a single board.
    columns: list[int] | None
    found_by: FoundBy


class _Marked(NamedTuple):
    """One marked answer in a reply: the kind of mark, the text that it marks, and the boards in that text."""

    mark: FoundBy
    text: str
    boards: list[list[int]]

    @property
    def is_only_prose(self) -> bool:
        """Return whether the mark is a label that introduces no answer, as in "the answer is unique"."""
        return self.mark == FoundBy.LABEL and not self.boards and not _ATTEMPT.match(self.text)


def read_reply(reply: str, n: int) -> Reading:
    """Return the board that a model's reply gives as its final answer for size `n`, and how the board was found.

    Everything up to the last </think> is dropped, and a <think> that is never closed means no answer. The last marked
    answer is taken or, if there is none, the last board in the text, with a preference for complete boards. A label
    that is followed only by prose is ignored. If such a label is the last mark, tags and boxes are preferred to labels.
    If no single board can be read, the result's `columns` is None.
    """
    text = reply.lower().rpartition("</think>")[2]
    if "<think>" in text:
        return Reading(None, FoundBy.THINKING)
    marked = [_Marked(mark, answer, boards_in(answer, n)) for mark, answer in _marked_answers(text) if answer.strip()]
    answers = [one for one in marked if not one.is_only_prose]
    if marked and marked[-1].is_only_prose:
        # The reply goes on to discuss its answer, so its other labels may be prose too. Prefer tags and boxes.
        answers = [one for one in answers if one.mark != FoundBy.LABEL] or answers
    if answers:
        return _reading(_only_board(answers[-1].boards, n), answers[-1].mark)
    return _reading(_last_whole_board(boards_in(text, n), n), FoundBy.LAST_BOARD)


def _reading(board: list[int] | None, found_by: FoundBy) -> Reading:
    """Return `board` and `found_by` as a `Reading`, with OPEN (no queen) in place of each BROKEN (badly drawn) row."""
    return Reading(board and [OPEN if column == BROKEN else column for column in board], found_by)


def _marked_answers(text: str) -> Iterator[tuple[FoundBy, str]]:
    """Yield the kind of each mark in `text`, with the text that it marks.

    A mark inside a tag or a box is not yielded separately, because it is part of the outer answer.
    """
    position = 0
    while mark := _MARK.search(text, position):
        if mark["tag"]:
            position = next(_END_OF_TAG.finditer(text, mark.end())).start()
        elif mark["boxed"]:
            position = _closing_brace(text, mark.end())
        else:
            next_mark = _MARK.search(text, mark.end())
            position = next(_LABELLED.finditer(text, mark.end(), next_mark.start() if next_mark else len(text))).end()
        yield FoundBy(mark.lastgroup or ""), text[mark.end() : position]


def _closing_brace(text: str, start: int) -> int:
    """Return the index of the "}" that matches the "{" just before `start`, or len(text) if there is none."""
    depth = 1
    for brace in _BRACE.finditer(text, start):
        depth += 1 if brace[0] == "{" else -1
        if depth == 0:
            return brace.start()
    return len(text)


def _is_heading(board: list[int], n: int) -> bool:
    """Return whether n > 1 and `board` is 0, 1, ..., n-1. That list labels rows or columns, and is never a solution."""
    return n > 1 and board == list(range(n))


def _only_board(boards: list[list[int]], n: int) -> list[int] | None:
    """Return the single board that a marked answer gives, from the list of all boards found in that answer.

    The same board may appear more than once, for example as a list and as a grid. The list 0, 1, ..., n-1 is taken for
    row or column labels, and is ignored if there is any other board. Return None if there is no board, if the boards
    differ, or if NO_SOLUTION (a statement that there is no solution) is among them.
    """
    boards = [board for board in boards if not _is_heading(board, n)] or boards
    if not boards or NO_SOLUTION in boards or any(board != boards[0] for board in boards):
        return None
    return boards[0]


def _last_whole_board(boards: list[list[int]], n: int) -> list[int] | None:
    """Return the last board that has `n` rows, none of them OPEN, and is not just the labels 0, 1, ..., n-1.

    A BROKEN (badly drawn) row does not disqualify a board. If no board qualifies, return the last board of any kind.
    Return None if `boards` is empty, or if it has a NO_SOLUTION (a statement that there is no solution) that no
    qualifying board follows.
    """
    for board in reversed(boards):
        if board == NO_SOLUTION:
            return None
        if len(board) == n and OPEN not in board and not _is_heading(board, n):
            return board
    return boards[-1] if boards else None
