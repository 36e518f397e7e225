"""Progress within tasks. A worker logs it with the scheduler, which keeps the newest events, and the driver asks."""

from __future__ import annotations

import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

from queens_jobs.model.records import Ledger, Progress
from queens_jobs.running.worker import log_event, until_cancelled

if TYPE_CHECKING:
    from distributed import Client

Item = TypeVar("Item")

MOST_TASKS = 1000  # with more, finished tasks move the progress finely enough, and the scheduler is spared the reports
REPORT_SECONDS = 2
_PATIENCE_SECONDS = 2
_TOPIC = "queens-progress"  # the same for all runs, since a scheduler never forgets a topic


def reported(items: Iterable[Item], channel: str | None, task: int, progress: Callable[[], Progress]) -> Iterator[Item]:
    """As `until_cancelled`, and now and then tell the `TaskReports` of this channel how far the task is."""
    due = time.monotonic() + REPORT_SECONDS
    for item in until_cancelled(items):
        yield item
        if channel and time.monotonic() >= due:
            share, solutions = progress()
            log_event(_TOPIC, {"channel": channel, "task": task, "share": share, "solutions": str(solutions)})
            due = time.monotonic() + REPORT_SECONDS


class TaskReports:
    def __init__(self, client: Client) -> None:
        self.channel = uuid.uuid4().hex
        self._client = client
        self._latest: dict[int, Progress] = {}
        self._due = time.monotonic() + REPORT_SECONDS

    def progress(self, ledger: Ledger) -> Progress:
        """Of the ledger's finished tasks, and of those under way."""
        if time.monotonic() >= self._due and self._client.status == "running":
            self._fetch()
        self._latest = {task: report for task, report in self._latest.items() if not ledger.done[task]}
        share, solutions = ledger.share, ledger.counts["total"]
        for task, report in self._latest.items():
            share += report.share * ledger.plan.costs[task] / ledger.plan.own_cost
            solutions += report.solutions or 0
        return Progress(share, solutions)

    def _fetch(self) -> None:
        with suppress(OSError, TimeoutError):  # the runner reports a lost scheduler
            for _, event in self._client.sync(
                self._client.scheduler.events, topic=_TOPIC, callback_timeout=_PATIENCE_SECONDS
            ):
                if event["channel"] == self.channel:
                    self._latest[event["task"]] = Progress(event["share"], int(event["solutions"]))
        self._due = time.monotonic() + REPORT_SECONDS / 2
