"""Write Thrift's compact protocol, as far as Parquet's page headers and footers need it."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

_BYTE = [bytes([number]) for number in range(256)]
_TRUE, _FALSE, _LIST = 1, 2, 9


class Kind(NamedTuple):
    code: int  # the protocol's number for the type
    encode: Callable[[Any], bytes]


def _varint(number: int) -> bytes:
    encoded = b""
    while number > 0x7F:
        encoded += _BYTE[number & 0x7F | 0x80]
        number >>= 7
    return encoded + _BYTE[number]


def integer(number: int) -> bytes:
    return _varint(2 * number if number >= 0 else -2 * number - 1)


def _binary(content: bytes) -> bytes:
    return _varint(len(content)) + content


BOOL = Kind(_TRUE, lambda _: b"")  # its value is in the field's header
I8 = Kind(3, _BYTE.__getitem__)
I32 = Kind(5, integer)
I64 = Kind(6, integer)
BINARY = Kind(8, _binary)
STRING = Kind(8, lambda text: _binary(text.encode()))
STRUCT = Kind(12, bytes)  # already encoded


def list_of(kind: Kind) -> Kind:
    def encode(items: Sequence[Any]) -> bytes:
        encoded = b"".join(map(kind.encode, items))
        if len(items) < 15:
            return _BYTE[len(items) << 4 | kind.code] + encoded
        return _BYTE[0xF0 | kind.code] + _varint(len(items)) + encoded

    return Kind(_LIST, encode)


class Struct:
    """Declared with each field's id, under 16, and kind. Call it with any of the fields, in the order of their ids."""

    def __init__(self, **fields: tuple[int, Kind]) -> None:
        self._fields = fields

    def __call__(self, **values: Any) -> bytes:
        return self.template(**values) % ()

    def template(self, **values: Any) -> bytes:
        """A format for `%`, with a place for the encoded value of each field that is given as `...`.

        Filling one in is several times as quick as a call, and all of this holds the GIL.
        """
        template, previous = b"", 0
        for name, value in values.items():
            number, kind = self._fields[name]
            assert 0 < number - previous < 16, f"{name} is out of order"
            header = _BYTE[(number - previous) << 4 | (_FALSE if kind is BOOL and not value else kind.code)]
            template += _literal(header) + (b"%b" if value is ... else _literal(kind.encode(value)))
            previous = number
        return template + b"\0"


def _literal(content: bytes) -> bytes:
    return content.replace(b"%", b"%%")
