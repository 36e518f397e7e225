"""Find the answer in a model's reply, by the rule in docs/puzzles.md.

The harnesses reasoning-gym, lighteval, inspect_ai and Math-Verify have similar rules.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from enum import StrEnum
from typing import Any, NamedTuple

from queens_core.problem import OPEN
from queens_jobs.formats.notation import BROKEN, Written, board_of, cell_series
from queens_jobs.puzzle_sets.board_text import NO_SOLUTION, boards_in, from_zero

# What begins thinking, and what ends it. The sources are Mistral's card of Magistral Small 1.1, Google's "Gemma 4
# Prompt Formatting", and OpenAI's "Harmony Response Format". A server may strip Harmony's special tokens.
_THINKING = {
    r"<think>": r"</think>",
    r"<thinking>": r"</thinking>",
    r"\[think\]": r"\[/think\]",
    r"<\|channel>thought": r"<channel\|>",
    r"<\|channel\|>(?:analysis|commentary)": r"<\|channel\|>final[ <|>\w]{0,30}?<\|message\|>",
    r"analysis(?<=\Aanalysis)\w": r"assistantfinal",
}
_THINKING_BEGINS, _THINKING_ENDS = (re.compile("|".join(side)) for side in (_THINKING, _THINKING.values()))
_END_OF_TURN = re.compile(r"<\|return\|>|<\|end\|>|<turn\|>")
_MARK = re.compile(r"(?P<tag><answer>)|(?P<boxed>\\boxed ?\{)|(?P<label>\banswer\**(?: ?:| is\b\**:?))")
_MENTION = re.compile(r"[ `\"]+(?!row|col|queen)[a-z]{2}")  # what follows a tag that is only spoken of
_SAYS_NONE = re.compile(r"\b(?:none|impossible|i give up)\b|\[\s*+[-\d\]]")
_END_OF_TAG = re.compile(r"</?answer>|\Z")
_BRACE = re.compile(r"(?<!\\)[{}]")
# A label marks the first text that follows it, to the end of that line. The label also marks the next lines, but stops
# before a line that is blank or has a word of prose.
_LABELLED = re.compile(r"[\s*]*+(?:```\w*\s*)?.*(?:\n(?=.*\S)(?!.*(?<![\\{a-z])(?!row|col|queen)[a-z]{3}).*)*")
_NUMPY_LIST = re.compile(r"\[\s*-?[0-9]{1,9}(\s+-?[0-9]{1,9})*\s*\]")


class FoundBy(StrEnum):
    LIST = "list"  # The answer is a list of numbers, not text.
    THINKING = "thinking"  # The thinking never ends, so there is no answer.
    TAG = "tag"
    BOXED = "boxed"
    LABEL = "label"
    LAST_BOARD = "last_board"  # The text has no marked answer.


class Reading(NamedTuple):
    columns: list[int] | None  # from 0, with OPEN for a row that does not have one queen; None if there is no one board
    found_by: FoundBy


def parsed(value: Any) -> Any:
    """Return the list or dict that a string encodes, as JSON or as NumPy prints it, or else the value itself."""
    if isinstance(value, str) and value.startswith(("[", "{")):
        if _NUMPY_LIST.fullmatch(value):
            return list(map(int, value[1:-1].split()))
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def read_answer(answer: Any, n: int) -> Reading:
    """Return the board that an answer gives for a puzzle of size `n`, and how the board was found."""
    if isinstance(answer := _unwrapped(answer), str):
        text = _END_OF_TURN.sub("", _THINKING_ENDS.split(answer.lower())[-1]).strip()
        if _THINKING_BEGINS.search(text):
            return Reading(None, FoundBy.THINKING)
        before, _, last = text.rpartition("```json")
        is_object = isinstance(answer := parsed(last.strip("`\n")), dict) and ("answer" in answer or not before)
        return read_answer(answer, n) if is_object else _in_reply(text, n)
    if isinstance(answer, list) and set(map(type, answer)) == {int}:
        if len(answer) != n * n or n == 1 or len(set(answer)) == 1:
            return Reading(from_zero(Written(answer), n), FoundBy.LIST)
        return _reading((cells := cell_series(answer, n)) and board_of(cells, n).columns, FoundBy.LIST)
    if isinstance(answer, list) and all(
        item.keys() <= {"row", "col", "column"} for item in answer if isinstance(item, dict)
    ):
        text = json.dumps(answer, default=str, ensure_ascii=False).lower()
        return _reading(_only_board(boards_in(text, n), n), FoundBy.LIST)
    return _in_reply(str(answer) if isinstance(answer, int | float) else "", n)


def _unwrapped(answer: Any) -> Any:
    """Return the answer inside any objects, messages and one-element lists, or None for any other object.

    Of several messages, or several blocks in a message, the last is taken, and of several `choices` the first.
    """
    while True:
        if isinstance(answer := parsed(answer), dict):
            key = next((key for key in ("answer", "choices", "message", "content", "text") if key in answer), None)
            answer = answer[key][:1] if key == "choices" and isinstance(answer[key], list) else answer.get(key)
        elif isinstance(answer, list) and answer and _wraps(answer[-1], len(answer) == 1):
            answer = answer[-1]
        else:
            return answer


def _wraps(last: Any, is_alone: bool) -> bool:
    is_message = isinstance(last, dict) and not last.keys().isdisjoint(("role", "type", "content", "text"))
    return is_message or (is_alone and isinstance(last, str | list | dict))


def _in_reply(text: str, n: int) -> Reading:
    marked = list(_marked_answers(text))[::-1]
    for kind in (FoundBy.TAG, FoundBy.BOXED, FoundBy.LABEL):
        for answer in (answer for mark, answer in marked if mark == kind):
            boards, says_none = boards_in(answer, n), _SAYS_NONE.search(answer)
            if kind == FoundBy.LABEL:  # A label may only introduce a remark, such as "rows 0, 1, 2, 3 are used".
                boards = [board for board in boards if not _is_heading(board, n)]
                says_none = _SAYS_NONE.match(answer.lstrip("* \n"))
            if boards or says_none:
                return _reading(_only_board(boards, n), kind)
    if empty := [mark for mark, answer in marked if mark != FoundBy.LABEL and answer.strip()]:
        return Reading(None, empty[0])
    return _reading(_last_whole_board(boards_in(text, n), n), FoundBy.LAST_BOARD)


def _reading(board: list[int] | None, found_by: FoundBy) -> Reading:
    return Reading(board and [OPEN if column == BROKEN else column for column in board], found_by)


def _marked_answers(text: str) -> Iterator[tuple[FoundBy, str]]:
    """Yield the kind of each mark, with the text that it marks. A mark inside a tag or a box is part of that text."""
    position = 0
    while mark := _MARK.search(text, position):
        if mark["tag"]:
            end = next(_END_OF_TAG.finditer(text, mark.end()))
            position = mark.end() if end[0] != "</answer>" and _MENTION.match(text, mark.end()) else end.start()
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
    """Return the board that a marked answer gives, perhaps in several forms, or None if it gives none or several."""
    boards = [board for board in boards if not _is_heading(board, n)] or boards
    if not boards or NO_SOLUTION in boards or any(board != boards[0] for board in boards):
        return None
    return boards[0]


def _last_whole_board(boards: list[list[int]], n: int) -> list[int] | None:
    """Return the last board with n rows of which none is OPEN, or else the last board, unless NO_SOLUTION follows."""
    for board in reversed(boards):
        if board == NO_SOLUTION:
            return None
        if len(board) == n and OPEN not in board and not _is_heading(board, n):
            return board
    return boards[-1] if boards else None
