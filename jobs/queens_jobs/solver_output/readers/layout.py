"""Learn a file's layout: the most common way in which its first records write a board."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from queens_jobs.formats.notation import Kind, Series
from queens_jobs.formats.templates import BLANK, NULLS, NUMBER, Outline, counts_off, gap, split_numbers, whole
from queens_jobs.solver_output.readers.claims import Record
from queens_jobs.solver_output.readers.series import Scan, is_like_a_board, scan

BARE = (BLANK,)  # the outline of a record that holds one series or one number, and nothing else
# A comment begins with //, % or #. But "#3:" labels a claim, "#(" opens a vector, "#," is the heading of a column, and
# "#N/A," is a spreadsheet's error value, so those four begin no comment.
COMMENT = re.compile(r"\s*(//|%|#(?![0-9]+[.:)\s]|[,;\t(]|[a-z/0!?]+[,;\t][0-9]))")
_HEAD_RECORDS, _HEAD_CHARACTERS = 300, 1 << 20  # how much of a file is read to learn its layout


@dataclass(frozen=True)
class Layout:
    """How a file writes its boards: in which notation, with what text around them, and on one line or on several."""

    kind: Kind = "numbers"  # the notation: numbers, digits run together, pairs, names of squares or drawn rows
    key: str = ""  # the column or JSON key that holds the boards; empty for lines of text
    # The words and punctuation around a board. None for drawn rows and for one pair per line, where any are accepted.
    outline: Outline | None = BARE
    before: int = 0  # how many numbers at the start of each series are not columns, but a counter or a time
    after: int = 0  # the same, at the end of each series
    is_wrapped: bool = False  # whether a board continues over several records
    pair_gap: str | None = None  # if each record is one pair: the gap between its two numbers
    template: str = ""  # the first claim's text with 0 for each number: "solution 0: [0, 0, 0, 0]"; may be empty


def learn_layout(records: Iterable[Record], n: int, is_drawn: bool | None = None) -> Layout:
    """Return the layout in which the first records hold the most boards. `is_drawn` is as in `RecordReader`."""
    head = _head(records, n)
    candidates: dict[Layout, list[tuple[Scan, Series]]] = {}
    for key, scanned in head:
        for series in scanned.series:
            is_rows = series.kind == "rows"
            if is_like_a_board(series, n) and is_drawn in (None, is_rows):
                outline = None if is_rows else scanned.outline
                layout = Layout(series.kind, key, outline, is_wrapped=is_rows and series.size == 1 < n)
                candidates.setdefault(layout, []).append((scanned, series))

    def score(layout: Layout) -> float:
        """Return the number of boards in a layout, reduced for the layouts that are less certain."""
        found = [series for _, series in candidates[layout]]
        if layout.is_wrapped:  # a drawing counts as a little less than one board, so that numbers win a tie
            return len(found) / (n + 0.5)
        if layout.kind == "digits":  # only permutations count, because other digits may be a statistic
            return sum(counts_off(sorted(series.items)) for series in found) / 1.5
        return sum(series.size >= n and not counts_off(series.items) for series in found)  # 0 1 2 ... is a heading

    best = max(candidates, key=lambda layout: (score(layout), len(candidates[layout])), default=Layout())
    if not candidates or not score(best):
        return _wrapped_layout([scanned for key, scanned in head if not key], n) or best
    before, after = _extra_numbers(candidates[best], n) if best.kind == "numbers" else (0, 0)
    first_claim, _ = candidates[best][0]
    return replace(best, before=before, after=after, template=blanked(first_claim))


def _head(records: Iterable[Record], n: int) -> list[tuple[str, Scan]]:
    """Return (key, scan) for each of the first few hundred records that may hold a board or a part of one."""
    head, size = [], 0
    for record in records:
        scanned, size = scan(record.text, n), size + len(record.text)
        is_comment = COMMENT.match(scanned.text) and not any(series.kind == "rows" for series in scanned.series)
        may_hold_queens = scanned.series or scanned.outline == BARE or len(scanned.numbers) == 2
        if may_hold_queens and not is_comment:
            head.append((record.key, scanned))
        has_enough_text = size > _HEAD_CHARACTERS and len(head) > 2
        if len(head) >= _HEAD_RECORDS or has_enough_text:
            break
    return head


def _wrapped_layout(head: Sequence[Scan], n: int) -> Layout | None:
    """Return the layout of lines that spread a board's numbers over several lines, or None if they do not."""
    needed, pairs = min(n, _HEAD_RECORDS // 2), [scanned for scanned in head if len(scanned.numbers) == 2]
    for between, _ in Counter(map(pair_gap, pairs)).most_common(1):
        first = [scanned for scanned in pairs if pair_gap(scanned) == between][:n]
        sides = [[whole(scanned.numbers[side]) or 0 for scanned in first] for side in (0, 1)]
        if first[0].outline != BARE:  # pairs such as "queen(2,0)" cannot be two columns, so they may come in any order
            sides = list(map(sorted, sides))
        has_enough_pairs = needed > 2 and len(first) >= needed
        one_side_numbers_the_rows = any(map(counts_off, sides))
        if has_enough_pairs and one_side_numbers_the_rows:
            return Layout("pairs", outline=None, is_wrapped=True, pair_gap=between)
    lines = [scanned for scanned in head if longest_numbers(scanned)]
    numbers = [whole(number) for scanned in lines for number in longest_numbers(scanned)][:n]
    different_columns = set(numbers) & set(range(n + 1))
    has_enough_numbers = needed > 3 and len(numbers) >= needed
    are_mostly_different_columns = 4 * len(different_columns) > 3 * len(numbers)
    if has_enough_numbers and are_mostly_different_columns:
        return Layout(outline=lines[0].outline, is_wrapped=True)
    return None


def blanked(scanned: Scan) -> str:
    """Return a record's template as one string, with 0 for each number: "solution 0: [0, 0, 0, 0]"."""
    return BLANK.join(split_numbers(scanned.text)[0])


def pair_gap(scanned: Scan) -> str:
    return gap(split_numbers(scanned.text)[0][1])


def longest_numbers(scanned: Scan) -> Sequence[str]:
    """Return a record's longest series of numbers, or all its numbers if its outline is `BARE`."""
    found = [series.items for series in scanned.series if series.kind == "numbers"]
    return scanned.numbers if scanned.outline == BARE else max(found, key=len, default=())


def _extra_numbers(found: list[tuple[Scan, Series]], n: int) -> tuple[int, int]:
    """Return how many numbers of each series come before the columns, and how many come after them.

    For n=4, the lines "11 1 3 0 2" and "12 2 0 3 1" give (1, 0). There may be one or two extra numbers, and each must
    clearly be a counter or a time. In case of doubt the result is (0, 0), so the claims are judged as too long.
    """
    usual_size = Counter(series.size for _, series in reversed(found)).most_common(1)[0][0]
    extra = usual_size - n
    if extra not in (1, 2):
        return 0, 0
    scanned, first = found[0]
    has_heading = first.size == n and counts_off(first.items)
    rows = [series.items for _, series in (found[1:] if has_heading else found)]
    separators = NUMBER.split(scanned.text)[2:-1:2][first.start :][: first.size - 1]
    first_separator_differs = len(separators) > 1 and separators[0] not in separators[1:]
    is_first_set_apart = has_heading or first_separator_differs

    def is_counter_or_time(index: int) -> bool:
        values = [value for row in rows if (value := whole(row[index])) is not None]
        are_mostly_not_whole = 2 * len(values) < len(rows)
        if are_mostly_not_whole:  # fractions are times, but a null may be a missing column
            return NULLS.isdisjoint(row[index] for row in rows)
        rise_by_one = len(values) == len(rows) and all(later == earlier + 1 for earlier, later in pairwise(values))
        if not rise_by_one:
            return False
        if values[0] > 1:  # a counter that starts late must be too large for a column
            return values[0] > n and len(values) > 1
        return len(values) > 2 or (index == 0 and is_first_set_apart)

    def count_permutations(before: int) -> int:
        return sum(counts_off(sorted(whole(item) or 0 for item in row[before : before + n])) for row in rows)

    # The indices from `before - extra` up to `before` are the extra numbers. A negative index counts from the end.
    choices = [before for before in range(extra + 1) if all(map(is_counter_or_time, range(before - extra, before)))]
    best = [before for before in choices if count_permutations(before) == max(map(count_permutations, choices))]
    return (best[0], extra - best[0]) if len(best) == 1 else (0, 0)
