"""`stats` and `report`."""

import click

from queens_jobs.cli import options
from queens_jobs.running.cluster_config import Cluster

_SHADES = " ░▒▓█"
_COLD, _HOT = (255, 250, 225), (150, 55, 5)


def _print_heat_map(squares: list[list[int]]) -> None:
    """In colour on a terminal that has it, else in shades."""
    from rich.console import Console
    from rich.text import Text

    console = Console(soft_wrap=True)
    coloured = console.color_system in ("256", "truecolor") and not console.no_color
    low, high = min(map(min, squares)), max(map(max, squares))

    def cell(count: int) -> Text:
        heat = (count - low) / (high - low) if high > low else float(count > 0)
        if not coloured:
            return Text(2 * _SHADES[round(heat * (len(_SHADES) - 1))])
        red, green, blue = (round(cold + heat * (hot - cold)) for cold, hot in zip(_COLD, _HOT, strict=True))
        return Text("  ", f"on rgb({red},{green},{blue})")

    scale = (cell(low + (high - low) * step // 4) for step in range(5))
    console.print(Text.assemble(f"\nSolutions with a queen on each square: {low:,} ", *scale, f" {high:,}"))
    for row in squares:
        console.print(Text.assemble(*map(cell, row)))


@click.command(short_help="Compute statistics over a run.")
@options.directory_argument
@options.partial_option
@options.with_cluster
@options.json_option
def stats(directory: str, partial: bool, cluster: Cluster, as_json: bool) -> None:
    """Count totals, classes by size, and how many of all solutions have a queen on each square."""
    from queens_jobs.analysis.reader import Reader
    from queens_jobs.analysis.stats import compute_stats

    result = compute_stats(Reader(directory, partial), cluster, progress=True)
    options.print_summary(
        result.summary, as_json, more_json={"squares": [list(map(str, row)) for row in result.squares]}
    )
    if not as_json:
        _print_heat_map(result.squares)


@click.command(short_help="Write an HTML report on a run.")
@options.directory_argument
@click.option("--to", metavar="FILE", help="Default: queens-N.html in the working directory.")
@options.partial_option
@options.with_cluster
def report(directory: str, to: str | None, partial: bool, cluster: Cluster) -> None:
    """Write one self-contained page: counts, heat map, boards, and how the run went. Prints its name."""
    from queens_jobs.analysis import report as reporting
    from queens_jobs.analysis.export import output_file
    from queens_jobs.analysis.reader import Reader
    from queens_jobs.analysis.stats import compute_stats

    reader = Reader(directory, partial)
    reporting.require_plotting()
    to = to or f"queens-{reader.n}.html"
    with output_file(to, reader.store) as file:
        file.write(reporting.report(reader, compute_stats(reader, cluster, progress=True)).encode())
    click.echo(to)


COMMANDS = stats, report
