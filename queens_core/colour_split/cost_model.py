"""Predict roughly how much time and memory the tables of a count take.

The predictions choose the faster way to fill a table (the search or bit slices), size the arrays, and divide new plans
into tasks of equal length. A wrong prediction cannot change the result of a count. The package `kernels` explains the
two ways and their words.

Throughout, `height` is the number of odd halves in a band, and `squares` says whether the solutions on each square are
counted too.
"""

from collections.abc import Callable
from functools import lru_cache
from math import ceil, comb, exp, perm
from typing import NamedTuple

from queens_core.colour_split.halves import column_halves, possible_k
from queens_core.colour_split.kernels.bit_slices import MOST_QUEENS
from queens_core.colour_split.kernels.bitmaps import MOST_SHARED
from queens_core.colour_split.quarters import QuarterSize, quarter_size
from queens_core.colour_split.split import Split
from queens_core.problem import BLACK, EVEN, ODD, WHITE
from queens_core.simd.tiers import WIDTH
from queens_core.simd.vectors import CHUNK, SEGMENT

# The times are in nanoseconds. Single tables of n=18 to 30 were timed with both ways of filling them. The constants
# were then set so that the model gives the search's times on a Zen 4, and the ratio of the bit slices' times to the
# search's. `queens plan` scales the predictions to the CPU that it runs on.
_LISTED = 12  # to list one placement
# The search: to load one queen of a listed placement, to keep one partial board, and to count one finished placement.
_PLANTED, _NODE, _LEAF = 0.9, 0.6, 1.0
# Bit slices: to match two queens against a chunk, to add a chunk's counts for one slot, and to sift one placement.
_PAIR, _ADDED, _SIFTED = 0.9, 30, 0.15
_CELL, _ROW_SET = 0.4, 1000  # joining two tables: the time for each cell, and the fixed time for a row set
_FIRST_QUEEN_SPARES = 1.25  # a batch's shared queen lets this many times as many placements pass as an average queen
_TYPICAL_SHARE = 0.6  # the share of a table's rows that are typically filled
_SLOWER_SEARCH = 2.5 if WIDTH == 1 else 1  # with one lane the search slows down, but bit slices still use vectors
# If a reflection halves the table rows, the search's time halves too, but bit slices only get emptier chunks.
_MIRRORED_SEARCH = 0.62
_FOR_SQUARES = 4  # how many times as long a count takes if it also counts the solutions on each square

_MODEL_CHUNK = 128  # the bytes of a chunk in the model. A plan must not depend on the tier, whose CHUNK may be smaller.
_BYTE_BITS, _MEAN_SPARE_BITS = 8, 3.5  # the last byte of a group of placements has from 0 to 7 unused bits
_SLICE_AT_MOST, _KEEP_AT_MOST = 8_000_000, 13_000_000  # the longest list for bit slices, and the longest a search keeps
_FIRST_ROOM, _LEAST_ROOM = 1.5, 64  # a list's room: this multiple of its predicted length, plus this many placements
_LONGEST_TABLE_ROW = 8  # the most placements that have the same columns, as a multiple of the mean
_WORD, _LONG = 4, 8  # bytes. The sizes below follow the arrays that `workspace` makes.
_FIXED_BYTES = 16 << 20  # stacks, and other arrays of a fixed size
_ENTRIES_BYTES = 200e6  # with rings or chains, the memory for the lists and bitmaps that one quarter keeps


class Way(NamedTuple):
    by_slices: bool  # True for bit slices, False for the search
    shared_queens: int  # for bit slices, how many queens the placements of one batch have in common
    nanoseconds: float  # for one whole table, once its quarters are prepared; the same on every tier


@lru_cache(512)
def _ways(split: Split, k: int, colour: int) -> list[Way]:
    """Return the possible ways to fill this colour's table: the search, and bit slices with 0 or more shared queens."""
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
    """Estimate the batches and chunks in the odd quarter's bitmaps, if this share of the table rows is filled."""
    batches = max(1, QuarterSize(odd.n, shared, 0, odd.width, odd.density).placements())
    groups = batches * max(1, comb(max(0, odd.width - shared), max(0, odd.queens - odd.placed - shared)))
    members = odd.placements() / groups  # a group is the placements of one batch and one table row
    size = groups * share_of_table * _mean_bytes(members)
    return batches, max(batches, size / _MODEL_CHUNK + batches / 2)


