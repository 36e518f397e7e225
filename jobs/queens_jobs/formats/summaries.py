"""Write the summary of a job as a table for people to read."""

from collections.abc import Iterable

from queens_core.problem import Problem
from queens_jobs.formats.board_styles import draw_problem
from queens_jobs.formats.quantities import counted, duration_text, size_text
from queens_jobs.model.oeis import publisher
from queens_jobs.model.summary import Summary, oeis_differences

Row = tuple[str, str]  # a label and its value


def summary_rows(summary: Summary) -> list[Row]:
    so_far = "" if summary.complete else " so far"
    rows = [("Board", f"{summary.n} x {summary.n}")]
    if summary.shard:
        so_far = " in this shard"
        rows.append(("Shard", f"{summary.shard}: a share of the job, for `queens merge`"))
    rows.append((f"Solutions{so_far}", f"{summary.total:,}"))
    if summary.orbits is not None:
        rows.append((f"Classes{so_far}", _classes_text(summary.orbits)))
    rows.append(("Time", duration_text(summary.seconds)))
    if summary.bytes is not None:
        stored = "" if summary.rows is None else f" for {counted(summary.rows, 'row')}"
        rows.append(("On disk", size_text(summary.bytes) + stored))
    if summary.complete and not summary.queens and not summary.blocks:
        differences = oeis_differences(summary)
        verdict = "DISAGREES: " + "; ".join(differences) if differences else "agrees"
        rows.append((publisher(summary.n), "has no count to compare with" if differences is None else verdict))
    return rows


def _classes_text(orbits: dict[int, int]) -> str:
    """Describe the symmetry classes. For n=8: "12, up to rotation and reflection (11 of 8 solutions, 1 of 4)"."""
    sizes = ", ".join(
        f"{classes:,} of {size if place else counted(size, 'solution')}"
        for place, (size, classes) in enumerate(orbits.items())
    )
    return f"{sum(orbits.values()):,}, up to rotation and reflection" + (f" ({sizes})" if sizes else "")


def table(rows: Iterable[Row], problem: Problem | None = None) -> str:
    """Return the rows as two aligned columns, below a drawing of `problem` if it is constrained."""
    lines = [draw_problem(problem), ""] if problem and problem.constrained else []
    rows = list(rows)
    width = max(len(name) for name, _ in rows) + 2
    return "\n".join(lines + [f"{name:{width}}{text}" for name, text in rows])
