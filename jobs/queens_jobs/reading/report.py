"""One self-contained HTML page about a run, for a reader who has never heard of a class."""

import html
from pathlib import Path
from string import Template

from queens_core.drawing import position_of, svg_group
from queens_core.problem import Solution
from queens_core.search import solutions
from queens_core.symmetry.one_board import images
from queens_jobs.formats.board_styles import draw_problem
from queens_jobs.formats.heat_map import Scale, colour, scale_of
from queens_jobs.formats.quantities import counted, hours_text
from queens_jobs.formats.summaries import summary_rows
from queens_jobs.methods import summarise
from queens_jobs.model.results import Stats
from queens_jobs.reading.reader import OpenRun
from queens_jobs.reading.report_provenance import audit_sections
from queens_jobs.reading.stats import NO_CLASS, StatsAndExamples
from queens_jobs.storage import journal

_CLASS = (
    "Turn or mirror a solution, and it is still a solution. All that come from one another in this way are a "
    "<em>class</em>, and its <em>size</em> is how many of them differ."
)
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


def report(run: OpenRun, collected: StatsAndExamples | None) -> str:
    """A plain count has no `collected`."""
    summary, problem = collected.stats if collected else summarise(run.ledger), run.job.problem
    records = list(journal.records(run.store, run.ledger.plan))
    run.pinned.require_unchanged()
    rows = [*summary_rows(summary)[1:], ("Core-hours", hours_text(sum(record.seconds for record in records) / 3600))]
    constraints = "<p>Here each Q is placed beforehand, and each x must stay empty.</p>"
    classes = f"<p>{_CLASS}</p>" if summary.orbits else ""
    return Template(Path(__file__).with_name("report.html").read_text(encoding="utf-8")).substitute(
        n=problem.n,
        queens=counted(problem.n, "queen"),
        facts="".join(f"<div><dt>{name}</dt><dd>{html.escape(text)}</dd></div>" for name, text in rows),
        problem=f"{constraints}<pre>{draw_problem(problem)}</pre>" if problem.constrained else "",
        solutions=_solutions(collected, problem.constrained) if collected else classes,
        audit=audit_sections(run.ledger, records),
    )


def _solutions(collected: StatsAndExamples, constrained: bool) -> str:
    stats = collected.stats
    no_boards = "<p>This run stores no boards.</p>" if stats.total else "<p>There are no solutions.</p>"
    return (
        f'{_one_class(collected) if stats.total and not constrained else ""}<div class="pair">'
        "<section><h2>Where the queens stand</h2><p>The darker a square, the more solutions have a queen on it. "
        f"Point at one for its number.</p>{_heat_map(stats)}</section>"
        f"<section><h2>Some solutions</h2>{_gallery(collected) or no_boards}</section></div>"
        "<details><summary>The number of solutions with a queen on each square</summary>"
        f'<div class="wide">{_numbers(stats.squares)}</div></details>'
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


def _one_class(collected: StatsAndExamples) -> str:
    sizes = sorted(collected.examples, reverse=True)
    board = collected.examples[sizes[0]][0] if sizes else next(solutions(8))
    every = images(board)
    if not sizes:
        which = "Here is one on the usual 8 x 8 board."
    elif len(set(every)) < len(every):
        which = f"Here is one. Its board is symmetric, so it holds only {counted(len(set(every)), 'solution')}."
    else:
        which = "Here is one."
    return (
        f"<h2>What a class is</h2><p>{_CLASS} {which} "
        "Under each board are the columns of its queens, from the top row down; "
        "the least such list stands for the class.</p>"
        f'<div class="boards eight">{"".join(_figure(every[image], name) for image, name in _IMAGES.items())}</div>'
    )


def _gallery(collected: StatsAndExamples) -> str:
    sections = []
    for size, title in _KINDS.items():
        if boards := collected.examples.get(size):
            classes = (collected.stats.orbits or {}).get(size)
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
