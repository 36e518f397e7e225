"""The entry point, and the one place where errors become messages and exit codes."""

import atexit
import gc
import logging
import os
import signal
import sys
import threading
from types import FrameType
from typing import Any, NoReturn

import click

from queens_core import __version__
from queens_core.problem import InputError
from queens_jobs.cli import check, listing, merging, puzzle_sets, reporting, solving, status, template, verify
from queens_jobs.cli.help_pages import GroupedCommands
from queens_jobs.cli.streams import prepare_streams
from queens_jobs.model.errors import RunError, cause

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130
_HANG_UP = getattr(signal, "SIGHUP", None)  # Windows has none

# Every command, under its heading and in the order of `queens --help`.
GROUPS = {
    "Store the solutions": (solving.enumerate_command, solving.plan, status.status, verify.verify, merging.merge),
    "Count the solutions": (solving.count, solving.stats),
    "Look at boards": (listing.show, listing.solve, listing.sample),
    "Query and publish results": (listing.sql, listing.export, reporting.report),
    "Test other solvers": (check.check, puzzle_sets.puzzles, puzzle_sets.score),
    "Set up a cluster": (template.template,),
}


@click.group(
    cls=GroupedCommands,
    groups=GROUPS,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    epilog="Run `queens COMMAND --help` for a command's options and examples.",
)
@click.version_option(__version__, prog_name="queens")
def queens() -> None:
    """Enumerate, count and analyse the solutions of the N-Queens problem.

    A solution places N queens on an N x N board so that no two share a row, a column or a diagonal. To begin, try
    `queens enumerate 10 --out runs/10`.
    """


def _interrupt(number: int, frame: FrameType | None) -> NoReturn:
    """Handle a signal as if it were Ctrl-C."""
    if _HANG_UP:  # a closing terminal sends SIGHUP twice, and the second would interrupt the clean-up
        signal.signal(_HANG_UP, signal.SIG_IGN)
    raise KeyboardInterrupt


def _interrupt_again(dropped: Any) -> None:
    """Repeat an interrupt that Python dropped because it was raised in a finaliser or in a callback from C."""
    if dropped.exc_type is KeyboardInterrupt:
        threading.Timer(0.01, os.kill, [os.getpid(), signal.SIGINT]).start()
    else:
        sys.__unraisablehook__(dropped)


def _fail(message: str, code: int) -> NoReturn:
    click.echo(f"Error: {message}", err=True)
    sys.exit(code)


def main() -> None:
    """Run the command that `sys.argv` names. Print an expected error as a message, and exit with its code."""
    # Importing Dask and Numba makes many objects and no garbage; collecting them costs a fifth of a short run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # nothing here uses BLAS, and its threads are slow to start
    prepare_streams()
    log = logging.getLogger("queens")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    logging.getLogger("asyncio").setLevel(logging.CRITICAL)  # hide Dask's harmless errors when workers leave
    sys.unraisablehook = _interrupt_again
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _interrupt)
    if _HANG_UP and signal.getsignal(_HANG_UP) is not signal.SIG_IGN:  # nohup ignores SIGHUP, and that must hold
        signal.signal(_HANG_UP, _interrupt)
    try:
        with queens.make_context("queens", sys.argv[1:]) as context:
            queens.invoke(context)
        sys.stdout.flush()
    except click.exceptions.Exit as end:
        sys.exit(end.exit_code)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(BAD_INPUT)
    except click.ClickException as error:
        _fail(error.format_message(), BAD_INPUT)
    except InputError as error:
        _fail(str(error), BAD_INPUT)
    except RunError as error:
        _fail(str(error), FAILED)
    except (OSError, OverflowError) as error:
        _fail(cause(error), FAILED)
    except KeyboardInterrupt as interrupt:
        click.echo(" ".join(["Interrupted.", *getattr(interrupt, "__notes__", [])]), err=True)
        os._exit(INTERRUPTED)  # clean-up is done, so do not wait for a thread that is in a kernel or the compiler
