import json
import os
import random
import shutil
from collections import Counter
from functools import partial

import pytest

from queens_jobs import InputError, RunError, count, enumerate_solutions, merge, open_run, plan, stats, status, verify
from queens_jobs.model.shards import deal
from queens_jobs.running import merging
from queens_jobs.storage.stores import LocalStore
from support import (
    JOB,
    JOB_TASKS,
    hashes,
    held_driver,
    journal_records,
    part_hashes,
    queens,
    queens_json,
    wait_for_journal,
)

JOBS = {
    "classes": partial(enumerate_solutions, 11, tasks=10),
    "uneven tasks": partial(enumerate_solutions, 9, depth=2, queens=["c3"]),
    "fewer tasks than shards": partial(enumerate_solutions, 6, tasks=1),
    "no solution": partial(enumerate_solutions, 3),
    "search": partial(count, 11, tasks=10),
    "colour split": partial(count, 15, tasks=10),
    "rings": partial(count, 14, tasks=10, engine="rings"),
    "chains": partial(count, 13, tasks=10, engine="chains"),
    "squares": partial(stats, 15, tasks=10),
}


@pytest.fixture
def shards(finished_run, tmp_path):
    return [shutil.copytree(finished_run(10, tasks=9, shard=(i, 3)), tmp_path / f"shard-{i}") for i in (1, 2, 3)]


@pytest.fixture
def plain(finished_run):
    return hashes(finished_run(10, tasks=9) / "data")


def test_a_deal_is_even_to_within_one_task():
    draw = random.Random(0)
    for _ in range(200):
        costs, shards = [draw.randint(1, 50) for _ in range(draw.randint(1, 60))], draw.randint(1, 12)
        loads = Counter(dict.fromkeys(range(1, shards + 1), 0))
        for owner, cost in zip(deal(costs, shards), costs, strict=True):
            loads[owner] += cost
        assert len(loads) == shards and max(loads.values()) - min(loads.values()) <= max(costs)


@pytest.mark.parametrize("name", JOBS)
def test_shards_merge_into_the_plain_run(name, client, tmp_path):
    job, folders = JOBS[name], [tmp_path / str(number) for number in (1, 2, 3)]
    whole = job(tmp_path / "plain", client)
    for number, folder in enumerate(folders, 1):
        for share in (job(folder, client, shard=(number, 3)), status(folder), verify(folder, client, recompute=2)):
            assert (share.complete, share.agrees_with_oeis, share.shard) == (False, None, (number, 3))
        assert share.faults == [] and status(folder).finished and status(folder).share == 1
    before = [hashes(folder) for folder in folders]
    merged = merge(folders, tmp_path / "merged", client)
    assert (merged.complete, merged.total, merged.orbits, merged.missing) == (True, whole.total, whole.orbits, [])
    assert hashes(tmp_path / "merged/data") == hashes(tmp_path / "plain/data")
    assert (tmp_path / "merged/_plan.json").read_bytes() == (tmp_path / "plain/_plan.json").read_bytes()
    assert verify(tmp_path / "merged", client).faults == [] and [hashes(folder) for folder in folders] == before
    assert all(part.stat().st_nlink == 2 for part in tmp_path.glob("merged/data/*"))
    if name == "squares":
        assert open_run(tmp_path / "merged").stats().squares == whole.squares


@pytest.mark.slow
def test_the_commands_with_a_killed_shard_and_a_missing_one(tmp_path, undisturbed, gate):
    with held_driver(gate, *JOB, "--shard", "1/3", "--out", tmp_path / "1", "--workers", 1):
        wait_for_journal(tmp_path / "1")
    assert not queens_json("status", tmp_path / "1")["finished"]
    resumed = queens(*JOB, "--shard", "1/3", "--out", tmp_path / "1")
    assert "Resuming" in resumed.stderr and "1/3" in resumed.stdout and "OEIS" not in resumed.stdout
    assert "this shard is finished" in queens("status", tmp_path / "1").stdout
    third = queens_json(*JOB, "--shard", "3/3", "--out", tmp_path / "3")
    assert (third["complete"], third["shard"]) == (False, [3, 3])
    merging = "merge", tmp_path / "1", tmp_path / "3", "--out", tmp_path / "all"
    merged = queens_json(*merging)
    assert (merged["complete"], merged["missing_shards"]) == (False, [[2, 3]])
    assert len(merged["missing"]) == merged["tasks"] - merged["tasks_done"] > 0
    assert "Missing shards 2/3" in " ".join(queens(*merging).stdout.split())
    assert queens_json(*JOB, "--out", tmp_path / "all")["agrees_with_oeis"]
    assert hashes(tmp_path / "all/data") == undisturbed and len(journal_records(tmp_path / "all")) == JOB_TASKS


