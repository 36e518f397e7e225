"""The work on an open run that the methods of `Run` and the commands share."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from queens_core.board_arrays import BoardArray, Stretch, between
from queens_core.problem import Problem, whole_number
from queens_jobs.api.sampling import checked_sample, chosen_seed
from queens_jobs.formats.quantities import counted
from queens_jobs.model.options import MAX_SAMPLE, Location
from queens_jobs.model.results import Stats
from queens_jobs.running.spec import Spec

if TYPE_CHECKING:
    from queens_jobs.reading.arrow_tables import Table
    from queens_jobs.reading.reader import OpenRun

_log = logging.getLogger("queens")


def opened(path: Location, partial: bool) -> OpenRun:
    from queens_jobs.reading.reader import open_for_analysis

    return open_for_analysis(path, partial)


def stored_boards(run: OpenRun, asked: Problem, unique: bool, offset: int) -> Iterator[Stretch]:
    """Return a run's boards in order, without the first `offset`.

    They are the solutions that satisfy any constraints of `asked`, or else the classes if `unique`, or the stored rows.
    """
    from queens_jobs.reading.matching import matches_in_order, wanted_problem
    from queens_jobs.reading.reader import Reader

    reader = Reader(run)
    if wanted := wanted_problem(reader.job, asked, unique):
        return past(offset, (array.T for array in matches_in_order(reader, wanted)))
    if unique and not reader.job.unique:
        return past(offset, (array[:-1].T for array in reader.classes()))
    if reader.job.unique and not unique:
        _log.info("This run stores one solution for each class; `queens export --all` gives them all.")
    if offset >= reader.rows:
        say_too_few(reader.rows, offset)
    return (array[: reader.n].T for array in reader.stored(offset))


def stored_tables(run: OpenRun, spec: Spec) -> dict[str, Table]:
    from queens_jobs.reading.arrow_tables import tables_of

    return tables_of(run, spec.workers)


def stored_sample(run: OpenRun, asked: Problem, k: int, seed: int | None, unique: bool) -> BoardArray:
    from queens_jobs.reading.matching import wanted_problem
    from queens_jobs.reading.reader import Reader
    from queens_jobs.sampling.from_run import sample, sample_matches

    reader, k = Reader(run), whole_number("k", k, 0, MAX_SAMPLE)
    wanted, seed = wanted_problem(run.job, asked, unique), chosen_seed(seed)
    drawn = sample_matches(reader, wanted, k, seed) if wanted else sample(reader, k, seed, unique)
    return checked_sample(wanted or run.job.problem, drawn, unique)


def stored_stats(run: OpenRun, asked: Problem, spec: Spec) -> Stats:
    from queens_jobs.reading.matching import wanted_problem
    from queens_jobs.reading.stats import collect_stats

    return collect_stats(run, spec, wanted_problem(run.job, asked)).stats


def export_run(
    run: OpenRun, asked: Problem, to: Location | BinaryIO, form: str | None, all_solutions: bool, one_based: bool
) -> None:
    from queens_jobs.reading.arrow_tables import stored_table
    from queens_jobs.reading.export import export, export_terms, listing_of
    from queens_jobs.reading.matching import wanted_problem
    from queens_jobs.reading.reader import Reader

    if run.job.stores_boards or all_solutions or one_based or asked.constrained:
        export(listing_of(Reader(run), all_solutions, wanted_problem(run.job, asked)), to, form, one_based)
    else:
        export_terms(stored_table(run), to, form)


def write_report(run: OpenRun, to: Location | None, spec: Spec) -> Path:
    from queens_jobs.reading.report import report
    from queens_jobs.reading.stats import collect_stats
    from queens_jobs.storage.output_files import output_file

    to = to or f"queens-{run.job.problem.n}.html"
    with output_file(to) as file:
        has_squares = run.job.stores_boards or run.job.counts_squares
        file.write(report(run, collect_stats(run, spec) if has_squares else None).encode())
    return Path(to).expanduser()


def past(offset: int, stretches: Iterable[Stretch]) -> Iterator[Stretch]:
    seen = yield from between(stretches, offset)
    if seen <= offset:
        say_too_few(seen, offset)


def say_too_few(boards: int, offset: int) -> None:
    if boards:
        _log.warning(f"Nothing to show: --offset {offset} is past the end of the {counted(boards, 'board')}.")
    else:
        _log.warning("Nothing to show: there are no solutions.")
