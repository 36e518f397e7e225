"""The time left, from journals whose times are set here."""

import json
import shutil
from types import SimpleNamespace

import pytest

from queens_core import setup_time
from queens_jobs import merge, status
from queens_jobs.running import progress
from support import journal_records


def unfinished(finished, folder, times):
    """A copy with only its first tasks done. `times` has the seconds of each, and the run's time when it ended."""
    run = shutil.copytree(finished, folder)
    records = sorted(journal_records(run), key=lambda record: record["task"])
    first, *others = run.glob("_journal/*")
    for file in (run / "_manifest.json", *others):
        file.unlink()
    lines = (
        record | {"seconds": seconds, "elapsed": end} for record, (seconds, end) in zip(records, times, strict=False)
    )
    first.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return run


@pytest.mark.parametrize(
    ("times", "busy"),
    [
        ([(2, 602), (2, 604)], 4),
        ([(2, 602), (2, 602), (2, 604), (2, 604)], 4),
        ([(2, 10), (2, 900)], 4),
        ([(0.001, 10), (0.001, 10)], 0.01),
    ],
    ids=["after a queue", "two at once", "resumed after a queue", "shorter than scheduling"],
)
def test_waiting_does_not_slow_the_pace(times, busy, finished_run, tmp_path):
    found = status(unfinished(finished_run(10, tasks=9), tmp_path / "run", times))
    assert found.seconds_left == pytest.approx(busy * (1 - found.share) / found.share)


def test_merged_shards_leave_the_rest_of_the_work_for_one_core(finished_run, client, tmp_path):
    shards = [
        unfinished(finished_run(10, tasks=9, shard=(number, 3)), tmp_path / str(number), [(0.5, 30)])
        for number in (1, 2, 3)
    ]
    merge(shards, tmp_path / "merged", client)
    found = status(tmp_path / "merged")
    assert found.tasks_done == 3 and found.seconds_left == pytest.approx(1.5 * (1 - found.share) / found.share)


def test_setting_up_is_no_part_of_the_work(monkeypatch):
    now = 100.0
    monkeypatch.setattr(setup_time, "_spent", setup_time._Spent())
    monkeypatch.setattr(setup_time, "perf_counter", lambda: now)
    started = setup_time.work_clock()
    with setup_time.setting_up():
        now += 1
        with setup_time.setting_up():
            now += 2
    now += 4
    assert setup_time.work_clock() - started == 4


def test_the_progress_line_leaves_out_the_wait_for_the_first_result(monkeypatch):
    pace, lines = progress.Pace(progress.Progress(0.0, 0)), []
    for now, share, solutions in ((100, 0.0, 0), (600, 0.25, 10), (602, 0.5, 30)):
        monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda now=now: now))
        lines.append(pace.describe(progress.Progress(share, solutions)))
    assert lines == ["starting", "starting", "30 solutions, 10/s, 4.00 s left"]
