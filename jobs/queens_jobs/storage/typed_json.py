"""Convert between the JSON in a run's files and typed Python objects, with validation."""

from datetime import datetime
from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta

Document = TypeVar("Document")

# A count is written as a decimal string, because many JSON readers round large numbers.
Count = Annotated[str, Meta(pattern=r"\A-?[0-9]{1,40}\Z")] | int
Natural = Annotated[int, Meta(ge=0)]
Positive = Annotated[int, Meta(ge=1)]
Duration = Annotated[float, Meta(ge=0, le=1e10)]  # bounded, so that arithmetic with times cannot overflow
Time = Annotated[datetime, Meta(tz=True)]


def decode(text: bytes | msgspec.Raw, kind: type[Document]) -> Document:
    """Parse JSON into an object of type `kind`. Unknown keys are ignored, so that a later release may add keys."""
    try:
        return msgspec.json.decode(text, type=kind)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(str(error)) from None


def encode(document: object) -> str:
    return msgspec.json.encode(document).decode() + "\n"
