"""How a file writes its claims, as its first records show: the commonest way among those that hold a board."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from queens_jobs.formats.templates import BLANK, NULLS, NUMBER, Outline, counts_off, gap, split_numbers, whole
from queens_jobs.solver_output.readers.claims import Record
from queens_jobs.solver_output.readers.series import Kind, Scan, Series, is_like_a_board, scan

BARE = (BLANK,)
# Not comments: "#3:" labels a claim, "#(" is a vector, "#," heads a column, and "#N/A," is a spreadsheet's broken cell.
COMMENT = re.compile(r"\s*(//|%|#(?![0-9]+[.:)\s]|[,;\t(]|[a-z/0!?]+[,;\t][0-9]))")
_HEAD_RECORDS, _HEAD_CHARACTERS = 300, 1 << 20


@dataclass(frozen=True)
class Layout:
    kind: Kind = "numbers"
    key: str = ""
    outline: Outline | None = BARE
    before: int = 0  # numbers that stand in a series with the columns, but are a counter or a time
    after: int = 0
    is_wrapped: bool = False  # a board goes on over several records
    pair_gap: str | None = None  # where each of those is one pair
    template: str = ""  # of the first claim


def learn_layout(records: Iterable[Record], n: int, is_drawn: bool | None = None) -> Layout:
    head = _head(records, n)
    ways: dict[Layout, list[tuple[Scan, Series]]] = {}
    for key, scanned in head:
        for series in scanned.series:
            is_rows = series.kind == "rows"
            if is_like_a_board(series, n) and is_drawn in (None, is_rows):
                outline = None if is_rows else scanned.outline
                way = Layout(series.kind, key, outline, is_wrapped=is_rows and series.size == 1 < n)
                ways.setdefault(way, []).append((scanned, series))

    def boards(way: Layout) -> float:
        if way.is_wrapped:
            return len(ways[way]) / (n + 0.5)  # so numbers win over as many pictures
        if way.kind == "digits":  # or else they may be a statistic
            return sum(counts_off(sorted(series.items)) for _, series in ways[way]) / 1.5
        return sum(series.size >= n and not counts_off(series.items) for _, series in ways[way])  # not headings

    way = max(ways, key=lambda way: (boards(way), len(ways[way])), default=Layout())
    if not (ways and boards(way)):
        return _wrapped([scanned for key, scanned in head if not key], n) or way
    before, after = _extras(ways[way], n) if way.kind == "numbers" else (0, 0)
    return replace(way, before=before, after=after, template=blanked(ways[way][0][0]))


def _head(records: Iterable[Record], n: int) -> list[tuple[str, Scan]]:
    head, size = [], 0
    for record in records:
        scanned, size = scan(record.text, n), size + len(record.text)
        is_comment = COMMENT.match(scanned.text) and not any(series.kind == "rows" for series in scanned.series)
        if not is_comment and (scanned.series or scanned.outline == BARE or len(scanned.numbers) == 2):
            head.append((record.key, scanned))
        if len(head) >= _HEAD_RECORDS or (size > _HEAD_CHARACTERS and len(head) > 2):
            break
    return head


def _wrapped(head: Sequence[Scan], n: int) -> Layout | None:
    """A pair to a line, whose rows count off; or columns over several lines, which nearly all differ."""
    enough, pairs = min(n, _HEAD_RECORDS // 2), [scanned for scanned in head if len(scanned.numbers) == 2]
    for between, _ in Counter(map(pair_gap, pairs)).most_common(1):
        first = [scanned for scanned in pairs if pair_gap(scanned) == between][:n]
        sides = [[whole(scanned.numbers[side]) or 0 for scanned in first] for side in (0, 1)]
        if first[0].outline != BARE:  # then they are no columns, and may come in any order
            sides = list(map(sorted, sides))
        if len(first) >= enough > 2 and any(map(counts_off, sides)):
            return Layout("pairs", outline=None, is_wrapped=True, pair_gap=between)
    lines = [scanned for scanned in head if longest_numbers(scanned)]
    columns = [whole(number) for scanned in lines for number in longest_numbers(scanned)][:n]
    if len(columns) >= enough > 3 and 4 * len(set(columns) & set(range(n + 1))) > 3 * len(columns):
        return Layout(outline=lines[0].outline, is_wrapped=True)
    return None


def blanked(scanned: Scan) -> str:
    return BLANK.join(split_numbers(scanned.text)[0])


def pair_gap(scanned: Scan) -> str:
    return gap(split_numbers(scanned.text)[0][1])


def longest_numbers(scanned: Scan) -> Sequence[str]:
    found = [series.items for series in scanned.series if series.kind == "numbers"]
    return scanned.numbers if scanned.outline == BARE else max(found, key=len, default=())


def _extras(found: list[tuple[Scan, Series]], n: int) -> tuple[int, int]:
    """How many numbers come before the columns, and how many after. Each must show that it is no column."""
    extra = Counter(series.size for _, series in reversed(found)).most_common(1)[0][0] - n
    if extra not in (1, 2):
        return 0, 0
    scanned, first = found[0]
    has_heading = first.size == n and counts_off(first.items)
    rows = [series.items for _, series in (found[1:] if has_heading else found)]
    gaps = NUMBER.split(scanned.text)[2:-1:2][first.start :][: first.size - 1]
    is_first_set_apart = has_heading or (len(gaps) > 1 and gaps[0] not in gaps[1:])

    def is_extra(index: int) -> bool:
        values = [value for row in rows if (value := whole(row[index])) is not None]
        if 2 * len(values) < len(rows):
            return NULLS.isdisjoint(row[index] for row in rows)  # then they are fractions: times
        if len(values) < len(rows) or any(second != first + 1 for first, second in pairwise(values)):
            return False
        if values[0] > 1:
            return values[0] > n and len(values) > 1
        return len(values) > 2 or (index == 0 and is_first_set_apart)

    def permutations(before: int) -> int:
        return sum(counts_off(sorted(whole(item) or 0 for item in row[before : before + n])) for row in rows)

    ways = [before for before in range(extra + 1) if all(map(is_extra, range(before - extra, before)))]
    best = [before for before in ways if permutations(before) == max(map(permutations, ways))]
    return (best[0], extra - best[0]) if len(best) == 1 else (0, 0)
