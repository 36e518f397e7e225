"""The entry point, and the one place where errors become messages and exit codes."""

import atexit
import gc
import logging
import os
import signal
import sys
from types import FrameType
from typing import NoReturn

import click

from queens_core import __version__
from queens_core.problem import InputError
from queens_jobs.cli import auditing, listing, merging, puzzle_sets, reporting, solving
from queens_jobs.cli.streams import prepare_streams
from queens_jobs.model.errors import RunError, cause

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130
_HANG_UP = getattr(signal, "SIGHUP", None)  # Windows has none


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="queens")
def queens() -> None:
    """Enumerate, count and analyse the solutions of the N-Queens problem."""


for _module in (solving, merging, auditing, listing, reporting, puzzle_sets):
    for _command in _module.COMMANDS:
        queens.add_command(_command)


def _interrupt(number: int, frame: FrameType | None) -> NoReturn:
    if _HANG_UP:  # a terminal that closes sends it twice, which would end the clean-up
        signal.signal(_HANG_UP, signal.SIG_IGN)
    raise KeyboardInterrupt


def _fail(message: str, code: int) -> NoReturn:
    click.echo(f"Error: {message}", err=True)
    sys.exit(code)


def main() -> None:
    # Importing Dask and Numba makes many objects and no garbage; collecting them costs a fifth of a short run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # nothing here uses BLAS, and its threads are slow to start
    prepare_streams()
    log = logging.getLogger("queens")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    logging.getLogger("asyncio").setLevel(logging.CRITICAL)  # Dask's harmless races as workers leave
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _interrupt)
    if _HANG_UP and signal.getsignal(_HANG_UP) is not signal.SIG_IGN:  # as it is under nohup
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
        os._exit(INTERRUPTED)  # all is cleaned up, but a thread may still be inside a kernel or the compiler
