"""Show the steps of a backtracking search, as lines of text or as an animated picture."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

from queens_core.drawing import CROWN, Position, svg_group
from queens_core.problem import InputError, Square
from queens_core.tracing import Step
from queens_jobs.formats.quantities import counted

MAX_SVG_STEPS = 5000  # the whole search for n=8 has 4,204
_STEP_SECONDS = 0.4
_SOLUTION_STEPS = 4  # a solution stays in the picture for the time of this many steps
_SVG_PIXELS = 480


def until_solution(steps: Iterable[Step], limit: int | None) -> Iterator[Step]:
    found = 0
    for step in steps:
        if found == limit:
            return
        yield step
        found += step.action == "solution"


def trace_lines(steps: Iterable[Step], base: int) -> Iterator[str]:
    """Yield an indented line for each step, such as "place row 1, column 2", and then a line of totals."""
    columns, placed, found = list[int](), 0, 0
    for action, row, column in steps:
        if action == "solution":
            found += 1
            yield f"{'  ' * row}solution {found}: {' '.join(map(str, columns))}\n"
            continue
        if action == "place":
            columns[row:], placed = [column + base], placed + 1
        yield f"{'  ' * row}{action} row {row + base}, column {column + base}\n"
    yield f"Found {counted(found, 'solution')}, and placed {counted(placed, 'queen')}.\n"


def animated_svg(n: int, all_steps: Iterable[Step]) -> str:
    """Return a looping animation in which queens come and go, and the board turns green at each solution."""
    steps = list(islice(all_steps, MAX_SVG_STEPS + 1))
    if len(steps) > MAX_SVG_STEPS:
        raise InputError(f"an animation holds at most {MAX_SVG_STEPS:,} steps; use a smaller board, or --limit 1")
    # The times at which each square's queen appears or disappears. The key None is for the green of a solution.
    switches: dict[Square | None, list[int]] = defaultdict(list)
    clock = 1
    for action, row, column in steps:
        length = _SOLUTION_STEPS if action == "solution" else 1
        if action == "solution":
            switches[None] += [clock, clock + length]
        else:
            switches[row, column].append(clock)
        clock += length

    def blinking(tag: str, attributes: str, times: list[int]) -> str:
        key_times = ";".join(f"{time / (clock + 1):.6f}" for time in (0, *times))
        values = ";".join(str(index % 2) for index in range(len(times) + 1))
        timing = f'dur="{(clock + 1) * _STEP_SECONDS:.1f}s" repeatCount="indefinite" calcMode="discrete"'
        animation = f'<animate attributeName="opacity" values="{values}" keyTimes="{key_times}" {timing}/>'
        return f'<{tag} {attributes} opacity="0">{animation}</{tag}>\n'

    green = blinking("rect", f'width="{n}" height="{n}" fill="#3a3" fill-opacity=".45"', switches.pop(None, []))
    queens = (
        blinking("path", f'transform="translate({square[1]} {square[0]})" d="{CROWN}" fill="#1d2433"', times)
        for square, times in switches.items()
        if square is not None
    )
    size = f'viewBox="0 0 {n} {n}" width="{_SVG_PIXELS}" height="{_SVG_PIXELS}"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{svg_group(Position(n, []))}\n{green}{"".join(queens)}</svg>\n'
    )
