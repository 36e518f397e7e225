"""Report progress from inside running tasks.

A worker logs each report as an event on the scheduler, which keeps the newest events, and the driver polls for them.
"""

import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from queens_jobs.model.records import Ledger, Progress
from queens_jobs.running.executor import Executor
from queens_jobs.running.monitor import logged_events
from queens_jobs.running.worker import log_event, until_cancelled

Item = TypeVar("Item")

# A run with more tasks than this sends no reports, to spare the scheduler. Finished tasks show enough progress.
_MOST_TASKS = 1000
REPORT_SECONDS = 2
_TOPIC = "queens-progress"  # the same for all runs, since a scheduler never forgets a topic


def reported(items: Iterable[Item], channel: str | None, task: int, progress: Callable[[], Progress]) -> Iterator[Item]:
    """Yield `items`, and between them report `progress()` now and then. Raise RunError if Dask cancels the task."""
    due = time.monotonic() + REPORT_SECONDS
    for item in until_cancelled(items):
        yield item
        if channel and time.monotonic() >= due:
            share, solutions, _ = progress()
            log_event(_TOPIC, {"channel": channel, "task": task, "share": share, "solutions": str(solutions)})
            due = time.monotonic() + REPORT_SECONDS


def watch_progress(executor: Executor, ledger: Ledger) -> tuple[str | None, Callable[[], Progress]]:
    """Return a channel for tasks to report on, and a function that returns the progress of the whole run."""
    wants_reports = executor.shows_progress and len(ledger.plan.own_tasks) <= _MOST_TASKS
    channel, due = uuid.uuid4().hex if wants_reports else None, time.monotonic()
    latest: dict[int, Any] = {}

    def progress() -> Progress:
        nonlocal due
        if channel and executor.connection and time.monotonic() >= due:
            events = logged_events(executor.connection.client, _TOPIC)
            latest.update({event["task"]: event for _, event in events if event["channel"] == channel})
            due = time.monotonic() + REPORT_SECONDS / 2
        share, solutions = ledger.share, ledger.counts["total"]
        for task, event in latest.items():
            if not ledger.done[task]:
                share += event["share"] * ledger.plan.costs[task] / ledger.plan.own_cost
                solutions += int(event["solutions"])
        return Progress(share, solutions)

    return channel, progress
