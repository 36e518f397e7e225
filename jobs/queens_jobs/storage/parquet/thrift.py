"""Encode the types that our writer needs in Thrift's compact protocol, the format of Parquet's headers and footers."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

_BYTE = [bytes([number]) for number in range(256)]
_TRUE, _FALSE, _LIST = 1, 2, 9  # the protocol's type codes


class Kind(NamedTuple):
    code: int  # the protocol's number for the type
    encode: Callable[[Any], bytes]


def _varint(number: int) -> bytes:
    """Encode a non-negative integer with 7 bits in each byte, lowest first. A set top bit means that more follow."""
    encoded = b""
    while number > 0x7F:
        encoded += _BYTE[number & 0x7F | 0x80]
        number >>= 7
    return encoded + _BYTE[number]


def integer(number: int) -> bytes:
    """Encode an i32 or i64 value as a zigzag varint, in which 0, -1, 1, -2 ... are written as 0, 1, 2, 3 ..."""
    return _varint(2 * number if number >= 0 else -2 * number - 1)


def _binary(content: bytes) -> bytes:
    return _varint(len(content)) + content


BOOL = Kind(_TRUE, lambda _: b"")  # a Boolean is stored as the type code in its field's header
I8 = Kind(3, _BYTE.__getitem__)
I32 = Kind(5, integer)
I64 = Kind(6, integer)
BINARY = Kind(8, _binary)
STRING = Kind(8, lambda text: _binary(text.encode()))
STRUCT = Kind(12, bytes)  # the value is the bytes that a `Struct` has already encoded


def list_of(kind: Kind) -> Kind:
    def encode(items: Sequence[Any]) -> bytes:
        encoded = b"".join(map(kind.encode, items))
        if len(items) < 15:
            return _BYTE[len(items) << 4 | kind.code] + encoded
        return _BYTE[0xF0 | kind.code] + _varint(len(items)) + encoded

    return Kind(_LIST, encode)


class Struct:
    """An encoder for a Thrift struct, declared as in `KeyValue = Struct(key=(1, STRING), value=(2, STRING))`.

    Each keyword gives a field's id, which must be under 16, and its type. Calling the encoder, as in `KeyValue(key="a",
    value="b")`, returns the encoded bytes. A call may omit fields, but must give the others in the order of their ids.
    """

    def __init__(self, **fields: tuple[int, Kind]) -> None:
        self._fields = fields

    def __call__(self, **values: Any) -> bytes:
        return self.template(**values) % ()

    def template(self, **values: Any) -> bytes:
        """Encode the struct as a bytes template for the `%` operator, with a `%b` for each field given as `...`.

        The caller fills each `%b` with a value that is already encoded. Filling in a template is several times as fast
        as encoding the whole struct, which matters because encoding holds the GIL. A `BOOL` field cannot be left open,
        because its value is part of the field's header.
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
