"""Write many boards as text, in any style in which a row's text depends only on the row and its queen's column.

That text is a *fragment*. Python joins the fragments of a short listing, and a kernel joins those of a long one.
"""

from collections.abc import Iterable, Iterator, Sequence
from operator import getitem
from typing import NamedTuple

from queens_core.board_arrays import Stretch, tuples_of
from queens_core.util.lazy import Library

_compiled = Library("queens_jobs.formats.fragment_kernel")
_FEW_BOARDS = 50_000  # Python writes so many in less time than Numba takes to load.
_FIRST_BOARDS = 1000  # These never wait for the kernel.


class Fragments(NamedTuple):
    """How a board is written: `heading` and the board's number, if there is a heading, and then one text per field."""

    fields: Sequence[Sequence[str]]  # `fields[field][value]`; a field is a row of the board, or the orbit
    heading: str = ""


def joined(fields: Sequence[Sequence[str]], opening: str, separator: str, closing: str, heading: str = "") -> Fragments:
    """Return the fragments that write a board as `opening + separator.join(texts) + closing`, with a text per field."""
    around = [(separator if at else opening, "" if at + 1 < len(fields) else closing) for at in range(len(fields))]
    return Fragments([[a + text + b for text in texts] for texts, (a, b) in zip(fields, around, strict=True)], heading)


def board_texts(fragments: Fragments, stretches: Iterable[Stretch], number: int = 1, cut: int = 0) -> Iterator[bytes]:
    """Yield the boards as UTF-8, as soon as each stretch arrives. They are numbered from `number`.

    The first `cut` characters are left out, for fragments that begin each board with the separator of a list.
    """
    (fields, heading), written = fragments, 0
    join = None
    for stretch in filter(len, stretches):
        is_long = written + len(stretch) > _FEW_BOARDS and not isinstance(stretch, list)
        plain = max(0, _FIRST_BOARDS - written) if is_long else len(stretch)
        if plain:
            yield "".join(
                (f"{heading}{at}" if heading else "") + "".join(map(getitem, fields, board))
                for at, board in enumerate(tuples_of([stretch[:plain]]), number + written)
            )[0 if written else cut :].encode()
        if is_long:
            join = join or _compiled.joiner(fields, heading)
            yield from join(stretch[plain:], number + written + plain)
        written += len(stretch)