def test_a_merge_is_interrupted_repeated_and_added_to(shards, plain, tmp_path, client, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    out = tmp_path / "all"
    assert merge(shards[:1], out, client).missing_shards == [(2, 3), (3, 3)]
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(merging.Ledger, "add", lambda ledger, record: record.task % 3 and interrupt())
        merge(shards, out, client)
    assert not status(out).complete
    assert merge([*shards, shards[0], out], out, client).complete  # a glob may repeat a source, or include `out`
    assert hashes(out / "data") == plain and len(journal_records(out)) == 9
    before = hashes(out)
    assert merge(shards, out, client).complete and hashes(out) == before


def test_shards_of_different_splits_may_overlap(shards, plain, finished_run, tmp_path, client):
    assert merge([finished_run(10, tasks=9, shard=(1, 2)), *shards], tmp_path / "all", client).agrees_with_oeis
    assert hashes(tmp_path / "all/data") == plain


def test_parts_are_copied_where_they_cannot_be_linked(shards, plain, tmp_path, monkeypatch):
    def across_devices(source, to):
        raise OSError(18, "Invalid cross-device link")

    monkeypatch.setattr(os, "link", across_devices)
    assert merge(shards, tmp_path / "all").complete and hashes(tmp_path / "all/data") == plain


def test_damaged_parts_are_left_out_and_a_sound_copy_is_taken(shards, plain, finished_run, tmp_path, client):
    flipped, lost = sorted(shards[1].glob("data/*"))[:2]
    flipped.write_bytes(flipped.read_bytes()[::-1])
    lost.unlink()
    out = tmp_path / "all"
    result = queens("merge", *shards, "--out", out, "--json", "--scheduler", client.scheduler.address, code=1)
    assert f"{flipped}: does not match" in result.stderr and f"{lost}: is missing" in result.stderr
    assert json.loads(result.stdout)["missing"] == [int(part.stem[5:]) for part in (flipped, lost)]
    assert part_hashes(out).items() < plain.items()
    mended = merge([*shards, finished_run(10, tasks=9)], out, client)
    assert mended.complete and mended.faults == [] and hashes(out / "data") == plain


def test_sources_that_disagree_are_refused(shards, finished_run, tmp_path, client):
    journal = next(shards[0].glob("_journal/*"))
    journal.write_text(journal.read_text().replace('"total":"', '"total":"1'))
    with pytest.raises(RunError, match="shard-1 disagrees with its manifest"):
        merge(shards, tmp_path / "all", client)
    (shards[0] / "_manifest.json").unlink()
    with pytest.raises(RunError, match="disagree about task"):
        merge([*shards, finished_run(10, tasks=9)], tmp_path / "all", client)
    assert not (tmp_path / "all").exists()
    merge([finished_run(10, tasks=9)], tmp_path / "all", client)
    with pytest.raises(RunError, match="disagree about task"):
        merge(shards, tmp_path / "all", client)


def test_a_shard_that_never_began_is_missing(shards, tmp_path, client):
    shutil.rmtree(shards[0])
    shards[0].mkdir()
    assert merge(shards, tmp_path / "all", client).missing_shards == [(1, 3)]


def test_what_does_not_belong_together_is_refused_by_name(shards, finished_run, tmp_path, client):
    recut = shutil.copytree(shards[2], tmp_path / "recut")
    document = json.loads((recut / "_plan.json").read_text())
    document["starts"][1].append(0)
    (recut / "_plan.json").write_text(json.dumps(document))
    other, out = shutil.copytree(finished_run(9), tmp_path / "other"), tmp_path / "all"
    before = hashes(tmp_path)
    for sources, to, message in (
        ([*shards, other], out, "shard-1 and .*other hold different jobs: n is 10 in the first, and 9 in the second"),
        ([*shards, recut], out, "recut hold different plans"),
        (shards, other, "other hold different jobs"),
        (shards, shards[1], "holds shard 2/3"),
        (shards, shards[1] / "all", "must leave alone"),
        ([*shards, tmp_path / "nowhere"], out, "no run in .*nowhere"),
        ([], out, "at least one"),
        (shards[0], out, "must be a list"),
    ):
        with pytest.raises(InputError, match=message):
            merge(sources, to, client)
    assert hashes(tmp_path) == before and not out.exists()


def test_a_shard_is_never_taken_for_the_whole_or_for_another(shards, client):
    with pytest.raises(InputError, match="only shard 1/3"):
        open_run(shards[0])
    assert not open_run(shards[0], partial=True).stats(client).complete
    for shard, here in ((None, "not set"), ((2, 3), "2/3")):
        with pytest.raises(InputError, match=f"shard is 1/3 there, and {here} here"):
            enumerate_solutions(10, shards[0], client, tasks=9, shard=shard)
    shutil.copytree(shards[1], shards[0], dirs_exist_ok=True)  # a merge by hand
    faults = "\n".join(verify(shards[0], client).faults)
    assert "is extra" in faults and "no record of this run" in faults


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--shard", "0/3", "--out", "run"), "1 to 3, not 0"),
        (("--shard", "4/3", "--out", "run"), "1 to 3, not 4"),
        (("--shard", "1/1000001", "--out", "run"), "1 to 1,000,000"),
        (("--shard", "3", "--out", "run"), "must look like 3/8"),
        (("--shard", "1/3"), "--out"),
        (("--shard", "1/3", "--estimate"), "not with --estimate"),
    ],
)
def test_a_bad_shard_is_a_short_error(flags, message, tmp_path):
    assert message in queens("count", 8, *flags, code=2, cwd=tmp_path).stderr
    assert not any(tmp_path.iterdir())


def test_a_shard_is_forecast_and_checked_against_the_disk_by_itself(client, tmp_path, monkeypatch):
    whole, share = plan(15, tasks=40), plan(15, tasks=40, shard=(7, 20))
    assert share.tasks == 2 and share.bytes < whole.bytes / 10
    monkeypatch.setattr(LocalStore, "free_bytes", lambda store: whole.bytes // 10)
    assert enumerate_solutions(15, tmp_path / "fits", client, tasks=40, shard=(7, 20)).rows == pytest.approx(
        share.rows, rel=0.15
    )
    with pytest.raises(InputError, match="the output needs"):
        enumerate_solutions(15, tmp_path / "too large", client, tasks=2, shard=(1, 20))
