"""Progress within tasks. A worker logs it with the scheduler, which keeps the newest events, and the driver asks."""

import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from queens_jobs.model.records import Ledger, Progress
from queens_jobs.running.executor import Executor
from queens_jobs.running.health import logged_events
from queens_jobs.running.worker import log_event, until_cancelled

Item = TypeVar("Item")

_MOST_TASKS = 1000  # with more, finished tasks move the progress finely enough, and the scheduler is spared reports
REPORT_SECONDS = 2
_TOPIC = "queens-progress"  # the same for all runs, since a scheduler never forgets a topic


def reported(items: Iterable[Item], channel: str | None, task: int, progress: Callable[[], Progress]) -> Iterator[Item]:
    """As `until_cancelled`, and now and then report on the channel how far the task is."""
    due = time.monotonic() + REPORT_SECONDS
    for item in until_cancelled(items):
        yield item
        if channel and time.monotonic() >= due:
            share, solutions = progress()
            log_event(_TOPIC, {"channel": channel, "task": task, "share": share, "solutions": str(solutions)})
            due = time.monotonic() + REPORT_SECONDS


def watch_progress(executor: Executor, ledger: Ledger) -> tuple[str | None, Callable[[], Progress]]:
    """A channel for tasks to report on, if that is of use; and the progress of the run, with that of those tasks."""
    is_of_use = executor.shows_progress and len(ledger.plan.own_tasks) <= _MOST_TASKS
    channel, due = uuid.uuid4().hex if is_of_use else None, time.monotonic()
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
