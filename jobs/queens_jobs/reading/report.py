"""Build a self-contained HTML page about a run, for a reader who has never heard of a symmetry class."""

import html
from pathlib import Path
from string import Template

from queens_core.drawing import position_of, svg_group
from queens_core.heat_map import colour, scale_of, svg_squares
from queens_core.problem import Solution
from queens_core.search import solutions
from queens_core.symmetry.one_board import images
from queens_jobs.formats.board_styles import draw_problem
from queens_jobs.formats.quantities import counted, hours_text
from queens_jobs.formats.summaries import summary_rows
from queens_jobs.methods import summarise
from queens_jobs.model.results import Stats
from queens_jobs.reading.reader import OpenRun
from queens_jobs.reading.report_provenance import audit_sections
from queens_jobs.reading.stats import NO_CLASS, StatsAndExamples
from queens_jobs.storage import journal
from queens_jobs.storage.manifest import with_efforts

_CLASS = (
    "Rotating or reflecting a solution gives a solution again. The solutions that are related in this way form a "
    "<em>symmetry class</em>. The <em>size</em> of a class is the number of different solutions in it."
)
_KINDS = {  # The headings of the gallery, by class size.
    2: "Unchanged by a 90&deg; rotation",
    4: "Unchanged by a 180&deg; rotation",
    8: "Without symmetry",
    1: "The 1 x 1 board",
    NO_CLASS: "The first solutions",
}
_IMAGES = {  # Captions for the eight symmetries, keyed by their numbers in `symmetry.one_board.images`.
    0: "Original",
    6: "Rotated right",
    3: "Rotated 180&deg;",
    5: "Rotated left",
    2: "Reflected left to right",
    1: "Reflected top to bottom",
    4: "Reflected in the \\ diagonal",
    7: "Reflected in the / diagonal",
}


def report(run: OpenRun, collected: StatsAndExamples | None) -> str:
    """Return the HTML page for a run. `collected` is None for a run of `count`."""
    summary, problem = collected.stats if collected else summarise(run.ledger), run.job.problem
    ledger, records = with_efforts(run.store, run.ledger), list(journal.records(run.store, run.ledger.plan))
    run.pinned.require_unchanged()
    rows = [
        *summary_rows(summary)[1:],
        ("Core-hours", hours_text(ledger.effort.core_hours) if ledger.efforts else "unknown"),
    ]
    constraints = "<p>In this run, every solution must have a queen on each Q, and no queen on any x.</p>"
    classes = f"<p>{_CLASS}</p>" if summary.orbits else ""
    return Template(Path(__file__).with_name("report.html").read_text(encoding="utf-8")).substitute(
        n=problem.n,
        queens=counted(problem.n, "queen"),
        facts="".join(f"<div><dt>{name}</dt><dd>{html.escape(text)}</dd></div>" for name, text in rows),
        problem=f"{constraints}<pre>{draw_problem(problem)}</pre>" if problem.constrained else "",
        solutions=_solutions(collected, problem.constrained) if collected else classes,
        audit=audit_sections(ledger, records),
    )


def _solutions(collected: StatsAndExamples, constrained: bool) -> str:
    """Return the HTML sections that show solutions: an example class, the heat map, the gallery and the counts."""
    stats = collected.stats
    no_boards = "<p>This run stores no boards.</p>" if stats.total else "<p>There are no solutions.</p>"
    return (
        f'{_one_class(collected) if stats.total and not constrained else ""}<div class="pair">'
        "<section><h2>Where the queens stand</h2><p>The darker a square, the more solutions have a queen on it. "
        f"Hover over a square to see how many.</p>{_heat_map(stats)}</section>"
        f"<section><h2>Some solutions</h2>{_gallery(collected) or no_boards}</section></div>"
        "<details><summary>The number of solutions with a queen on each square</summary>"
        f'<div class="wide">{_numbers(stats.squares)}</div></details>'
    )


def _with_coordinates(n: int, picture: str, description: str, most_labels: int) -> str:
    """Return an SVG image of `picture` with row and column numbers, at most `most_labels` along each edge.

    `picture` is SVG markup for an n x n board whose squares are one unit wide. `description` is for screen readers.
    """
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
    """Return the HTML section that explains symmetry classes by showing one board in all eight orientations."""
    sizes = sorted(collected.examples, reverse=True)
    board = collected.examples[sizes[0]][0] if sizes else next(solutions(8))
    every = images(board)
    if not sizes:
        which = "Here is one class on the usual 8 x 8 board."
    elif len(set(every)) < len(every):
        different = counted(len(set(every)), "solution")
        which = f"Here is one class. Its board is symmetric, so the class holds only {different}."
    else:
        which = "Here is one class."
    return (
        f"<h2>Symmetry classes</h2><p>{_CLASS} {which} "
        "Under each board are the columns of its queens, from the top row down. "
        "The list that sorts first represents the whole class.</p>"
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
    low, high = scale = scale_of(stats.squares)
    picture = _with_coordinates(stats.n, svg_squares(stats.squares), "Solutions with a queen on each square", 26)
    shades = f"linear-gradient(to right, {colour(scale.heat(low))}, {colour(scale.heat(high))})"
    return f'{picture}<p class="legend">{low:,}<span style="background: {shades}"></span>{high:,}</p>'


def _numbers(squares: list[list[int]]) -> str:
    head = "".join(f"<th>{column}</th>" for column in range(len(squares)))
    rows = "".join(
        f"<tr><th>{row}</th>{''.join(f'<td>{count:,}</td>' for count in counts)}</tr>"
        for row, counts in enumerate(squares)
    )
    return f"<table><tr><th></th>{head}</tr>{rows}</table>"
