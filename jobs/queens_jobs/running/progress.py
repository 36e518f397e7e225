"""Progress on stderr: a bar on a terminal, and a plain line now and then anywhere else."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from queens_core._util.activity import current_activity
from queens_core._util.lazy import Library
from queens_jobs.formats.quantities import duration_text
from queens_jobs.model.records import Progress

_console, _bars = Library("rich.console"), Library("rich.progress")
_LINE_SECONDS = 10, 300  # the pause between lines grows from the first to the second


class Pace:
    """It is measured from the first result on, since the wait for that holds queueing and compiling."""

    def __init__(self, first: Progress) -> None:
        self._base = first
        self._since: float | None = None

    def describe(self, now: Progress) -> str:
        if self._since is None and now.share > self._base.share:
            self._base, self._since = now, time.monotonic()
        if self._since is None or now.share <= self._base.share:
            return current_activity() or ("measuring the pace" if now.share else "starting")
        base, elapsed = self._base, max(time.monotonic() - self._since, 1e-3)
        left = f"{duration_text(elapsed * (1 - now.share) / (now.share - base.share))} left"
        if now.solutions is None or base.solutions is None:
            return left
        return f"{now.solutions:,} solutions, {(now.solutions - base.solutions) / elapsed:,.0f}/s, {left}"


@contextmanager
def progress_display(enabled: bool, first: Progress) -> Iterator[Callable[[Progress], None]]:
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
        due = started + _LINE_SECONDS[0] / 2

        def show(now: Progress) -> None:
            nonlocal due
            text = describe(now)
            if (clock := time.monotonic()) >= due:
                print(
                    f"{now.share:.1%} done: {text}" if now.share else f"{text[0].upper()}{text[1:]} ...",
                    file=sys.stderr,
                    flush=True,
                )
                due = clock + min(max((clock - started) / 10, _LINE_SECONDS[0]), _LINE_SECONDS[1])

        yield show
