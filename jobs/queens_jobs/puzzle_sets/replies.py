"""Find the answer in a model's reply: drop the thinking, then take the last marked answer.

docs/puzzles.md has the rule. The harnesses reasoning-gym, lighteval, inspect_ai and Math-Verify have similar ones.
"""

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from queens_jobs.puzzle_sets.board_text import BROKEN, NO_SOLUTION, boards_in
from queens_jobs.puzzle_sets.boards import OPEN

_MARK = re.compile(r"(?P<tag><answer>)|(?P<boxed>\\boxed ?\{)|(?P<label>\banswer\**(?: ?:| is\b\**:?))")
_ATTEMPT = re.compile(r"[\s*]*+(?:none\b|impossible\b|\[)")  # an answer, although it is no board
_END_OF_TAG = re.compile(r"</?answer>|\Z")
_BRACE = re.compile(r"(?<!\\)[{}]")
# A label marks the first line after it that is not blank, and further lines up to one that is blank or has a word.
_LABELLED = re.compile(r"[\s*]*+(?:```\w*\s*)?.*(?:\n(?=.*\S)(?!.*(?<![\\{a-z])(?!row|col)[a-z]{3}).*)*")


class FoundBy(StrEnum):
    """The step of the rule that decided what the answer is."""

    LIST = "list"  # the answer is a list of numbers, and not a text
    THINKING = "thinking"  # the thinking never ends, so there is no answer
    TAG = "tag"
    BOXED = "boxed"
    LABEL = "label"
    LAST_BOARD = "last_board"  # the text has no mark


class Reading(NamedTuple):
    columns: list[int] | None  # from 0, with OPEN for a row without one queen; None if the answer is not one board
    found_by: FoundBy


class _Marked(NamedTuple):
    mark: FoundBy
    text: str
    boards: list[list[int]]

    @property
    def is_only_prose(self) -> bool:
        """Whether this only has the words of a label, as "the answer is unique" does."""
        return self.mark == FoundBy.LABEL and not self.boards and not _ATTEMPT.match(self.text)


def read_reply(reply: str, n: int) -> Reading:
    text = reply.lower().rpartition("</think>")[2]
    if "<think>" in text:
        return Reading(None, FoundBy.THINKING)
    marked = [_Marked(mark, answer, boards_in(answer, n)) for mark, answer in _marked_answers(text) if answer.strip()]
    answers = [one for one in marked if not one.is_only_prose]
    if marked and marked[-1].is_only_prose:  # the reply talks on about its answer, so its labels are in doubt
        answers = [one for one in answers if one.mark != FoundBy.LABEL] or answers
    if answers:
        return _reading(_only_board(answers[-1].boards, n), answers[-1].mark)
    return _reading(_last_whole_board(boards_in(text, n), n), FoundBy.LAST_BOARD)


def _reading(board: list[int] | None, found_by: FoundBy) -> Reading:
    return Reading(board and [OPEN if column == BROKEN else column for column in board], found_by)


def _marked_answers(text: str) -> Iterator[tuple[FoundBy, str]]:
    """Yield each mark with the text that it marks. A mark inside a tag or a box is a part of the outer answer."""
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
    """Return the position of the brace that closes the one before `start`, or else the end of the text."""
    depth = 1
    for brace in _BRACE.finditer(text, start):
        depth += 1 if brace[0] == "{" else -1
        if depth == 0:
            return brace.start()
    return len(text)


def _is_heading(board: list[int], n: int) -> bool:
    """Return whether these are the numbers of the rows or the columns, which are never a solution."""
    return n > 1 and board == list(range(n))


def _only_board(boards: list[list[int]], n: int) -> list[int] | None:
    """Return the board of a marked answer. The same board may be given twice, as a list and as a grid."""
    boards = [board for board in boards if not _is_heading(board, n)] or boards
    if not boards or NO_SOLUTION in boards or any(board != boards[0] for board in boards):
        return None
    return boards[0]


def _last_whole_board(boards: list[list[int]], n: int) -> list[int] | None:
    """Return the last board that has a queen in each row. If there is none, return the last board of any kind."""
    for board in reversed(boards):
        if board == NO_SOLUTION:
            return None
        if len(board) == n and OPEN not in board and not _is_heading(board, n):
            return board
    return boards[-1] if boards else None
