"""The costs by which a colour split is cut into tasks. They are frozen, and `model` has those of today's kernels.

Shards merge only if their plans are the same, so a later release can finish a job only while these stay.
"""

from functools import lru_cache
from math import ceil

from queens_core.colour_split import cost_model
from queens_core.colour_split.halves import column_halves
from queens_core.colour_split.quarters import quarter_size
from queens_core.colour_split.split import Split
from queens_core.puzzle import BLACK, EVEN, ODD, WHITE

_LISTED, _PLANTED, _NODE, _LEAF = 12, 0.9, 0.6, 1.0  # nanoseconds, fitted to the kernels of release 1.0.0
_BITMAP, _RUN, _CELL, _ROW_SET = 0.7, 12, 0.7, 1000
_FOR_SQUARES = 4
_SPARE_BITS, _SPARE_CHUNKS = 8, 0.5  # at the end of each slot, and of the whole bitmap
_CHUNK_BITS, _SLICED_QUEENS, _SLICED_PLACEMENTS = 1024, 8, 2_000_000


@lru_cache(128)
def cell_seconds(split: Split, k: int, squares: bool) -> float:
    """The cost of one row set, for each cell of its tables that is kept."""
    tables = sum(_table_nanoseconds(split, k, colour) for colour in (WHITE, BLACK))
    return (_CELL + (_ROW_SET + tables) / cost_model.weighted_cells(split, k)) * (_FOR_SQUARES if squares else 1) * 1e-9


def _table_nanoseconds(split: Split, k: int, colour: int) -> float:
    odd, even = quarter_size(split, k, colour, ODD), quarter_size(split, k, colour, EVEN)
    *boards, leaves = even.boards(odd.queens - odd.placed)
    search = odd.placements() * (_PLANTED * odd.queens + _NODE * sum(boards) + _LEAF * leaves)
    bits = even.placements() + _SPARE_BITS * len(column_halves(split, k, EVEN).members)
    runs = len(column_halves(split, k, ODD).members)
    chunks, pairs_of_rows = bits / _CHUNK_BITS + _SPARE_CHUNKS, ceil(odd.queens / 2)
    slices = chunks * (odd.placements() * _BITMAP * pairs_of_rows + _RUN * runs)
    listing = _LISTED * odd.placements() / cost_model.band_height(split)
    if (
        odd.queens >= 1
        and even.queens <= _SLICED_QUEENS
        and max(odd.placements(), even.placements()) <= _SLICED_PLACEMENTS
    ):
        return listing + min(slices, search)
    return listing + search