def _mean_bytes(members: float) -> float:
    """Estimate the bytes of a group of `members` placements on average. Each takes a bit, and a group starts a byte."""
    chance_of_any, with_last_byte_filled = 1 - exp(-members), (members + _MEAN_SPARE_BITS) / _BYTE_BITS
    return max(chance_of_any, min(members, with_last_byte_filled))


def cheapest_way(split: Split, k: int, colour: int) -> Way:
    """Return the way to fill this colour's table that is predicted to be fastest on the tier in use."""
    search = _SLOWER_SEARCH * (_MIRRORED_SEARCH if split.n % 2 and split.mirrors else 1)
    return min(_ways(split, k, colour), key=lambda way: way.nanoseconds * (1 if way.by_slices else search))


def _table_nanoseconds(split: Split, k: int, colour: int, share: float, uses_of_a_list: float) -> float:
    """Predict the time to fill one table of this colour, including its part of the time to list the odd quarter.

    `share` is the fraction of the slots that is kept, of odd and of even columns alike. One list serves
    `uses_of_a_list` tables. Plans depend on the result, so it is the same on every tier.
    """
    way = min(_ways(split, k, colour), key=lambda way: way.nanoseconds)
    listing = _LISTED * quarter_size(split, k, colour, ODD).placements() / uses_of_a_list
    return listing + way.nanoseconds * (share**2 if way.by_slices else share)


@lru_cache(128)
def weighted_cells(split: Split, k: int) -> int:
    """Return the number of cells that a whole table for this k has if no table row is left out by symmetry."""
    odds, evens = column_halves(split, k, ODD), column_halves(split, k, EVEN)
    return sum(map(split.odd_columns_weight, odds.members)) * len(evens.members)


@lru_cache(128)
def cell_seconds(split: Split, k: int, squares: bool) -> float:
    """Predict the seconds per cell to fill and join both tables. Multiply by `Band.cells` to get a band's time."""
    tables = sum(_table_nanoseconds(split, k, colour, 1, band_height(split)) for colour in (WHITE, BLACK))
    return (_CELL + (_ROW_SET + tables) / weighted_cells(split, k)) * (_FOR_SQUARES if squares else 1) * 1e-9


@lru_cache(64)
def table_row_seconds(split: Split, k: int, colour: int) -> float:
    """Predict the seconds to fill one row of this colour's table, with its share of the listing and of the join."""
    cells = len(column_halves(split, k, EVEN).members)
    table = _ROW_SET + _table_nanoseconds(split, k, colour, 1, band_height(split))
    return (_CELL / 2 + table / weighted_cells(split, k)) * cells * 1e-9


def ring_step_seconds(split: Split, k: int, share: float) -> float:
    """Predict the mean seconds for one row set of a ring, if `share` of the odd and of the even slots are kept."""
    width = split.n // 2
    nanoseconds = _ROW_SET + _CELL * (share * comb(width, k)) ** 2
    for own in (k, width - k):
        # In this share of the steps, the team gets row 0 and needs a new table. The same share of its table rows
        # hold the last column, and so cannot be copied from a reflection. The model ignores the cells that are copied
        # within the filled table rows, so it rates small teams up to a third too high.
        share_of_rows = own / width
        uses = width if quarter_size(split, own, WHITE, ODD).placements() <= _KEEP_AT_MOST else 1
        nanoseconds += share_of_rows * (1 + share_of_rows) / 2 * _table_nanoseconds(split, own, WHITE, share, uses)
    return nanoseconds * 1e-9


def band_height(split: Split) -> int:
    """Return how many odd halves a band has in a new plan. They share the lists that are made for one even half."""
    if split.n > 24:
        return 1  # the lists are too large to keep
    return 8 if split.swaps_halves else 32


def band_entries(split: Split, k: int, colour: int, height: int) -> tuple[int, int]:
    """Return how many entries a colour's even quarter, and its odd quarter, have in a band."""
    return (1, height) if colour == WHITE else (height, 1)


