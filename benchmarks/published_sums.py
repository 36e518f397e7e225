"""Reproduce partial sums that ColorSplit publishes for large boards, from the tables that our counter fills.

    python benchmarks/published_sums.py 25 26 27 28

The sums come from results/colorsplit_n*.ckpt in https://github.com/SergeyChere/colorsplit-nqueens, and the weights come
from ColorSplit's paper. ColorSplit divides its work into chunks: chunk c has the row sets whose 12 highest bits equal
c. ColorSplit uses different keys from ours to exploit symmetry. So this script fills each table completely, as for a
board with no symmetry, and applies ColorSplit's weights itself.
"""

import argparse
import time
from collections import Counter
from collections.abc import Iterator

import numpy as np

from measure import machine, print_header, print_row
from queens_core.colour_split.halves import column_halves
from queens_core.colour_split.kernels import row_sets, teams
from queens_core.colour_split.split import Split, empty_board, half_of, reverse
from queens_core.colour_split.units import Band
from queens_core.colour_split.workspace import new_workspace
from queens_core.problem import EVEN, ODD

PUBLISHED = {  # PUBLISHED[n][chunk] is ColorSplit's sum. These chunks are among the quickest to compute.
    25: {4063: 384, 4053: 552, 4061: 2_112, 4055: 3_784, 4062: 427_200, 3925: 4_341_864},
    26: {2046: 19_384, 2037: 10_432, 2044: 201_488},
    27: {4087: 296, 4083: 86_504, 4053: 13_778_144},
    28: {2047: 1_968, 2046: 1_822_660},
}
_ROOM = 4  # Each list of placements gets room for this multiple of its predicted length.


def weighted_row_sets(n: int, chunk: int) -> Iterator[tuple[int, int]]:
    """Yield `(row set, weight)` for each row set that ColorSplit counts in a chunk.

    A row set is counted if it is the smallest of its reflections and obeys the parity law: it has as many even rows as
    odd rows, or one more even row if `n` is odd. The weight is the number of different reflections, including itself.
    """
    for rows in range(chunk << n - 12, chunk + 1 << n - 12):
        images = {rows, reverse(rows, n)}
        if n % 2 == 0:
            images |= {image ^ (1 << n) - 1 for image in images}
        if rows == min(images) and half_of(rows, EVEN).bit_count() == half_of(rows, ODD).bit_count() + n % 2:
            yield rows, len(images)


def keys(n: int, odds: list[int], evens: list[int]) -> np.ndarray:
    """Return ColorSplit's symmetry keys for the sets of rows or columns that are made of an odd and an even half.

    `result[i, j]` is the key of the set whose odd half is `odds[i]` and whose even half is `evens[j]`.
    """
    odd, even = np.array(odds)[:, None], np.array(evens)
    reversed_even = np.array([reverse(half, n - n // 2) for half in evens])
    if n % 2:
        reversed_odd = np.array([reverse(half, n // 2) for half in odds])[:, None]
        return np.minimum(odd << n | even, reversed_odd << n | reversed_even)
    full = (1 << n // 2) - 1
    odd_key, even_key = np.minimum(odd, odd ^ full), np.minimum(reversed_even, reversed_even ^ full)
    return np.minimum(odd_key, even_key) << n | np.maximum(odd_key, even_key)


def row_set_sum(n: int, rows: int, ways: Counter[str]) -> int:
    """Return the number of solutions whose queens on white squares occupy `rows`, weighted as ColorSplit does.

    The weight is 2, 1 or 0 if the key of those queens' columns is above, equal to or below the key of `rows`. For each
    table that is filled, also add 1 to `ways["search"]` or `ways["slices"]`, according to how it was filled.
    """
    split = Split(empty_board(n).masks, upends=False, mirrors=False, transposes=False, only_anti_transposes=False)
    even, odd = half_of(rows, EVEN), half_of(rows, ODD)
    k = odd.bit_count()
    workspace = new_workspace(split, Band(k, (odd,), range(1), 1), _ROOM)
    units = row_sets.Units(np.array([even]), np.ones((1, 1), np.int64), np.zeros((1, 1), np.int64))
    if row_sets.count(workspace, True, units) != teams.DONE:
        raise SystemExit(f"n={n}: the kernel did not finish the row set {rows}")
    ways.update("slices" if team.by_slices else "search" for team in workspace.teams)
    white, black = (
        team.table.cells[:, : len(team.quarters[EVEN].columns)].astype(np.int64) for team in workspace.teams
    )
    columns = keys(n, *(list(column_halves(split, k, parity).members) for parity in (ODD, EVEN)))
    return int((white * black * (1 + np.sign(columns - keys(n, [odd], [even])))).sum())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sizes", type=int, nargs="+", choices=PUBLISHED)
    sizes = parser.parse_args().sizes
    print(machine())
    print_header("n", "Chunk", "Sum, equal to ColorSplit's", "Tables by search", "By bit slices", "Seconds")
    for n in sizes:
        for chunk, published in PUBLISHED[n].items():
            ways, started = Counter(), time.perf_counter()
            found = sum(weight * row_set_sum(n, rows, ways) for rows, weight in weighted_row_sets(n, chunk))
            if found != published:
                raise SystemExit(f"n={n}, chunk {chunk}: {found:,}, but ColorSplit has {published:,}")
            print_row(n, chunk, f"{found:,}", ways["search"], ways["slices"], f"{time.perf_counter() - started:.1f}")


if __name__ == "__main__":
    main()
