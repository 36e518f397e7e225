"""Print the heat map of the counts by square in a terminal."""

from queens_core.heat_map import colour, scale_of
from queens_core.util.lazy import Library

_console = Library("rich.console")
_SHADES = " ░▒▓█"


def print_heat_map(squares: list[list[int]]) -> None:
    """Print a legend, the heat map in colour or in shaded blocks, and the counts if they fit."""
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
