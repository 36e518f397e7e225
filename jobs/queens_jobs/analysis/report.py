"""One self-contained HTML page about a run, for a reader who has never heard of a class."""

import html
from pathlib import Path
from statistics import median
from string import Template

from queens_core.drawing import position_of, svg_group
from queens_core.puzzle import Solution
from queens_core.search import solutions
from queens_core.symmetry import images
from queens_jobs.analysis.reader import OpenRun
from queens_jobs.analysis.stats import NO_CLASS, Study
from queens_jobs.formats.heat_map import Scale, colour, scale_of
from queens_jobs.formats.styles import draw_puzzle
from queens_jobs.formats.summaries import summary_rows
from queens_jobs.formats.units import counted, duration_text
from queens_jobs.model.results import Stats
from queens_jobs.storage import journal

_KINDS = {
    2: "Unchanged by a quarter turn",
    4: "Unchanged by a half turn",
    8: "Without symmetry",
    1: "The single square",
    NO_CLASS: "The first solutions",
}
_IMAGES = {  # by their numbers in `symmetry.images`
    0: "The least",
    6: "Turned right",
    3: "Turned halfway",
    5: "Turned left",
    2: "Mirrored sideways",
    1: "Mirrored up and down",
    4: "Mirrored on the \\ diagonal",
    7: "Mirrored on the / diagonal",
}


def report(run: OpenRun, study: Study) -> str:
    stats, puzzle = study.stats, run.ledger.plan.job.puzzle
    facts = (f"<div><dt>{name}</dt><dd>{html.escape(text)}</dd></div>" for name, text in summary_rows(stats)[1:])
    constraints = "<p>Here each Q is placed beforehand, and each x must stay empty.</p>"
    return Template(Path(__file__).with_name("report.html").read_text(encoding="utf-8")).substitute(
        n=puzzle.n,
        queens=counted(puzzle.n, "queen"),
        facts="".join(facts),
        puzzle=f"{constraints}<pre>{draw_puzzle(puzzle)}</pre>" if puzzle.constrained else "",
        one_class=_one_class(study) if stats.total and not puzzle.constrained else "",
        heat_map=_heat_map(stats),
        numbers=_numbers(stats.squares),
        gallery=_gallery(study)
        or ("<p>This run stores no boards.</p>" if stats.total else "<p>There are no solutions.</p>"),
        work=_work(run),
    )


def _with_coordinates(n: int, picture: str, description: str, most_labels: int) -> str:
    """`picture` has one unit to a square."""
    step = -(-n // most_labels)
    size = 0.62 * n / most_labels
    labels = "".join(
        f'<text x="{line + 0.5}" y="{-size * 0.75:.2f}">{line}</text>'
        f'<text x="{-size * 0.8:.2f}" y="{line + 0.5}">{line}</text>'
        for line in range(0, n, step)
    )
    margin = 1.6 * size
    return (
        f'<svg viewBox="{-margin:.2f} {-margin:.2f} {n + margin:.2f} {n + margin:.2f}" role="img" '
        f'aria-label="{description}"><g class="coordinates" font-size="{size:.2f}">{labels}</g>{picture}</svg>'
    )


def _figure(board: Solution, caption: str = "") -> str:
    columns = " ".join(map(str, board))
    picture = _with_coordinates(len(board), svg_group(position_of(board)), f"Queens in the columns {columns}", 9)
    return f"<figure>{picture}<figcaption>{caption}<code>{columns}</code></figcaption></figure>"


def _one_class(study: Study) -> str:
    sizes = sorted(study.examples, reverse=True)
    board = study.examples[sizes[0]][0] if sizes else next(solutions(8))
    every = images(board)
    if not sizes:
        which = "Here is one on the usual 8 x 8 board."
    elif len(set(every)) < len(every):
        which = f"Here is one. Its board is symmetric, so it holds only {counted(len(set(every)), 'solution')}."
    else:
        which = "Here is one."
    return (
        "<h2>What a class is</h2><p>Turn or mirror a solution, and it is still a solution. All that come "
        f"from one another in this way are a <em>class</em>, and its <em>size</em> is how many of them differ. {which} "
        "Under each board are the columns of its queens, from the top row down; "
        "the least such list stands for the class.</p>"
        f'<div class="boards eight">{"".join(_figure(every[image], name) for image, name in _IMAGES.items())}</div>'
    )


def _gallery(study: Study) -> str:
    sections = []
    for size, title in _KINDS.items():
        if boards := study.examples.get(size):
            classes = (study.stats.orbits or {}).get(size)
            note = f" <small>{counted(classes, 'class', 'classes')} of size {size}</small>" if classes else ""
            sections.append(f'<h3>{title}{note}</h3><div class="boards">{"".join(map(_figure, boards))}</div>')
    return "".join(sections)


def _heat_map(stats: Stats) -> str:
    scale, total = scale_of(stats.squares), stats.total or 1
    cells = "".join(
        f'<rect x="{column}" y="{row}" width="1" height="1" fill="{_fill(scale, count)}">'
        f"<title>Row {row}, column {column}: {counted(count, 'solution')} ({count / total:.2%})</title></rect>"
        for row, counts in enumerate(stats.squares)
        for column, count in enumerate(counts)
    )
    picture = _with_coordinates(stats.n, f'<g class="heat">{cells}</g>', "Solutions with a queen on each square", 26)
    shades = f"linear-gradient(to right, {_fill(scale, scale.low)}, {_fill(scale, scale.high)})"
    return f'{picture}<p class="legend">{scale.low:,}<span style="background: {shades}"></span>{scale.high:,}</p>'


def _fill(scale: Scale, count: int) -> str:
    return colour(scale.heat(count))


def _numbers(squares: list[list[int]]) -> str:
    head = "".join(f"<th>{column}</th>" for column in range(len(squares)))
    rows = "".join(
        f"<tr><th>{row}</th>{''.join(f'<td>{count:,}</td>' for count in counts)}</tr>"
        for row, counts in enumerate(squares)
    )
    return f"<table><tr><th></th>{head}</tr>{rows}</table>"


def _work(run: OpenRun) -> str:
    seconds, threads = [], set()
    for record in journal.records(run.store, run.ledger.plan):
        seconds.append(record.seconds)
        threads.add(record.worker)
    tasks, workers = counted(len(seconds), "task"), counted(len(threads), "worker thread")
    text = f"{tasks} took {duration_text(sum(seconds))} on {workers}."
    if len(seconds) > 1:
        text += f" A typical one took {duration_text(median(seconds))}, and the longest {duration_text(max(seconds))}."
    return text
