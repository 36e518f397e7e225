"""Read the board in an answer, which is a list of numbers or a model's reply."""

import json
import re
from contextlib import suppress
from typing import Any

from queens_jobs.puzzle_sets.boards import from_zero, queens_of_cells
from queens_jobs.puzzle_sets.replies import FoundBy, Reading, read_reply

_NUMPY_LIST = re.compile(r"\[\s*-?[0-9]{1,9}(\s+-?[0-9]{1,9})*\s*\]")


def parsed(value: Any) -> Any:
    """Return the list or dict that a string encodes, such as "[1, 3]" or "[1 3]". Return any other value unchanged.

    CSV holds a list as JSON text or, if pandas wrote the file, in the form that NumPy prints.
    """
    if isinstance(value, str) and value.startswith(("[", "{")):
        if _NUMPY_LIST.fullmatch(value):
            return list(map(int, value[1:-1].split()))
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def read_answer(answer: Any, n: int) -> Reading:
    """Return the board that an answer gives for a puzzle of size `n`, and how the board was found.

    The answer may be a list (of columns, n² cells, pairs or rows), a model's reply, or a chat message that holds one. A
    list or a message may also be given as JSON text. If no single board can be read, the result's `columns` is None.
    """
    answer = _unwrapped(parsed(answer))
    if isinstance(answer, list) and set(map(type, answer)) == {int}:
        columns = queens_of_cells(answer, n) if len(answer) == n * n > 1 else from_zero(answer, n)
        return Reading(columns, FoundBy.LIST)
    if isinstance(answer, list):  # A list of pairs, of rows or of floats is read as if it were text.
        reading = read_reply(f"<answer>{json.dumps(answer, default=str, ensure_ascii=False)}</answer>", n)
        return Reading(reading.columns, FoundBy.LIST)
    return read_reply(answer if isinstance(answer, str) else json.dumps(answer, default=str), n)


def _unwrapped(answer: Any) -> Any:
    """Return the reply inside any one-element lists and chat messages, in which evaluation harnesses wrap replies.

    If there are several messages, or several blocks in one message, the last one is the reply. If that one has no text,
    like a block of thinking, return None. Any other value, including a list of one number, is returned unchanged.
    """
    while True:
        if _is_message(answer):
            answer = answer.get("content", answer.get("text"))
        elif isinstance(answer, list) and answer and _is_message(answer[-1]):
            answer = answer[-1]
        elif isinstance(answer, list) and len(answer) == 1 and isinstance(answer[0], str | list | dict):
            answer = answer[0]
        else:
            return answer


def _is_message(value: Any) -> bool:
    return isinstance(value, dict) and not value.keys().isdisjoint(("role", "type", "content", "text"))
