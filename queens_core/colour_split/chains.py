"""Count an empty board of odd size by chains. The terms are those of the colour split, in another order.

If the last two rows have one colour, move them to the top of the board. The other team has then only moved down by two
rows, so it keeps its table. The row sets that follow each other in this way form a *chain*, which ends when the last
two rows differ in colour. A chain also stands for its reflection.

The bands and units are those of the colour split. A row set of a unit gives the terms of its whole chain if it is the
chain's *anchor*, and otherwise none. The anchor has the widest cut, so its band's lists serve every member.
"""

from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import repeat
from operator import mul

import numpy as np
from numpy.typing import NDArray

from queens_core.colour_split import cost_model
from queens_core.colour_split.halves import column_halves, row_halves
from queens_core.colour_split.kernels import chain_steps
from queens_core.colour_split.kernels.chain_steps import FIELDS, HALF, REFLECTED, ROWS, TO_FILL, Cuts
from queens_core.colour_split.kernels.ring_steps import NOTHING
from queens_core.colour_split.split import Split, lines_of, reverse
from queens_core.colour_split.terms import CALL_SECONDS, GrowingWorkspace, opening_terms
from queens_core.colour_split.units import Band, Numbering
from queens_core.colour_split.workspace import band_team, mirrors, new_scratch
from queens_core.problem import BLACK, EVEN, ODD, WHITE
from queens_core.sums import Term

Steps = NDArray[np.int64]
_SAMPLED_UNITS = 64  # So many units of a band predict its time.
_MOST_UNITS = 256  # in one call of a kernel, however cheap they are


class ChainNumbering(Numbering):
    def band_seconds(self, squares: bool) -> list[float]:
        return [_band_seconds(self.split, band) for band in self.bands]


def chain_terms(numbering: ChainNumbering, units: range) -> Iterator[list[Term]]:
    """Yield the terms of these units, as one list after each call of a kernel. A list may be empty."""
    split = numbering.split
    for band, offsets in numbering.band_slices(units):
        workspace = GrowingWorkspace(partial(_new_workspace, split, band))
        in_call = int(np.clip(CALL_SECONDS * len(band.units) / _band_seconds(split, band), 1, _MOST_UNITS))
        for start in range(0, len(offsets), in_call):
            steps = _steps(split, band, offsets[start : start + in_call])
            workspace.call(
                chain_steps.count, split.n, steps, _cuts(split, band.k), sums := np.empty(len(steps), np.int64)
            )
            rows, weights, places = _pieces(split, band, steps)
            yield list(map(Term, repeat("total"), rows.tolist(), map(mul, weights.tolist(), sums[places].tolist())))
    yield from opening_terms(numbering, units)


def chain_row_sets(numbering: ChainNumbering, units: range) -> Iterator[int]:
    """Yield white's rows, as a mask, for each term of the total that these units give. Nothing is counted."""
    for band, offsets in numbering.band_slices(units):
        yield from _pieces(numbering.split, band, _steps(numbering.split, band, offsets))[0].tolist()


def _steps(split: Split, band: Band, offsets: range) -> Steps:
    row_sets = np.add.outer(_even_rows(split, band.k)[offsets], [lines_of(odd, ODD) for odd in band.odd_rows]).ravel()
    steps = np.empty((split.n * len(row_sets), FIELDS), np.int64)
    return steps[: chain_steps.list_steps(split.n, row_sets, _cuts(split, band.k), steps)]


@lru_cache(16)
def _even_rows(split: Split, k: int) -> NDArray[np.int64]:
    """Return white's even rows for each unit of a band. Stored plans rely on this order.

    Neighbouring halves have chains of like length. So they are shuffled, by Knuth's multiplicative hash, to make any
    range of a band's units cost about its share.
    """
    halves = sorted(row_halves(split, k, EVEN).members, key=lambda half: half * 2654435761 % 2**32)
    return np.array([lines_of(half, EVEN) for half in halves], np.int64)


@lru_cache(16)
def _cuts(split: Split, k: int) -> Cuts:
    odds, cuts = column_halves(split, k, ODD), np.zeros((3, 1 << split.width(ODD)), np.int64)
    for half in row_halves(split, k, ODD).members:
        key = split.threshold(half)
        cuts[:2, [half, reverse(half, split.width(ODD))]] = [[odds.reaching(key)], [odds.above(key)]]
        cuts[2, half] = split.odd_rows_weight(half)
    return Cuts(*cuts)


def _pieces(split: Split, band: Band, steps: Steps) -> tuple[NDArray[np.int64], ...]:
    """Return the row sets under which the steps' terms are stored, their weights, and the index of each one's step."""
    own = _cuts(split, band.k).weights[steps[:, HALF]]
    weights = np.column_stack([own, (2 - own) * (steps[:, REFLECTED] != steps[:, ROWS])])
    places, sides = np.nonzero(weights)
    return steps[:, [ROWS, REFLECTED]][places, sides], weights[places, sides], places


@lru_cache(1 << 15)
def _band_seconds(split: Split, band: Band) -> float:
    some = range(min(_SAMPLED_UNITS, len(band.units)))
    table_rows = _steps(split, band, some)[:, TO_FILL:].sum(axis=0).tolist()
    seconds = sum(
        max(1, table_rows[colour]) * cost_model.table_row_seconds(split, band.k, colour) for colour in (WHITE, BLACK)
    )
    return seconds * len(band.units) / len(some)


def _new_workspace(split: Split, band: Band, growth: int) -> chain_steps.ChainWorkspace:
    def team(colour: int) -> chain_steps.ChainTeam:
        entries = cost_model.chain_entries(split, band.k, colour, len(band.odd_rows))
        own = band_team(split, band, colour, split.masks + split.masks[:colour], WHITE, entries, growth)
        return chain_steps.ChainTeam(own, np.full((2, max(entries)), NOTHING), np.zeros(2, np.int64))

    teams = team(WHITE), team(BLACK)
    return chain_steps.ChainWorkspace(teams, mirrors(split, band.k), new_scratch(split.n, [one.team for one in teams]))
