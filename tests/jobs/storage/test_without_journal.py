"""The plan, the manifest and the parts of a finished run are enough for every command."""

import shutil
from itertools import pairwise
from pathlib import Path

import pytest

from forgery import edit_json
from queens_jobs import RunError, count, enumerate_solutions, merge, open_run, stats, status, verify
from support import FROZEN, hashes, part_hashes

KINDS = {
    "classes": (enumerate_solutions, {"tasks": 4}),
    "with empty tasks": (enumerate_solutions, {"blocks": ["a1"], "depth": 2}),
    "backtracking count": (count, {"tasks": 4}),
    "rings": (count, {"tasks": 4, "engine": "rings"}),
    "stats": (stats, {"tasks": 4, "engine": "colour-split"}),
}
FINISHED = [plan.parent for plan in sorted(FROZEN.glob("format-*/*/_manifest.json"))]
PART = "part-0000001.parquet"


def download(run, to):
    return shutil.copytree(run, to, ignore=shutil.ignore_patterns("_journal"))


@pytest.mark.parametrize("kind", KINDS)
def test_every_command_gives_what_it_gives_with_the_journal(kind, finished_run, client, tmp_path):
    job, options = KINDS[kind]
    whole = finished_run(8, job, **options)
    before = hashes(run := download(whole, tmp_path / "run"))
    asked = {"recompute": 100, "independent": 2, "seed": 1}
    assert verify(run, client, repair=True, **asked) == verify(whole, client, **asked)
    assert status(run) == status(whole) and status([run, whole]).total == status(whole).total
    assert job(8, run, client, **options).complete and hashes(run) == before

    page = open_run(run).report(tmp_path / "page.html", client).read_text()
    assert "Software and hardware" in page and "--partial" not in page and "When the tasks ran" not in page

    merged = merge([run], tmp_path / "merged", client)
    assert merged.complete and hashes(tmp_path / "merged/data") == hashes(whole / "data")
    assert merged.total == status(whole).total and verify(tmp_path / "merged", client).faults == []
    assert status(tmp_path / "merged").core_hours == pytest.approx(status(whole).core_hours)
    assert merge([whole, run], tmp_path / "both", client).complete


@pytest.mark.parametrize("frozen", FINISHED, ids=lambda run: f"{run.parent.name}/{run.name}")
def test_so_are_those_of_every_format(frozen, client, tmp_path):
    verdict = verify(download(frozen, tmp_path / "run"), client)
    assert (verdict.faults, verdict.total) == ([], status(frozen).total)


def test_shards_add_up_even_where_they_overlap(finished_run, client, tmp_path):
    shards = [
        download(finished_run(8, tasks=4, shard=shard), tmp_path / "-".join(map(str, shard)))
        for shard in ((1, 3), (1, 2), (2, 2))
    ]
    assert status(shards).total == merge(shards, tmp_path / "merged", client).total == 92


def flip_a_byte(part):
    content = bytearray(part.read_bytes())
    content[60] ^= 1
    part.write_bytes(content)


@pytest.mark.parametrize("spoil", [Path.unlink, flip_a_byte, lambda part: part.write_bytes(bytes(part.stat().st_size))])
def test_a_damaged_part_costs_only_its_own_task(spoil, finished_run, client, tmp_path):
    whole = finished_run(11, tasks=4)
    run = download(whole, tmp_path / "run")
    spoil(run / "data" / PART)
    (fault,) = merge([run], tmp_path / "merged", client).faults
    (found,) = verify(run, client, repair=True).faults
    assert PART in fault and PART in found and status(run).tasks_done == status(tmp_path / "merged").tasks_done == 3
    assert part_hashes(run).keys() == hashes(whole / "data").keys() - {PART}
    enumerate_solutions(11, run, client, tasks=4)
    assert verify(run, client).faults == [] and hashes(run / "data") == hashes(whole / "data")


def test_a_manifest_that_leaves_out_a_part_does_not_make_its_task_empty(finished_run, client, tmp_path):
    options = {"blocks": ["a1"], "tasks": 4}
    run = download(finished_run(8, **options), tmp_path / "run")
    edit_json(run / "_manifest.json", lambda manifest: manifest["parts"].pop(1))
    with pytest.raises(RunError, match="disagrees with its manifest"):
        merge([run], tmp_path / "merged", client)
    assert "the manifest does not account for it" in verify(run, client, repair=True).faults[0]
    assert (run / "data" / PART).exists() and enumerate_solutions(8, run, client, **options).total == 88


def test_counts_are_never_taken_from_a_part_with_the_wrong_hash(finished_run, client, tmp_path):
    whole = finished_run(10, count, blocks=["a1"], tasks=12)
    parts = sorted((run := download(whole, tmp_path / "run")).glob("data/*"), key=lambda part: part.stat().st_size)
    one, other = next(pair for pair in pairwise(parts[1:]) if pair[0].stat().st_size == pair[1].stat().st_size)
    parts[0].unlink()
    shutil.copy(one, other)
    assert count(10, run, client, blocks=["a1"], tasks=12).total == 660 and hashes(run / "data") == hashes(
        whole / "data"
    )


def test_resuming_keeps_a_manifest_that_it_cannot_read(finished_run, client, tmp_path):
    run = download(finished_run(8, tasks=4), tmp_path / "run")
    (run / "_manifest.json").write_text(damaged := (run / "_manifest.json").read_text()[:-2])
    assert enumerate_solutions(8, run, client, tasks=4).total == 92
    assert [file.read_text() for file in run.glob("_strays/*")] == [damaged]
