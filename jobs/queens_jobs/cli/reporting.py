"""`queens report`: write an HTML page about a run."""

import click

from queens_jobs.api.reading import opened, write_report
from queens_jobs.cli import options
from queens_jobs.cli.help_pages import Command
from queens_jobs.cli.streams import refuse_to_replace_inputs
from queens_jobs.running.spec import Spec


@click.command(
    cls=Command,
    short_help="Write an HTML report on a stored result.",
    examples="""
        # Write queens-10.html.
        queens report runs/10
    """,
)
@options.directory_argument
@click.option(
    "--to", metavar="FILE", help="Write the page to this file. The default is queens-N.html in the working directory."
)
@options.partial_option
@options.with_cluster
def report(directory: str, to: str | None, partial: bool, spec: Spec) -> None:
    """Write one self-contained HTML page about the run in DIR, and print the page's file name.

    The page shows the result, what computed it, and how to check it. If the run has the data, the page also shows some
    boards, and how often each square holds a queen.
    """
    refuse_to_replace_inputs(to)
    written = write_report(opened(directory, partial), to, spec)
    click.echo(to or written)
