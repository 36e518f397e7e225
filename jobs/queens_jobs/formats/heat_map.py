"""Colour a board by how many solutions have a queen on each square, and print that heat map in the terminal.

`squares[row][column]` is the number of solutions with a queen on that square, which is called the square's count.
"""

from typing import NamedTuple

from queens_core._util.lazy import Library

_console = Library("rich.console")
_SHADES = " ░▒▓█"
_COLD, _HOT = (255, 250, 225), (150, 55, 5)


class Scale(NamedTuple):
    """The counts that get the coldest and the hottest colour."""

    low: int
    high: int

    def heat(self, count: int) -> float:
        """Return a count's position on the scale, from 0 (cold) to 1 (hot).

        A count above `high` gives 1. If the scale has no width, every positive count gives 1, and a count of 0 gives 0.
        """
        return min(1, (count - self.low) / (self.high - self.low)) if self.high > self.low else float(count > 0)


def scale_of(squares: list[list[int]]) -> Scale:
    """Return the scale from the lowest to the highest count of any square.

    A square that has a queen in every solution would dwarf the others. So it sets the top of the scale only if every
    other square has such a queen or a count of 0.
    """
    total = sum(squares[0])
    high = max((count for row in squares for count in row if 0 < count < total), default=total)
    return Scale(min(map(min, squares)), high)


def colour(heat: float) -> str:
    """Return the colour for a heat between 0 and 1, as "#rrggbb"."""
    return "#" + bytes(round(cold + heat * (hot - cold)) for cold, hot in zip(_COLD, _HOT, strict=True)).hex()


def print_heat_map(squares: list[list[int]]) -> None:
    """Print a legend and the heat map, in colour if the terminal has 256 colours or more, or else in shaded blocks.

    The counts are printed beside the map if they fit there, or else below it, or not at all if they are too wide.
    """
    console = _console.Console(soft_wrap=True, highlight=False)
    coloured = console.color_system in ("256", "truecolor") and not console.no_color
    low, high = scale = scale_of(squares)

    def cell(count: int) -> str:
        heat = scale.heat(count)
        return f"[on {colour(heat)}]  [/]" if coloured else 2 * _SHADES[round(heat * (len(_SHADES) - 1))]

    legend = "".join(cell(low + (high - low) * step // 4) for step in range(5))
    console.print(f"\nSolutions with a queen on each square: {low:,} {legend} {high:,}")
    width, n = len(f"{max(map(max, squares)):,}") + 1, len(squares)
    shades = ["".join(map(cell, row)) for row in squares]
    numbers = ["".join(f"{count:{width},}" for count in row) for row in squares]
    if n * (2 + width) < console.width:
        lines = [f"{left} {right}" for left, right in zip(shades, numbers, strict=True)]
    else:
        lines = [*shades, "", *numbers] if n * width <= console.width else shades
    for line in lines:
        console.print(line)
