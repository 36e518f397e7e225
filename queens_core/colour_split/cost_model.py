"""A rough model of the time and memory that a table takes.

It picks the cheaper way to fill a table, and cuts new plans into even tasks. No result rests on it.
"""

from functools import lru_cache
from math import ceil, comb, exp, perm
from typing import NamedTuple

from queens_core.colour_split.halves import column_halves, possible_k
from queens_core.colour_split.kernels.bit_slices import MOST_QUEENS, MOST_SHARED
from queens_core.colour_split.quarters import QuarterSize, quarter_size
from queens_core.colour_split.split import Split
from queens_core.problem import BLACK, EVEN, ODD, WHITE
from queens_core.simd.tiers import WIDTH
from queens_core.simd.vectors import CHUNK, SEGMENT

# Nanoseconds, fitted by trial: single tables of n=18 to 30 were timed both ways, and these were set so that the model
# gives the search's times on a Zen 4, and the bit slices' ratio to them. `queens plan` scales them to the CPU at hand.
_LISTED = 12  # a placement
_PLANTED, _NODE, _LEAF = 0.9, 0.6, 1.0  # the search: a listed queen, a board that is kept, a finished placement
_PAIR, _ADDED, _SIFTED = 0.9, 30, 0.15  # the bit slices: two queens on a chunk, a slot's counts, a placement
_CELL, _ROW_SET = 0.4, 1000  # the join
_FIRST_QUEEN_SPARES = 1.25  # a shared queen leaves this many times the share of placements that the mean queen does
_TYPICAL_SHARE = 0.6  # of a table's rows, that are filled
_SLOWER_SEARCH = 2.5 if WIDTH == 1 else 1  # with one lane, the bit slices still have vectors
_FOR_SQUARES = 4  # how many times longer it all takes when each square's share is found too

_BYTE_BITS, _MEAN_SPARE_BITS = 8, 3.5  # a group's last byte has from 0 to 7 bits to spare
_SLICE_AT_MOST, _KEEP_AT_MOST = 8_000_000, 13_000_000  # placements in one list: for the bit slices, and for a search
_FIRST_ROOM, _LEAST_ROOM = 1.5, 64  # for a list: in times its modelled length, and in placements
_LONGEST_TABLE_ROW = 8  # placements with the same columns, in times their mean number
_WORD, _LONG = 4, 8  # bytes. The sizes below follow the arrays that `workspace` makes.
_FIXED_BYTES = 16 << 20  # stacks, and other arrays of a fixed size
_RING_ENTRIES_BYTES = 200e6  # for the halves that one quarter of a team keeps prepared


class Way(NamedTuple):
    by_slices: bool
    shared_queens: int  # of a batch of the bit slices
    nanoseconds: float  # for one whole table, once its quarters are prepared


@lru_cache(512)
def _ways(split: Split, k: int, colour: int) -> list[Way]:
    odd, even = quarter_size(split, k, colour, ODD), quarter_size(split, k, colour, EVEN)
    choosing = odd.queens - odd.placed
    *boards, leaves = even.boards(choosing)
    ways = [Way(False, 0, odd.placements() * (_PLANTED * odd.queens + _NODE * sum(boards) + _LEAF * leaves))]
    if odd.queens < 1 or even.queens > MOST_QUEENS or max(odd.placements(), even.placements()) > _SLICE_AT_MOST:
        return ways
    slots = len(column_halves(split, k, EVEN).members)
    for shared in range(1 + max(0, min(MOST_SHARED, choosing))):
        sifted = even.placements()
        if shared and sifted:
            sifted *= min(1, _FIRST_QUEEN_SPARES * (leaves / sifted) ** (1 / choosing)) ** shared
        batches, chunks = _batches_and_chunks(odd, shared, _TYPICAL_SHARE)
        each_chunk = sifted * _PAIR * ceil(even.queens / 2) + _ADDED * slots
        ways.append(Way(True, shared, (chunks * each_chunk + batches * even.placements() * _SIFTED) / _TYPICAL_SHARE))
    return ways


def _batches_and_chunks(odd: QuarterSize, shared: int, share_of_table: float) -> tuple[float, float]:
    batches = max(1, QuarterSize(odd.n, shared, 0, odd.width, odd.density).placements())
    groups = batches * max(1, comb(max(0, odd.width - shared), max(0, odd.queens - odd.placed - shared)))
    members = odd.placements() / groups  # of one batch and one table row
    size = groups * share_of_table * _mean_bytes(members)
    return batches, max(batches, size / CHUNK + batches / 2)


def _mean_bytes(members: float) -> float:
    """Of a group with this many placements on average. It begins a byte of its own, if it has any."""
    chance_of_any, with_last_byte_filled = 1 - exp(-members), (members + _MEAN_SPARE_BITS) / _BYTE_BITS
    return max(chance_of_any, min(members, with_last_byte_filled))


def cheapest_way(split: Split, k: int, colour: int) -> Way:
    """On this tier."""
    return min(_ways(split, k, colour), key=lambda way: way.nanoseconds * (1 if way.by_slices else _SLOWER_SEARCH))


def _table_nanoseconds(split: Split, k: int, colour: int, share: float, uses_of_a_list: float) -> float:
    """With this share of the slots kept on each side. Plans rest on it, so no tier changes it."""
    way = min(_ways(split, k, colour), key=lambda way: way.nanoseconds)
    listing = _LISTED * quarter_size(split, k, colour, ODD).placements() / uses_of_a_list
    return listing + way.nanoseconds * (share**2 if way.by_slices else share)


