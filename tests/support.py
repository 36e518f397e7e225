"""Helpers for the tests: an independent brute force, the installed command, and real processes."""

import hashlib
import io
import json
import os
import random
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from functools import cache
from itertools import product
from pathlib import Path

import psutil
import pyarrow.parquet as pq
import pytest

from one_node_slurm import free_port, wait_until  # noqa: F401
from queens_core.problem import InputError, Problem, make_problem
from queens_core.simd.tiers import TIER_NAME, TIERS, is_native
from queens_core.util.lazy import load
from queens_jobs.methods import make_job, method_of
from queens_jobs.running.worker import until_cancelled
from queens_jobs.storage.layout import UNFINISHED

ROOT = Path(__file__).parent.parent
FROZEN = ROOT / "tests/frozen"  # runs that releases wrote
BIN = Path(sys.executable).parent
JOB_N, JOB_TASKS = 15, 40
JOB = ("enumerate", JOB_N, "--tasks", JOB_TASKS)  # the one that tests disturb


@cache
def brute_force(n):
    """Every solution in order, by trying each column in each row."""
    boards = [()]
    for row in range(n):
        boards = [
            (*board, column)
            for board, column in product(boards, range(n))
            if all(abs(column - other) not in (0, row - above) for above, other in enumerate(board))
        ]
    return boards


def class_of(board):
    """By turning and mirroring the squares themselves."""
    last, squares, members = len(board) - 1, list(enumerate(board)), set()
    for _ in range(4):
        squares = [(column, last - row) for row, column in squares]
        members.add(tuple(column for _, column in sorted(squares)))
        members.add(tuple(last - column for _, column in sorted(squares)))
    return members


@cache
def brute_classes(n):
    """Rows as they are stored: the least of each class, then its size."""
    return [(*board, len(members)) for board in brute_force(n) if board == min(members := class_of(board))]


def table_of(n, boards):
    return [[sum(board[row] == column for board in boards) for column in range(n)] for row in range(n)]


MOVES = {
    "flip": lambda row, column, last: (last - row, column),
    "mirror": lambda row, column, last: (row, last - column),
    "half turn": lambda row, column, last: (last - row, last - column),
    "quarter turn": lambda row, column, last: (column, last - row),
    "transpose": lambda row, column, last: (column, row),
    "anti-transpose": lambda row, column, last: (last - column, last - row),
}
# What generates each of the square's ten groups of symmetries.
GROUPS = [[], *([move] for move in MOVES), ["flip", "mirror"], ["transpose", "half turn"], ["flip", "transpose"]]


