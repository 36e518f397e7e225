"""The JSON of a run's files, to and from typed records."""

from datetime import datetime
from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta

Document = TypeVar("Document")

Count = Annotated[str, Meta(pattern=r"\A-?[0-9]{1,40}\Z")] | int  # written as text, since JSON readers round numbers
Natural = Annotated[int, Meta(ge=0)]
Positive = Annotated[int, Meta(ge=1)]
Duration = Annotated[float, Meta(ge=0, le=1e10)]  # bounded, so that arithmetic with times cannot overflow
Time = Annotated[datetime, Meta(tz=True)]


def decode(text: bytes | msgspec.Raw, kind: type[Document]) -> Document:
    """Any fault is a ValueError. Unknown keys are passed over, so a release may add some."""
    try:
        return msgspec.json.decode(text, type=kind)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(str(error)) from None


def encode(document: object) -> str:
    return msgspec.json.encode(document).decode() + "\n"
