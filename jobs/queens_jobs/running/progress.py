"""Progress on stderr: a bar on a terminal, and a plain line now and then anywhere else."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from queens_jobs.formats.units import duration_text

Show = Callable[[float, int | None], None]  # takes the share done, by cost, and any solutions so far
_LINE_SECONDS = 10, 300  # the pause between lines grows from the first to the second


@contextmanager
def progress_display(enabled: bool, first_share: float = 0, first_total: int = 0) -> Iterator[Show]:
    started = time.monotonic()

    def describe(share: float, total: int | None) -> str:
        elapsed = max(time.monotonic() - started, 1e-3)
        if share <= first_share:
            return "starting"
        left = duration_text(elapsed * (1 - share) / (share - first_share))
        found = "" if total is None else f"{total:,} solutions, {(total - first_total) / elapsed:,.0f}/s, "
        return f"{found}{left} left"

    if not enabled:
        yield lambda share, total: None
    elif sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn

        columns = BarColumn(bar_width=20), TaskProgressColumn(), "{task.description}"
        with Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
            row = bar.add_task("starting", total=1, completed=0)
            yield lambda share, total: bar.update(row, completed=share, description=describe(share, total))
    else:
        due = started + _LINE_SECONDS[0] / 2

        def show(share: float, total: int | None) -> None:
            nonlocal due
            if (now := time.monotonic()) >= due:
                print(f"{share:.1%} done: {describe(share, total)}", file=sys.stderr, flush=True)
                due = now + min(max((now - started) / 10, _LINE_SECONDS[0]), _LINE_SECONDS[1])

        yield show
