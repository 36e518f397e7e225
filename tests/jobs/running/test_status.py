"""Test `status` for a run and for a job's shards, and the progress display. The tests set the times in the journals."""

import json
import os
import re
import shutil
import subprocess
from types import SimpleNamespace

import pytest

from queens_core.util import work_time
from queens_core.util.activity import doing
from queens_jobs import InputError, count, enumerate_solutions, merge, plan, status
from queens_jobs.formats.job_arrays import sbatch_lines
from queens_jobs.model.shards import Shard
from queens_jobs.running import progress
from queens_jobs.storage.lease import hold_lease
from queens_jobs.storage.stores import LocalStore
from support import BIN, hashes, journal_records, python, queens, queens_json


def unfinished(finished, folder, times):
    """Copy a run with only its first tasks done. `times` gives each task's duration and the run's clock at its end."""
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


@pytest.fixture
def shards(finished_run, tmp_path):
    """Make a job of 6 shards, where shards 1 and 5 are finished, shard 2 is half done, and no other has a plan."""
    folder = tmp_path / "shards"
    for number in (1, 5):
        shutil.copytree(finished_run(10, count, tasks=12, shard=(number, 6)), folder / f"shard-{number}")
    unfinished(finished_run(10, count, tasks=12, shard=(2, 6)), folder / "shard-2", [(36, 36)])
    (folder / "shard-3").mkdir()
    (folder / "slurm-1.out").write_text("a log")
    return folder


def test_shards_are_added_up_as_merge_would_and_nothing_is_written(shards, client, tmp_path):
    before, listed = hashes(shards), sorted(shards.glob("shard-*"))
    found, merged = status(shards), merge(listed, tmp_path / "merged", client)
    assert found == status(listed) and hashes(shards) == before
    assert (found.total, found.tasks_done, found.missing_shards) == (
        merged.total,
        merged.tasks_done,
        merged.missing_shards,
    )
    assert found.share == status(tmp_path / "merged").share and not (found.finished or found.complete or found.running)
    seconds = sum(record["seconds"] for shard in listed for record in journal_records(shard))
    assert found.core_hours == pytest.approx(seconds / 3600) and found.core_hours >= 0.01
    with_overlap = status([shards, tmp_path / "merged", shards / "shard-1"])
    assert (with_overlap.total, with_overlap.core_hours) == (found.total, pytest.approx(found.core_hours))


def test_the_command_says_which_shards_run_and_which_to_submit(shards):
    with hold_lease(LocalStore(shards / "shard-2")):
        found, text = queens_json("status", shards), queens("status", *shards.glob("shard-*")).stdout
    assert (found["running"], found["running_shards"]) == (True, [[2, 6]])
    assert found["missing_shards"] == [[2, 6], [3, 6], [4, 6], [6, 6]]
    assert re.search("Missing shards +2-4,6\nRunning shards +2\nTo submit +queens template .* --array=3-4,6 ", text)
    assert found["to_submit"][0] in text
    alone = queens_json("status", shards / "shard-1")
    assert (alone["share"], alone["missing_shards"]) == (1, None) and alone["core_hours"] > 0


def test_shards_of_different_jobs_are_not_added_up(shards, finished_run, tmp_path):
    with pytest.raises(InputError, match="hold different jobs"):
        status([shards, finished_run(9)])
    for nothing in (tmp_path, tmp_path / "absent", [shards, tmp_path / "absent"], shards / "slurm-1.out", []):
        with pytest.raises(InputError, match="run"):
            status(nothing)


def submit(line, folder):
    """Run a line as it is, with an sbatch that runs the elements of an array one after another."""
    (folder / "sbatch").write_text(
        '#!/bin/bash\nscript=$(cat "$2")\nfor range in $(tr , " " <<< "${1#--array=}"); do\n'
        'for i in $(seq ${range%-*} ${range#*-}); do SLURM_ARRAY_TASK_ID=$i bash -c "$script" - "${@:3}" || exit\n'
        "done; done\n"
    )
    (folder / "sbatch").chmod(0o755)
    env = os.environ | {"PATH": f"{folder}:{BIN}:{os.environ['PATH']}"}
    subprocess.run(["bash", "-c", line], env=env, check=True, capture_output=True)


