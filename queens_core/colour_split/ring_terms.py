"""Compute the terms of a count by rings: one for each row set, followed by the terms of the half-turn search."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from queens_core.colour_split.kernels import ring_steps
from queens_core.colour_split.ring_workspace import new_ring_workspace
from queens_core.colour_split.rings import RingBand, RingNumbering, step_seconds, turns
from queens_core.colour_split.split import Split
from queens_core.colour_split.terms import CALL_SECONDS, GrowingWorkspace, opening_terms
from queens_core.sums import Term

_MOST_STEPS = 2000  # the most row sets in one kernel call, however cheap they are


class Step(NamedTuple):
    """One row set of a ring."""

    rows: int  # the larger team's rows. The term is stored under this mask, and is the same for either colour.
    colour: int  # the larger team's colour
    weight: int  # how many rings this ring stands for


def ring_terms(numbering: RingNumbering, units: range) -> Iterator[list[Term]]:
    """Yield the terms of these units, as one list after each call of a kernel. A list may be empty."""
    for band, offsets in numbering.band_slices(units):
        yield from _band_terms(numbering.split, band, offsets)
    yield from opening_terms(numbering, units)


def ring_row_sets(numbering: RingNumbering, units: range) -> Iterator[int]:
    """Yield the larger team's rows, as a mask, for each term of the total that these units give. Nothing is counted."""
    for band, offsets in numbering.band_slices(units):
        yield from (step.rows for step in steps_of(numbering.split.n, band, offsets))


def _band_terms(split: Split, band: RingBand, offsets: range) -> Iterator[list[Term]]:
    workspace, steps = GrowingWorkspace(partial(new_ring_workspace, split, band)), steps_of(split.n, band, offsets)
    in_call = max(1, min(_MOST_STEPS, int(CALL_SECONDS / step_seconds(split, band))))
    while some := list(islice(steps, in_call)):
        sums = np.empty(len(some), np.int64)
        workspace.call(ring_steps.count, team_rows(split.n, some), sums)
        yield [Term("total", step.rows, step.weight * pairs) for step, pairs in zip(some, sums.tolist(), strict=True)]


def steps_of(n: int, band: RingBand, offsets: range) -> Iterator[Step]:
    """Yield every row set of the band's rings at these offsets, in the order in which the kernel should visit them."""
    for offset in offsets:
        ring, weight = turns(int(band.first_rows[offset]), n), int(band.weights[offset])
        # The first step fills both tables. So start where the larger team has row 0, and needs a new table anyway.
        start = next(turn for turn, rows in enumerate(ring) if rows & 1)
        for turn in range(start, start + len(ring)):
            yield Step(ring[turn % len(ring)], turn % 2, weight)


def team_rows(n: int, steps: list[Step]) -> NDArray[np.int64]:
    """Return an array of shape (len(steps), 2): masks of the larger team's board rows and of the smaller team's.

    The black team is moved down by one row, which makes it white. So the kernel only ever sees white teams.
    """
    rows, colours, _ = np.array(steps).T
    return np.column_stack([rows << colours, (rows ^ (1 << n) - 1) << 1 - colours])
