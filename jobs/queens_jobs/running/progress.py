"""Show progress on stderr: as a bar on a terminal, and otherwise as an occasional line of text."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from queens_core.util.activity import current_activity
from queens_core.util.lazy import Library
from queens_jobs.formats.quantities import duration_text
from queens_jobs.model.records import Progress

_console, _bars = Library("rich.console"), Library("rich.progress")
_LINE_SECONDS = 10, 300  # the shortest and longest pause between lines; the pause grows as the run goes on


class Pace:
    """Estimates the speed of a run and the time left.

    Timing begins only when the progress passes `first`, because the wait until then includes queueing and compiling.
    """

    def __init__(self, first: Progress) -> None:
        self._base = first
        self._since: float | None = None

    def describe(self, now: Progress) -> str:
        """Return a text such as "30 solutions, 10/s, 4.00 s left", or what is happening if no speed is known."""
        if self._since is None and now.share > self._base.share:
            self._base, self._since = now, time.monotonic()
        if now.stall:
            return current_activity() or now.stall
        if self._since is None or now.share <= self._base.share:
            return current_activity() or ("measuring the pace" if now.share else "starting")
        base, elapsed = self._base, max(time.monotonic() - self._since, 1e-3)
        left = f"{duration_text(elapsed * (1 - now.share) / (now.share - base.share))} left"
        if now.solutions is None or base.solutions is None:
            return left
        return f"{now.solutions:,} solutions, {(now.solutions - base.solutions) / elapsed:,.0f}/s, {left}"


@contextmanager
def progress_display(enabled: bool, first: Progress) -> Iterator[Callable[[Progress], None]]:
    """Yield a function that shows a `Progress`. `first` is the progress at the start, above 0 for a resumed run."""
    started, describe = time.monotonic(), Pace(first).describe
    if not enabled:
        yield lambda now: None
    elif sys.stderr.isatty():
        columns = _bars.BarColumn(bar_width=20), _bars.TaskProgressColumn(), "{task.description}"
        console = _console.Console(stderr=True)
        with _bars.Progress(
            *columns, console=console, transient=True, redirect_stdout=False, refresh_per_second=4
        ) as bar:
            row = bar.add_task("starting", total=None)  # a bar with no total shows no percentage
            yield lambda now: bar.update(
                row, total=1 if now.share else None, completed=now.share, description=describe(now)
            )
    else:
        due, printed_at, was_stalled = started + _LINE_SECONDS[0] / 2, started, False

        def show(now: Progress) -> None:
            nonlocal due, printed_at, was_stalled
            text, clock = describe(now), time.monotonic()
            has_news = bool(now.stall) != was_stalled and clock >= printed_at + _LINE_SECONDS[0]
            if clock >= due or has_news:
                printed_at, was_stalled = clock, bool(now.stall)
                print(
                    f"{now.share:.1%} done: {text}" if now.share else f"{text[0].upper()}{text[1:]} ...",
                    file=sys.stderr,
                    flush=True,
                )
                due = clock + min(max((clock - started) / 10, _LINE_SECONDS[0]), _LINE_SECONDS[1])

        yield show
