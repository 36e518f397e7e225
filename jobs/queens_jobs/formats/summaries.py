"""Results for people to read."""

from collections.abc import Iterable

from queens_core.problem import Problem
from queens_jobs.formats.board_styles import draw_problem
from queens_jobs.formats.quantities import counted, duration_text, size_text
from queens_jobs.model.oeis import publisher
from queens_jobs.model.summary import Summary, oeis_differences

Row = tuple[str, str]


def summary_rows(summary: Summary) -> list[Row]:
    so_far = "" if summary.complete else " so far"
    rows = [("Board", f"{summary.n} x {summary.n}")]
    if summary.shard:
        so_far = " in it"
        rows.append(("Shard", f"{summary.shard}: a share of the job, for `queens merge`"))
    rows.append((f"Solutions{so_far}", f"{summary.total:,}"))
    if summary.orbits is not None:
        rows.append((f"Classes{so_far}", f"{summary.unique:,}"))
    if summary.orbits:
        rows.append(("By size", ", ".join(f"{classes:,} of size {size}" for size, classes in summary.orbits.items())))
    rows.append(("Time", duration_text(summary.seconds)))
    if summary.bytes is not None:
        stored = "" if summary.rows is None else f" for {counted(summary.rows, 'row')}"
        rows.append(("On disk", size_text(summary.bytes) + stored))
    if summary.complete and not summary.queens and not summary.blocks:
        differences = oeis_differences(summary)
        verdict = "DISAGREES: " + "; ".join(differences) if differences else "agrees"
        rows.append((publisher(summary.n), "has no count to compare with" if differences is None else verdict))
    return rows


def table(rows: Iterable[Row], problem: Problem | None = None) -> str:
    """Aligned rows, under the board as it was understood if it has constraints."""
    lines = [draw_problem(problem), ""] if problem and problem.constrained else []
    rows = list(rows)
    width = max(len(name) for name, _ in rows) + 2
    return "\n".join(lines + [f"{name:{width}}{text}" for name, text in rows])
