"""What a job will take, from seeded samples of its work that are really run on this CPU."""

import random
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import pyarrow as pa

from queens_core.blocks import blocks
from queens_core.colour_split import model, units
from queens_core.puzzle import Masks
from queens_core.regions import under
from queens_core.sampling import TreeSize, estimate_tree, sample_levels
from queens_jobs.planning.job import COLOUR_SPLIT, Job
from queens_jobs.planning.planner import nominal_seconds, survey, wanted_tasks
from queens_jobs.storage import parts
from queens_jobs.storage.board_writer import write_boards

_POPULATION = 200_000
_SAMPLE_NODES = 3e8  # about a second
_SUBTREE_ROWS = 1000  # in shorter runs of sorted rows, the leading columns compress worse than in a real part
_COUNT_SECONDS = 3
_COUNT_SAMPLE_UP_TO = 26  # past this n a single row set outlasts the budget, and the model extrapolates
_SUM_BYTES = 10  # for each stored partial sum


@dataclass(frozen=True)
class Forecast:
    n: int
    tasks: int
    rows: int  # solutions to store; for a count, partial sums
    bytes: int
    core_hours: float
    memory_bytes: int  # for each running task, beside the libraries


def forecast(job: Job) -> Forecast:
    return _forecast_colour_split(job) if job.method == COLOUR_SPLIT else _forecast_search(job)


def task_memory(job: Job) -> int:
    return model.memory_bytes(job.puzzle.n) if job.method == COLOUR_SPLIT else 5 * (job.puzzle.n + 2) * parts.ROW_GROUP


def _forecast_search(job: Job) -> Forecast:
    n, tasks, regions = job.puzzle.n, wanted_tasks(job), job.regions(survey(job)[0])
    tree = estimate_tree(n, regions, job.unique, _POPULATION)
    sample, scale = _sample_subtrees(n, regions, tree)
    engine = "lanes" if sum(tree.nodes) > 1e5 else "flags"  # a tiny tree is not worth compiling for
    _load_kernels(job, engine)

    started, sink = time.thread_time(), pa.BufferOutputStream()
    found = blocks(n, sample, job.unique, engine)
    sampled = write_boards(sink, n, job.unique, found) if job.stores_boards else sum(0 for _ in found)
    hours = (time.thread_time() - started) * scale / 3600
    if not job.stores_boards:
        return Forecast(n, tasks, tasks, tasks * parts.SMALL_PART_BYTES, hours, task_memory(job))
    rows = round(tree.solutions) if scale > 1 else sampled
    row_bytes = sink.tell() / sampled if sampled else 0
    size = round(rows * row_bytes) + max(0, min(tasks, rows) - 1) * parts.SMALL_PART_BYTES if rows else sink.tell()
    return Forecast(n, tasks, rows, size, hours, task_memory(job))


def _load_kernels(job: Job, engine: str) -> None:
    """Before the clock starts."""
    found = [block.copy() for block in blocks(1, [(1,)], job.unique, engine)]
    if job.stores_boards:
        write_boards(pa.BufferOutputStream(), 1, job.unique, found)


def _sample_subtrees(n: int, regions: list[Masks], tree: TreeSize) -> tuple[list[Masks], float]:
    """Evenly spaced subtrees, and how many times larger the whole tree is."""
    work = sum(tree.nodes)
    if work <= _SAMPLE_NODES:
        return regions, 1
    large = [depth for depth, nodes in enumerate(tree.nodes, 1) if nodes and tree.solutions / nodes >= _SUBTREE_ROWS]
    cheap = (depth for depth, nodes in enumerate(tree.nodes, 1) if work / nodes <= _SAMPLE_NODES / 20)
    depth = max(2, *large, next(cheap, 1 + tree.nodes.index(max(tree.nodes))))
    level = next(islice(sample_levels(n, regions, _POPULATION // 10), depth - 1, None))
    stride = max(1, int(len(level.prefixes) * work / level.nodes / _SAMPLE_NODES))
    prefixes = level.prefixes[stride // 2 :: stride].tolist() or level.prefixes[:1].tolist()
    return [part for prefix in prefixes for part in under(regions, tuple(prefix))], level.nodes / len(prefixes)


def _forecast_colour_split(job: Job) -> Forecast:
    n, tasks = job.puzzle.n, wanted_tasks(job)
    measured = modelled = 0.0
    for seconds, nominal in _time_units(min(n, _COUNT_SAMPLE_UP_TO)):
        measured, modelled = measured + seconds, modelled + nominal
        if measured > min(_COUNT_SECONDS, nominal_seconds(job)):
            break
    rows = sum(len(band.units) * len(band.odd_rows) for band in units.bands(n)) + 2 * len(units.openings(n))
    hours = nominal_seconds(job) * measured / modelled / 3600
    return Forecast(n, tasks, rows, rows * _SUM_BYTES + tasks * parts.SMALL_PART_BYTES, hours, task_memory(job))


def _time_units(n: int) -> Iterator[tuple[float, float]]:
    """Run units drawn evenly from all, without end. Yields the measured and the modelled seconds of each draw."""
    from queens_core.colour_split.terms import load_kernels, terms

    bands, draw = units.bands(n), random.Random(0)
    sizes = [len(band.units) for band in bands]
    load_kernels()
    while True:
        band = draw.choices(bands, sizes)[0]
        # A band's first unit also builds its lists, so take several where units are short.
        length = max(1, min(len(band.units), int(0.05 / band.unit_seconds)))
        first = draw.randrange(len(band.units) - length + 1)
        started = time.thread_time()
        for _ in terms(n, band.units[first : first + length]):
            pass
        yield time.thread_time() - started, band.unit_seconds * length