def test_an_offset_reaches_shards_past_the_largest_element_of_an_array(tmp_path):
    shards = [Shard(number, 2500) for number in (7, 999, 1000, 1001, 2000, 2002)]
    lines = sbatch_lines(shards, str(tmp_path), ["count", "6"])
    assert [line.split(" | ")[1].removesuffix(f" {tmp_path} count 6") for line in lines] == [
        "sbatch --array=7,999-1000 /dev/stdin 2500",
        "sbatch --array=1,1000 /dev/stdin --offset 1000 2500",
        "sbatch --array=2 /dev/stdin --offset 2000 2500",
    ]
    submit(lines[-1], tmp_path)
    assert status(tmp_path / "shard-2002").shard == (2002, 2500)


@pytest.mark.parametrize(
    ("job", "options", "total"),
    [
        (enumerate_solutions, {"all_solutions": True, "depth": 2}, 92),
        (count, {"queens": ["b4"], "blocks": ["h1"], "engine": "colour-split", "tasks": 6}, 8),
    ],
)
def test_the_lines_to_submit_finish_the_job_and_merge_takes_their_directory(job, options, total, client, tmp_path):
    folder = tmp_path / "my $shards"
    job(8, folder / "shard-1", client, shard=(1, 3), **options)
    job(8, folder / "another name", client, shard=(2, 3), **options)
    next((folder / "another name").glob("data/*")).unlink()
    for line in status(folder).to_submit:
        submit(line, tmp_path)
    assert sorted(shard.name for shard in folder.iterdir()) == ["another name", "shard-1", "shard-3"]
    merged = merge([folder], tmp_path / "run", client)
    assert merged.complete and merged.total == total and status(folder).to_submit == []


# The task waits until the driver has shown each of its first reports.
_IN_STEP_WITH_THE_DRIVER = """
import sys, threading
from queens_jobs.cli.main import main
from queens_jobs.running import progress, task_progress

shown, shares = threading.Condition(), [0]

def log_and_wait(topic, event, log=task_progress.log_event):
    log(topic, event)
    with shown:
        assert shown.wait_for(lambda: len(shares) > 2 or shares[-1] >= event["share"], 60)

def describe(self, now):
    with shown:
        if now.share > shares[-1]:
            shares.append(now.share)
            print(now.share, now.solutions)
        shown.notify()
    return ""

task_progress.REPORT_SECONDS, task_progress.log_event, progress.Pace.describe = 0, log_and_wait, describe
main()
"""


@pytest.mark.slow
@pytest.mark.parametrize("job", [("count", 18), ("count", 16, "--engine", "lanes"), ("enumerate", 16)], ids=str)
def test_progress_moves_within_a_task(job, tmp_path):
    lines = python(_IN_STEP_WITH_THE_DRIVER, arguments=(*job, "--tasks", 1, "--out", tmp_path, "--json")).stdout
    (first, some), (second, more) = (map(float, line.split()) for line in lines.splitlines()[:2])
    assert 0 < first < second < 1 and some <= more < status(tmp_path).total


def test_setting_up_is_no_part_of_the_work(monkeypatch):
    now = 100.0
    monkeypatch.setattr(work_time, "_spent", work_time._Spent())
    monkeypatch.setattr(work_time, "perf_counter", lambda: now)
    started = work_time.work_clock()
    with work_time.setting_up():
        now += 1
        with work_time.setting_up():
            now += 2
    now += 4
    assert work_time.work_clock() - started == 4


def test_the_progress_line_leaves_out_the_wait_for_the_first_result(monkeypatch):
    pace, lines = progress.Pace(progress.Progress(0.0, 0)), []
    for now, share, solutions in ((100, 0.0, 0), (600, 0.25, 10), (602, 0.5, 30)):
        monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda now=now: now))
        lines.append(pace.describe(progress.Progress(share, solutions)))
    assert lines == ["starting", "measuring the pace", "30 solutions, 10/s, 4.00 s left"]


def test_there_is_no_percentage_until_work_has_begun(monkeypatch, capsys):
    monkeypatch.setattr(progress, "_LINE_SECONDS", (0, 0))
    with progress.progress_display(True, progress.Progress(0)) as show:
        with doing("compiling the counter"):
            show(progress.Progress(0))
        show(progress.Progress(0.25))
    assert capsys.readouterr().err.splitlines() == ["Compiling the counter ...", "25.0% done: measuring the pace"]


def test_a_forecast_of_a_count_shows_its_progress(monkeypatch, capsys):
    monkeypatch.setattr(progress, "_LINE_SECONDS", (0, 0))
    plan(18, count=True, progress=True)
    assert "100.0% done" in capsys.readouterr().err
