"""`stats` and `report`."""

import click

from queens_jobs.api.reading import open_run
from queens_jobs.api.where import Where
from queens_jobs.cli import options
from queens_jobs.formats.heat_map import print_heat_map


@click.command(short_help="Compute statistics over a run.")
@options.directory_argument
@options.partial_option
@options.with_cluster
@options.json_option
def stats(directory: str, partial: bool, client: Where, workers: int | None, as_json: bool) -> None:
    """Count totals, classes by size, and how many of all solutions have a queen on each square."""
    found = open_run(directory, partial=partial).stats(client, workers=workers, progress=True)
    options.print_summary(found, as_json, more_json={"squares": [list(map(str, row)) for row in found.squares]})
    if not as_json:
        print_heat_map(found.squares)


@click.command(short_help="Write an HTML report on a run.")
@options.directory_argument
@click.option("--to", metavar="FILE", help="Default: queens-N.html in the working directory.")
@options.partial_option
@options.with_cluster
def report(directory: str, to: str | None, partial: bool, client: Where, workers: int | None) -> None:
    """Write one self-contained page: counts, heat map, boards, and how the run went. Prints its name."""
    written = open_run(directory, partial=partial).report(to, client, workers=workers, progress=True)
    click.echo(to or written)


COMMANDS = stats, report
