"""Colour a board by its counts: `squares[row][column]` is the number of solutions with a queen on that square."""

from typing import NamedTuple

_COLD, _HOT = (255, 250, 225), (150, 55, 5)


class Scale(NamedTuple):
    """The counts that get the coldest and the hottest colour."""

    low: int
    high: int

    def heat(self, count: int) -> float:
        """Return a count's position on the scale, from 0 (cold) to 1 (hot)."""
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


def svg_squares(squares: list[list[int]]) -> str:
    """Return an SVG `<g>` element with a 1 x 1 square for each count. Hovering over a square shows its count."""
    scale, total = scale_of(squares), sum(squares[0]) or 1
    cells = "".join(
        f'<rect x="{column}" y="{row}" width="1" height="1" fill="{colour(scale.heat(count))}"><title>'
        f"Row {row}, column {column}: {count:,} solution{'s' * (count != 1)} ({count / total:.2%})</title></rect>"
        for row, counts in enumerate(squares)
        for column, count in enumerate(counts)
    )
    return f'<g class="heat" shape-rendering="crispEdges">{cells}</g>'


def svg_picture(squares: list[list[int]]) -> str:
    """Return a whole SVG picture of the heat map, above a line that gives the ends of its scale."""
    (low, high), n = scale_of(squares), len(squares)
    legend = f"Solutions with a queen on each square: {low:,} (light) to {high:,} (dark)"
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 108" width="400" height="432">'
        f'<rect width="100" height="108" fill="#fff"/><g transform="scale({100 / n})">{svg_squares(squares)}</g>'
        f'<text y="105" font-size="{185 / len(legend):.2f}" font-family="sans-serif">{legend}</text></svg>'
    )