def random_problems(seed, sizes, number):
    """With placed queens and blocked squares, and each group of symmetries in turn."""
    draw = random.Random(seed)
    for index in range(number):
        n, moves = draw.choices(sizes, sizes)[0], GROUPS[index % len(GROUPS)]
        squares = list(product(range(n), repeat=2))
        queens = set(draw.sample(squares, min(n, draw.choice((0, 0, 1, 2)))))
        blocks = set(draw.sample(squares, draw.randint(1, 1 + n * n // (5 + 10 * len(moves)))))
        for chosen, move in product((queens, blocks), moves * 3):
            chosen |= {MOVES[move](*square, n - 1) for square in chosen}
        try:
            yield make_problem(n, queens, blocks)
        except InputError:
            yield make_problem(n, (), blocks)


every_tier = pytest.mark.parametrize(
    "tier", [pytest.param(name, marks=() if name == TIER_NAME else pytest.mark.slow) for name in TIERS]
)


def tier_settings(name):
    """Return the environment variables that make a process use the named tier. Skip the test if it cannot run here."""
    tier = load(TIERS[name])
    if not (is_native(tier) or tier.runs_anywhere):
        pytest.skip(f"this CPU lacks {tier.feature}")
    generic_cpu = {"QUEENS_TIER": "", "NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    return {"QUEENS_TIER": name} if name != "portable" else generic_cpu


def planned(command, n, **options):
    job = make_job(command, Problem(n), **options)
    return method_of(job).cut(job)


def stored_rows(run):
    tables = [pq.ParquetFile(part).read() for part in sorted(Path(run, "data").iterdir())]
    return [row for table in tables for row in zip(*table.to_pydict().values(), strict=True)]


def types_given_by(run):
    """The types of the columns, by every way to get the boards of an opened run but frames, which must be int64."""
    run.export(exported := io.BytesIO(), format="parquet")
    tables, types = [run.dataset().to_table(), pq.read_table(exported)], set()
    for expand in (False, True):
        tables.append(run.reader(expand=expand).read_all())
        frame = run.dataframe(expand=expand)
        assert set(map(str, (*frame.dtypes, *frame.compute(scheduler="sync").dtypes))) == {"int64"}
        types.add(next(run.batches(expand=expand)).dtype)
    return set(map(str, types)) | {str(column.type) for table in tables for column in table.columns}


def hashes(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): hashlib.sha256(path.read_bytes()).hexdigest() for path in files}


def part_hashes(run):
    """Of an unfinished run, without the file that marks it as unfinished."""
    return {name: digest for name, digest in hashes(Path(run, "data")).items() if name != UNFINISHED}


def journal_records(run):
    return [json.loads(line) for file in sorted(Path(run).glob("_journal/*")) for line in file.read_text().splitlines()]


def command(*arguments):
    return [str(BIN / "queens"), *map(str, arguments)]


def queens(*arguments, code=0, env=None, **options):
    result = subprocess.run(
        command(*arguments), capture_output=True, encoding="utf-8", timeout=900, env=os.environ | (env or {}), **options
    )
    assert result.returncode == code, result.stderr + result.stdout
    assert "Traceback" not in result.stderr, result.stderr
    return result


def queens_json(*arguments, **options):
    return json.loads(queens(*arguments, "--json", **options).stdout)


def python(source, env=None, *, arguments=(), code=0, **options):
    result = subprocess.run(
        [sys.executable, "-c", source, *map(str, arguments)],
        capture_output=True,
        text=True,
        timeout=900,
        env=os.environ | (env or {}),
        **options,
    )
    assert result.returncode == code, result.stderr
    return result


def install(interpreter, folder, *requirements, env=None):
    """Into a new virtual environment. A pip of its own, and bytecode for every module, would take most of the time."""
    subprocess.run([interpreter, "-m", "venv", "--without-pip", folder], check=True, env=env)
    pip = sys.executable, "-m", "pip", "--python", folder
    subprocess.run([*pip, "install", "--quiet", "--no-compile", *requirements], check=True)


def wait_for_journal(run):
    wait_until(lambda: any(Path(run).glob("_journal/*")))


@contextmanager
def background(arguments, env=None, **options):
    """A process that is ended, with its children, when the block is."""
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL} | options
    with subprocess.Popen(list(map(str, arguments)), text=True, env=os.environ | (env or {}), **options) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                for member in [*psutil.Process(process.pid).children(recursive=True), process]:
                    with suppress(psutil.NoSuchProcess):
                        member.kill()


@contextmanager
def held_driver(gate, *arguments, **options):
    """A driver that has journalled some tasks or soon will, and cannot finish until the gate opens."""
    with gate.closed(), driver(*arguments, env=gate.env, **options) as process:
        wait_until(gate.held)
        yield process


def driver(*arguments, **options):
    return background(command(*arguments), stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)


_DIE_AT_THE_FIRST_RECORDS = """
import os, signal
from queens_jobs.cli.main import main
from queens_jobs.storage import journal

def append_and_die(*arguments, append=journal.append):
    append(*arguments)
    os.kill(os.getpid(), signal.SIGKILL)

journal.append = append_and_die
main()
"""


def kill_midway(*arguments):
    """The driver kills itself, since a short job can end while the tests' own process pauses to collect garbage.

    At most 16 tasks are under way at a time, so a job of more is left unfinished.
    """
    python(_DIE_AT_THE_FIRST_RECORDS, arguments=(*arguments, "--workers", 1), code=-signal.SIGKILL)


_LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@contextmanager
def dask_scheduler(folder, *flags, env=None, dask=BIN / "dask"):
    """Yields the process and its address. Its scheduler file is folder/scheduler.json."""
    file = folder / "scheduler.json"
    arguments = [dask, "scheduler", "--port", "0", "--scheduler-file", file, *_LOOPBACK, *flags]
    with background(arguments, env, cwd=folder) as process:
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        yield process, json.loads(file.read_text())["address"]


def dask_worker(address, folder, *flags, env=None, dask=BIN / "dask"):
    arguments = [dask, "worker", address, "--nthreads", "1", "--no-nanny", *_LOOPBACK, *flags]
    return background(arguments, env, cwd=folder)


def advance_until(file):
    """A task for a worker, which keeps advancing until the file exists."""
    for _ in until_cancelled(iter(file.exists, True)):
        time.sleep(0.01)
