"""`queens template`: print an example cluster file or job script, for someone who has no checkout."""

from pathlib import Path

import click

from queens_jobs.cli.help_pages import Command

_FOLDER = Path(__file__).parents[1] / "templates"  # In the checkout, these are links into configs/ and jobs/.
_NAMES = "slurm.toml", "local.toml", "scheduler-tls.toml", "dask-tls.yaml", "array.sbatch", "driver.sbatch"


@click.command(
    cls=Command,
    short_help="Print an example cluster file or Slurm script.",
    examples="""
        # Begin a cluster file for Slurm.
        queens template slurm.toml > my-slurm.toml
    """,
)
@click.argument("name", metavar="NAME", type=click.Choice(_NAMES))
def template(name: str) -> None:
    """Print the example file NAME, to save and edit.

    slurm.toml, local.toml and scheduler-tls.toml are files for --cluster. dask-tls.yaml protects a scheduler that you
    start yourself. array.sbatch runs shards as a Slurm array, and driver.sbatch runs any command as a Slurm job.
    """
    click.echo((_FOLDER / name).read_text(encoding="utf-8"), nl=False)
