"""One self-contained HTML page about a run."""

import base64
import html
import io
from collections import defaultdict
from pathlib import Path
from string import Template

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from queens_core.drawing import position_of, svg_group
from queens_jobs.analysis.reader import OpenRun
from queens_jobs.analysis.stats import NO_CLASS, Study
from queens_jobs.formats.heat_map import hottest
from queens_jobs.formats.styles import draw_puzzle
from queens_jobs.formats.summaries import summary_rows
from queens_jobs.formats.units import duration_text
from queens_jobs.storage import journal

_ACCENT = "#b4532a"
_BUSIEST = 24
_KINDS = {
    2: "Unchanged by a quarter turn",
    4: "Unchanged by a half turn",
    8: "Without symmetry",
    1: "The single square",
    NO_CLASS: "The first solutions",
}


def report(run: OpenRun, study: Study) -> str:
    seconds, load = [], defaultdict[str, float](float)
    for record in journal.records(run.store, run.ledger.plan):
        seconds.append(record.seconds)
        load[record.worker] += record.seconds
    facts = (f"<div><dt>{name}</dt><dd>{html.escape(text)}</dd></div>" for name, text in summary_rows(study.stats)[1:])
    puzzle = run.ledger.plan.job.puzzle
    return Template(Path(__file__).with_name("report.html").read_text(encoding="utf-8")).substitute(
        n=puzzle.n,
        facts="".join(facts),
        puzzle=f"<pre>{draw_puzzle(puzzle)}</pre>" if puzzle.constrained else "",
        heat_map=_heat_map(study.stats.squares),
        gallery=_gallery(study)
        or ("<p>This run stores no boards.</p>" if study.stats.total else "<p>There are no solutions.</p>"),
        work=f"{len(seconds):,} tasks took {duration_text(sum(seconds))} in all, on {len(load):,} worker threads.",
        task_times=_task_times(seconds),
        worker_load=_worker_load(load),
    )


def _gallery(study: Study) -> str:
    sections = []
    for size, title in _KINDS.items():
        if boards := study.examples.get(size):
            n, classes = study.stats.n, (study.stats.orbits or {}).get(size)
            pictures = "".join(
                f'<svg viewBox="0 0 {n} {n}" role="img"><title>{list(board)}</title>'
                f"{svg_group(position_of(board))}</svg>"
                for board in boards
            )
            note = f" <small>classes of size {size}: {classes:,}</small>" if classes else ""
            style = "boards symmetric" if size in (2, 4) else "boards"
            sections.append(f'<h3>{title}{note}</h3><div class="{style}">{pictures}</div>')
    return "".join(sections)


def _chart(width: float, height: float) -> tuple[Figure, Axes]:
    figure = Figure((width, height), layout="constrained")
    axes = figure.add_subplot()
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def _image(figure: Figure, description: str) -> str:
    picture = io.BytesIO()
    figure.savefig(picture, format="svg", metadata={"Date": None})
    return f'<img alt="{description}" src="data:image/svg+xml;base64,{base64.b64encode(picture.getvalue()).decode()}">'


def _heat_map(squares: list[list[int]]) -> str:
    figure, axes = _chart(5.6, 4.7)
    total, ticks = sum(squares[0]) or 1, range(0, len(squares), 1 + len(squares) // 12)
    shares = [[100 * count / total for count in row] for row in squares]
    image = axes.imshow(shares, cmap="YlOrBr", interpolation="none", vmax=100 * hottest(squares) / total or None)
    figure.colorbar(image, label="% of solutions")
    axes.set(xlabel="column", ylabel="row", xticks=ticks, yticks=ticks)
    return _image(figure, "The share of solutions with a queen on each square")


def _task_times(seconds: list[float]) -> str:
    figure, axes = _chart(5.6, 2.8)
    axes.hist(seconds, bins=30, color=_ACCENT)
    axes.set(xlabel="seconds for a task", ylabel="tasks")
    return _image(figure, "A histogram of task times")


def _worker_load(load: dict[str, float]) -> str:
    shown = sorted(load.items(), key=lambda worker: worker[1])[-_BUSIEST:]
    figure, axes = _chart(5.6, max(2.8, 0.2 * len(shown)))
    axes.barh([name for name, _ in shown], [seconds for _, seconds in shown], color=_ACCENT, height=0.6)
    axes.set(
        xlabel="busy seconds", ylabel=f"the {_BUSIEST} busiest threads" if len(load) > _BUSIEST else "worker/thread"
    )
    return _image(figure, "The busy time of each worker thread")
