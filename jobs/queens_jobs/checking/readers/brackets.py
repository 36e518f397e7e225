"""Nested brackets in text, as Python, NumPy, Java, Prolog and others print them, as lists and mappings."""

import re
from dataclasses import dataclass, field
from typing import Any

from queens_jobs.checking.readers.model import is_value, refusal

_TOKEN = re.compile(r"""(?<![\w.])[a-z_][\w.]{0,40}\(|[\[\](){}:=]|"[^"]*"|'[^']*'|[^\s,;|"':=()\[\]{}]+""")
_OPENING = re.compile(r"[\[({]")
_NUMPY_SCALAR = re.compile(r"np\.\w{1,12}\(([^()\[]{1,40})\)")
_INDEX = re.compile(r"(?<=[a-z])\[([0-9]{1,7})\]")  # q[3] is a name
_REMARK = re.compile(r"\s*(?!\.\.\.)[^\s0-9\])}'\"][^\])}'\"]*")
_COLON = object()
_MAX_DEPTH = 30


class _List(list[Any]):
    line = 0


class _Mapping(dict[Any, Any]):
    line = 0


@dataclass
class _Open:
    opening: str
    line: int
    text: str
    items: list[Any] = field(default_factory=list)

    def closed(self) -> Any:
        items = self.items
        containers = [item for item in items if isinstance(item, list | dict)]
        if len(self.opening) > 1 and containers and containers == items[:1]:  # array([...], dtype=int8)
            return items[0]
        colons = [place for place, item in enumerate(items[1:-1], 1) if item is _COLON]
        value: _List | _Mapping
        if colons and (self.opening == "{" or (self.opening == "[" and len(items) == 3 * len(colons) > 3)):
            value = _Mapping((str(items[place - 1])[:100], items[place + 1]) for place in colons)
            if len(value) * 3 != len(items):
                raise refusal(self.line, self.text, "expected each key of the mapping once, and one value for each")
        else:
            value = _List(item for item in items if item is not _COLON)
        value.line = self.line
        return value


class Brackets:
    def __init__(self, n: int) -> None:
        self._n = n
        self._open: list[_Open] = []

    @property
    def are_open(self) -> bool:
        return bool(self._open)

    def feed(self, line: int, text: str) -> tuple[list[Any], str]:
        """The outermost values that end on this line, and the text outside all brackets."""
        if not _OPENING.search(text) and (not self._open or self._is_remark(text)):
            return [], text
        text = _INDEX.sub(r"_\1", _NUMPY_SCALAR.sub(r"\1", text.replace("=>", ":")))
        ended, outside, position = list[Any](), [], 0
        while position < len(text):
            found = (_TOKEN if self._open else _OPENING).search(text, position)
            if not self._open:
                outside.append(text[position : found.start() if found else None])
            if found is None:
                break
            token, position = found[0], found.end()
            if token in "])}":
                value = self._open.pop().closed()
                (self._open[-1].items if self._open else ended).append(value)
            elif token[-1] in "[({":
                if len(self._open) == _MAX_DEPTH:
                    raise refusal(line, text, f"brackets are nested more than {_MAX_DEPTH} deep")
                self._open.append(_Open(token, line, text))
            elif token == "..." and self._n != 3 and self._open[-1].opening == "[":
                raise refusal(line, text, "the ... stands for solutions that were not printed; save them all")
            else:
                self._open[-1].items.append(_COLON if token in ":=" else token.strip("\"'"))
        return ended, " () ".join(outside)

    def _is_remark(self, text: str) -> bool:
        """A line of words between the boards of a list, as when a log is mixed in."""
        inner = self._open[-1]
        between_boards = inner.opening == "[" and inner.items and isinstance(inner.items[-1], list | dict)
        return bool(between_boards and _REMARK.fullmatch(text) and not is_value(text.strip(" \t,")))

    def finish(self) -> None:
        if self._open:
            last = self._open[-1]
            raise refusal(last.line, last.text, "a bracket opens here and does not close; is the file cut short?")