def chain_band_height(n: int) -> int:
    return 1 if n > 24 else 64


def chain_entries(split: Split, k: int, colour: int, height: int) -> tuple[int, int]:
    """Like `band_entries`, but for chains, along which both halves of the rows shift cyclically."""
    odd_halves = min(height * split.width(ODD), comb(split.width(ODD), k))
    even_halves = split.width(EVEN) if height > 1 else 1
    wanted = (even_halves, odd_halves) if colour == WHITE else (odd_halves, even_halves)
    even, odd = (int(_ENTRIES_BYTES / _entry_bytes(split, k, colour, parity)) for parity in (EVEN, ODD))
    return max(1, min(even, wanted[EVEN])), max(1, min(odd, wanted[ODD]))


@lru_cache(64)
def ring_entries(split: Split, k: int) -> tuple[int, int]:
    """Return how many entries a team's even and odd quarter have: all that one ring needs, or as many as fit.

    Here `k` is the number of the team's own queens in odd rows, whichever its colour.
    """
    even, odd = (max(1, int(_ENTRIES_BYTES / _entry_bytes(split, k, WHITE, parity))) for parity in (EVEN, ODD))
    return min(even, split.n), min(odd, split.n // 2)


class Lists(NamedTuple):
    are_whole: bool  # becomes `Quarter.keeps_list`
    room: int  # the number of placements that each list has room for


def lists(split: Split, k: int, colour: int, column_parity: int) -> Lists:
    """Decide whether a quarter keeps whole lists of its placements, and how much room each list gets."""
    length = quarter_size(split, k, colour, column_parity).placements()
    are_whole = cheapest_way(split, k, colour).by_slices or (column_parity == ODD and length <= _KEEP_AT_MOST)
    if not are_whole:
        table_rows = max(1, len(column_halves(split, k, ODD).members))
        length = 0 if column_parity == EVEN else _LONGEST_TABLE_ROW * length / table_rows
    return Lists(are_whole, int(_FIRST_ROOM * length) + _LEAST_ROOM)


def chunk_room(split: Split, k: int, colour: int) -> int:
    """Return how many chunks of CHUNK bytes to allocate for each bitmap of one list of the odd quarter's placements."""
    way, odd = cheapest_way(split, k, colour), quarter_size(split, k, colour, ODD)
    if not way.by_slices:
        return 0
    _, chunks = _batches_and_chunks(odd, way.shared_queens, 1)
    return (int(_FIRST_ROOM * chunks) + perm(odd.width, way.shared_queens) // 2 + 2) * _MODEL_CHUNK // CHUNK


def _entry_bytes(split: Split, k: int, colour: int, column_parity: int) -> int:
    words = 1 if quarter_size(split, k, colour, column_parity).queens <= MOST_QUEENS else 2
    listed = _WORD * words * lists(split, k, colour, column_parity).room
    if column_parity == EVEN:
        return listed
    squares = (split.width(EVEN) + 1) * split.width(EVEN)
    return listed + chunk_room(split, k, colour) * CHUNK * (squares + 2 * _WORD)


def _scratch_bytes(split: Split, k: int, colour: int, squares: bool) -> int:
    """Return the bytes of the temporary arrays whose sizes depend on this colour's lists."""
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


def memory_bytes(
    split: Split, height: int, squares: bool, entries: Callable[..., tuple[int, int]] = band_entries
) -> int:
    """Estimate generously the most bytes that one running task needs, for the tables, lists and bitmaps of a band."""
    bands = (
        sum(_team_bytes(split, k, colour, entries(split, k, colour, height), squares) for colour in (WHITE, BLACK))
        for k in possible_k(split)
    )
    return max(bands, default=0) + _FIXED_BYTES


def ring_memory_bytes(split: Split) -> int:
    """Estimate generously the most bytes that one running task of a count by rings needs."""
    teams = [_team_bytes(split, k, WHITE, ring_entries(split, k), False) for k in range(split.n // 2 + 1)]
    return max(one + other for one, other in zip(teams, reversed(teams), strict=True)) + _FIXED_BYTES
