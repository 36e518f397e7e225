"""Build the report's sections that let others audit a run: the method, what ran and when, and how to check it.

A report is meant to be published, so these sections name no path, host or address.
"""

import html
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from math import ceil
from statistics import median
from typing import NamedTuple

from queens_jobs.formats.quantities import counted, duration_text
from queens_jobs.methods import method_of
from queens_jobs.model.provenance import Effort, Origin
from queens_jobs.model.records import Ledger, TaskRecord

# The timeline's width in SVG units, and the limit on its lanes (horizontal strips, each for one or more threads).
# Together they bound the size of the page, however many tasks the run has.
_WIDTH, _MOST_LANES = 500, 100
_LANE_PIXELS, _MOST_PIXELS = 16, 400  # The height of one lane, and the limit on the height of the whole timeline.


class _Span(NamedTuple):
    """An interval of time, in seconds or in the timeline's SVG units."""

    start: float
    end: float


def audit_sections(ledger: Ledger, records: Sequence[TaskRecord]) -> str:
    """Return the sections as HTML. There is a timeline only if the journal's `records` say who did each task."""
    plan = ledger.plan
    is_timed = len(records) >= ledger.tasks_done > 0 and all(record.worker for record in records)
    return (
        f"<h2>The method</h2><p>{method_of(plan.job).description}</p>"
        + (f"<h2>Software and hardware</h2>{_makers(ledger.efforts)}" if ledger.efforts else "")
        + (_work(records) if is_timed else "")
        + f"<h2>How to check the result</h2>{_commands(ledger)}"
    )


def _makers(efforts: Mapping[Origin, Effort]) -> str:
    """Return an HTML table of which software and hardware computed the tasks."""
    names = "Release", "Fingerprint", "CPU", "Engine", "Tier", "Tasks", "Core-hours"
    rows = [f"<tr>{''.join(f'<th>{name}</th>' for name in names)}</tr>"]
    for origin, effort in sorted(efforts.items(), key=lambda item: -item[1].seconds):
        texts = [html.escape(text or ("none" if origin.release else "unknown")) for text in origin]
        hours = f"{effort.core_hours:,.0f}" if effort.core_hours >= 100 else f"{effort.core_hours:,.2f}"
        rows.append(f"<tr>{''.join(f'<td>{text}</td>' for text in (*texts, f'{effort.tasks:,}', hours))}</tr>")
    return f'<div class="wide"><table class="words">{"".join(rows)}</table></div>'


def _work(records: Sequence[TaskRecord]) -> str:
    """Return the HTML section that says how long the tasks took, with a timeline of when each thread was busy."""
    is_dated = all(record.ended for record in records)
    by_worker: dict[str, list[_Span]] = defaultdict(list)
    for record in records:
        end = record.ended.timestamp() if is_dated and record.ended else record.elapsed
        by_worker[record.worker].append(_Span(end - record.seconds, end))
    whole = _Span(
        min(min(spans).start for spans in by_worker.values()),
        max(span.end for spans in by_worker.values() for span in spans),
    )
    seconds = [record.seconds for record in records]
    tasks, threads = counted(len(records), "task"), counted(len(by_worker), "worker thread")
    text = f"{tasks} took {duration_text(sum(seconds))} on {threads}."
    if len(records) > 1:
        typical, longest = duration_text(median(seconds)), duration_text(max(seconds))
        text += f" The median task took {typical}, and the longest took {longest}."
    workers = sorted(by_worker.values(), key=min)
    in_lane = ceil(len(workers) / _MOST_LANES)
    lanes = [
        [span for spans in workers[first : first + in_lane] for span in spans]
        for first in range(0, len(workers), in_lane)
    ]
    whose = "one thread" if in_lane == 1 else f"any of {in_lane:,} threads"
    text += f" Each row of the chart shows when {whose} was busy."
    if is_dated:
        ends = [f"{datetime.fromtimestamp(time, UTC):%Y-%m-%d %H:%M:%S} UTC" for time in whole]
    else:
        text += " The dates are unknown, so times are measured from the start of each shard."
        ends = list(map(duration_text, (max(0, whole.start), whole.end)))
    axis = f'<p class="axis"><small>{ends[0]}</small><small>{ends[1]}</small></p>'
    return f"<h2>When the tasks ran</h2><p>{text}</p>{_timeline(lanes, whole)}{axis}"


def _timeline(lanes: list[list[_Span]], whole: _Span) -> str:
    """Return an SVG chart of the interval `whole`, with bars for the busy intervals of each lane, all in seconds."""
    scale = _WIDTH / ((whole.end - whole.start) or 1)
    bars = "".join(
        f'<rect x="{bar.start:.1f}" y="{lane + 0.1}" width="{max(1, bar.end - bar.start):.1f}" height="0.8"/>'
        for lane, spans in enumerate(lanes)
        for bar in _bars([_Span((start - whole.start) * scale, (end - whole.start) * scale) for start, end in spans])
    )
    return (
        f'<svg class="timeline" viewBox="0 0 {_WIDTH} {len(lanes)}" preserveAspectRatio="none" role="img" '
        f'height="{min(_MOST_PIXELS, _LANE_PIXELS * len(lanes))}" aria-label="The tasks of each worker">{bars}</svg>'
    )


def _bars(spans: list[_Span]) -> Iterator[_Span]:
    """Yield the bars for one lane's tasks, joining those that overlap or are too fine to see. All are in SVG units."""
    bar, *others = sorted(spans)
    for span in others:
        is_too_fine = span.start - bar.end < 1 and min(bar.end - bar.start, span.end - span.start) < 3
        if is_too_fine or span.start < bar.end - 1:
            bar = _Span(bar.start, max(bar.end, span.end))
        else:
            yield bar
            bar = span
    yield bar


def _commands(ledger: Ledger) -> str:
    """Return HTML that lists the shell commands with which a reader can check a copy of this run."""
    plan, named = ledger.plan, f" --task {ledger.done.index(1)}" if ledger.tasks_done else ""
    lines = [
        "# Check the plan, the hash and the contents of every data file, and the totals",
        "queens verify DIR",
        "# Recompute three random tasks, and any task that you name",
        f"queens verify DIR --recompute 3{named}",
    ]
    if method_of(plan.job).plain_term is None:
        lines += [
            "# Recompute one task with a different backtracking engine, which may take 500 times as long",
            "queens verify DIR --independent 1",
        ]
    else:
        lines += [
            "# Recompute 20 terms with independent code. Add a --seed of your own choice",
            "queens verify DIR --independent 20",
        ]
    if not plan.job.stores_boards:
        partial = "" if ledger.complete else " --partial"
        lines += ["# Add up the terms", f'queens sql DIR "SELECT term, sum(value) FROM terms GROUP BY term"{partial}']
    text = html.escape("\n".join(lines), quote=False)
    introduction = "Install queens and run these commands, where DIR is a copy of the run's directory:"
    return f'<p>{introduction}</p><pre class="commands">{text}</pre>'