@lru_cache(128)
def weighted_cells(split: Split, k: int) -> int:
    odds, evens = column_halves(split, k, ODD), column_halves(split, k, EVEN)
    return sum(map(split.odd_columns_weight, odds.members)) * len(evens.members)


@lru_cache(128)
def cell_seconds(split: Split, k: int, squares: bool) -> float:
    """The cost of one row set of a band, for each cell of its tables that is kept."""
    tables = sum(_table_nanoseconds(split, k, colour, 1, band_height(split)) for colour in (WHITE, BLACK))
    return (_CELL + (_ROW_SET + tables) / weighted_cells(split, k)) * (_FOR_SQUARES if squares else 1) * 1e-9


def ring_step_seconds(split: Split, k: int, share: float) -> float:
    """The mean cost of one row set of a ring, with this share of the slots kept on each side."""
    width = split.n // 2
    nanoseconds = _ROW_SET + _CELL * (share * comb(width, k)) ** 2
    for own in (k, width - k):
        share_of_rows = own / width  # so often it has row 0 and needs a table, and so many table rows have no twin
        uses = width if quarter_size(split, own, WHITE, ODD).placements() <= _KEEP_AT_MOST else 1
        nanoseconds += share_of_rows * (1 + share_of_rows) / 2 * _table_nanoseconds(split, own, WHITE, share, uses)
    return nanoseconds * 1e-9


def band_height(split: Split) -> int:
    """How many odd halves share the lists of one even half, in a new plan. A plan records it."""
    if split.n > 24:
        return 1  # the lists are too large to keep
    return 8 if split.swaps_halves else 32


def band_entries(colour: int, height: int) -> tuple[int, int]:
    """How many halves a colour keeps prepared in a band, by the parity of their columns."""
    return (1, height) if colour == WHITE else (height, 1)


@lru_cache(64)
def ring_entries(split: Split, k: int) -> tuple[int, int]:
    """Likewise for a team that goes round rings: all that one ring needs, if they fit."""
    even, odd = (max(1, int(_RING_ENTRIES_BYTES / _entry_bytes(split, k, WHITE, parity))) for parity in (EVEN, ODD))
    return min(even, split.n), min(odd, split.n // 2)


class Lists(NamedTuple):
    """Those of one quarter of a team."""

    are_whole: bool  # if not, the search lists the odd quarter a table row at a time, and the even one never
    room: int  # for each


def lists(split: Split, k: int, colour: int, column_parity: int) -> Lists:
    length = quarter_size(split, k, colour, column_parity).placements()
    are_whole = cheapest_way(split, k, colour).by_slices or (column_parity == ODD and length <= _KEEP_AT_MOST)
    if not are_whole:
        table_rows = max(1, len(column_halves(split, k, ODD).members))
        length = 0 if column_parity == EVEN else _LONGEST_TABLE_ROW * length / table_rows
    return Lists(are_whole, int(_FIRST_ROOM * length) + _LEAST_ROOM)


def chunk_room(split: Split, k: int, colour: int) -> int:
    """For the bitmaps of one list."""
    way, odd = cheapest_way(split, k, colour), quarter_size(split, k, colour, ODD)
    if not way.by_slices:
        return 0
    _, chunks = _batches_and_chunks(odd, way.shared_queens, 1)
    return int(_FIRST_ROOM * chunks) + perm(odd.width, way.shared_queens) // 2 + 2


def _entry_bytes(split: Split, k: int, colour: int, column_parity: int) -> int:
    words = 1 if quarter_size(split, k, colour, column_parity).queens <= MOST_QUEENS else 2
    listed = _WORD * words * lists(split, k, colour, column_parity).room
    if column_parity == EVEN:
        return listed
    squares = (split.width(EVEN) + 1) * split.width(EVEN)
    return listed + chunk_room(split, k, colour) * CHUNK * (squares + 2 * _WORD)


def _scratch_bytes(split: Split, k: int, colour: int, squares: bool) -> int:
    room = max(lists(split, k, colour, parity).room for parity in (EVEN, ODD))
    listing = (_LONG + _WORD // 2) * room  # a path and a slot
    sifting = 3 * _WORD * lists(split, k, colour, EVEN).room  # two sets of diagonals and a path
    bitmap = chunk_room(split, k, colour) * CHUNK
    for_squares = _LONG * (room + _BYTE_BITS * bitmap) if squares else 0
    return listing + sifting + bitmap * (2 * split.n + 1) + for_squares


def _team_bytes(split: Split, k: int, colour: int, entries: tuple[int, int], squares: bool) -> int:
    cells = len(column_halves(split, k, ODD).members) * (len(column_halves(split, k, EVEN).members) + SEGMENT)
    weights = _WORD * cells // 2 if squares else 0  # the two teams share them
    prepared = sum(entries[parity] * _entry_bytes(split, k, colour, parity) for parity in (EVEN, ODD))
    return _WORD * cells + weights + prepared + _scratch_bytes(split, k, colour, squares)


def memory_bytes(split: Split, height: int, squares: bool) -> int:
    """What one running task needs at most: the tables, and the lists and bitmaps of a band, with room to spare."""
    bands = (
        sum(_team_bytes(split, k, colour, band_entries(colour, height), squares) for colour in (WHITE, BLACK))
        for k in possible_k(split)
    )
    return max(bands, default=0) + _FIXED_BYTES


def ring_memory_bytes(split: Split) -> int:
    """Likewise for rings."""
    teams = [_team_bytes(split, k, WHITE, ring_entries(split, k), False) for k in range(split.n // 2 + 1)]
    return max(one + other for one, other in zip(teams, reversed(teams), strict=True)) + _FIXED_BYTES
