"""JSON, JSON Lines, and the SVG that `show` draws."""

import json
import re
from collections.abc import Iterator
from typing import Any

from queens_core.puzzle import InputError
from queens_jobs.checking.readers import phrases
from queens_jobs.checking.readers.model import Claim, claim_of, refusal
from queens_jobs.checking.readers.source import Source
from queens_jobs.checking.readers.values import claims_in

_SVG_BOARD = re.compile(r'data-columns="([0-9 ]+)"')
_PEEK = 1 << 16


def _beginning(source: Source) -> str:
    with source.text() as text:
        return text.read(_PEEK).lstrip()


def _each_key_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        raise ValueError("an object has a key twice")
    return mapping


def _parse(text: str) -> Any:
    return json.loads(text, object_pairs_hook=_each_key_once)


def _parses(text: str) -> bool:
    try:
        _parse(text)
    except ValueError:
        return False
    return True


def _first_line_stands_alone(source: Source) -> bool:
    """Whether it is a whole value, with more to follow."""
    first, _, rest = _beginning(source).partition("\n")
    return bool(rest.strip()) and _parses(first)


def is_svg(source: Source) -> bool:
    beginning = _beginning(source)
    return beginning.startswith("<") and "<svg" in beginning


def read_svg(source: Source) -> Iterator[Claim]:
    pictures = 0
    for number, line in source.lines():
        for columns in _SVG_BOARD.findall(line):
            pictures += 1
            yield claim_of(number, columns.split())._replace(drawn=True)
    if not pictures:
        source.account.leave_out("the picture")


def is_json_lines(source: Source) -> bool:
    return _beginning(source).startswith("{") and _first_line_stands_alone(source)


def read_json_lines(source: Source) -> Iterator[Claim]:
    keys_of_claims = set()
    for number, line in source.lines():
        value = _json_line(number, line, source.n)
        claims = claims_in(value, number, source.account)
        keys = frozenset(value) if isinstance(value, dict) else None
        if claims:
            keys_of_claims.add(keys)
        elif keys is not None and keys in keys_of_claims:
            claims = [Claim(number, problem="it has the keys of the other claims, but no board")]
        elif phrases.could_be_claim(line.lower(), source.n):
            raise refusal(number, line, f"expected a board of {source.n} queens, such as a list of their columns")
        elif line.strip():
            source.account.leave_out(f"line {number}")
        yield from claims


def _json_line(number: int, line: str, n: int) -> Any:
    """None for a title."""
    try:
        return _parse(line)
    except ValueError as error:
        if line.lstrip()[:1] in ("{", "[") or phrases.could_be_claim(line.lower(), n):
            problem = getattr(error, "msg", error)
            raise refusal(number, line, f"expected one JSON value on each line ({problem})") from None
    return None


def is_json(source: Source) -> bool:
    if not _beginning(source).startswith(("[", "{")) or _first_line_stands_alone(source):
        return False
    try:
        _load(source)
    except InputError:  # Python and NumPy print much the same, and the reader of text takes those
        return False
    return True


def _load(source: Source) -> Any:
    if source.document is None:
        with source.text() as text:
            try:
                source.document = _parse(text.read())
            except ValueError as error:
                raise InputError(f"cannot be read as JSON: {error}") from None
    return source.document


def read_json(source: Source) -> Iterator[Claim]:
    claims = claims_in(_load(source), 0, source.account)
    if not claims:
        source.account.leave_out("the document")
    return (claim._replace(line=number) for number, claim in enumerate(claims, 1))
