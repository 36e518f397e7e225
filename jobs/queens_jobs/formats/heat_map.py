"""A heat map of the board, on the terminal."""

from queens_core.late import Library

_console = Library("rich.console")
_SHADES = " ░▒▓█"
_COLD, _HOT = (255, 250, 225), (150, 55, 5)


def hottest(squares: list[list[int]]) -> int:
    """The top of a scale. A queen that every solution has would dwarf the other squares, so it is left out."""
    total = sum(squares[0])
    return max((count for row in squares for count in row if 0 < count < total), default=total)


def print_heat_map(squares: list[list[int]]) -> None:
    """In colour on a terminal that has it, else in shades."""
    console = _console.Console(soft_wrap=True, highlight=False)
    coloured = console.color_system in ("256", "truecolor") and not console.no_color
    low, high = min(map(min, squares)), hottest(squares)

    def cell(count: int) -> str:
        heat = min(1, (count - low) / (high - low)) if high > low else float(count > 0)
        if not coloured:
            return 2 * _SHADES[round(heat * (len(_SHADES) - 1))]
        red, green, blue = (round(cold + heat * (hot - cold)) for cold, hot in zip(_COLD, _HOT, strict=True))
        return f"[on rgb({red},{green},{blue})]  [/]"

    scale = "".join(cell(low + (high - low) * step // 4) for step in range(5))
    console.print(f"\nSolutions with a queen on each square: {low:,} {scale} {high:,}")
    for row in squares:
        console.print("".join(map(cell, row)))
