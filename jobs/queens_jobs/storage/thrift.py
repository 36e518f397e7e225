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


def _integer(number: int) -> bytes:
    return _varint(2 * number if number >= 0 else -2 * number - 1)


def _binary(content: bytes) -> bytes:
    return _varint(len(content)) + content


BOOL = Kind(_TRUE, lambda _: b"")  # its value is in the field's header
I8 = Kind(3, _BYTE.__getitem__)
I32 = Kind(5, _integer)
I64 = Kind(6, _integer)
BINARY = Kind(8, _binary)
STRING = Kind(8, lambda text: _binary(text.encode()))
STRUCT = Kind(12, bytes)  # as a `struct` function returned it


def list_of(kind: Kind) -> Kind:
    def encode(items: Sequence[Any]) -> bytes:
        if len(items) < 15:
            header = _BYTE[len(items) << 4 | kind.code]
        else:
            header = _BYTE[0xF0 | kind.code] + _varint(len(items))
        return header + b"".join(map(kind.encode, items))

    return Kind(_LIST, encode)


def struct(**fields: tuple[int, Kind]) -> Callable[..., bytes]:
    """Declare each field's id, under 16, and kind. The result encodes any of the fields, given in the order of ids."""

    def encode(**values: Any) -> bytes:
        encoded, previous = b"", 0
        for name, value in values.items():
            number, (code, encode_value) = fields[name]
            encoded += _BYTE[(number - previous) << 4 | (_FALSE if value is False else code)] + encode_value(value)
            previous = number
        return encoded + b"\0"

    return encode
