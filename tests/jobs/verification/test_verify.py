"""Test `verify` by damaging a real run, and expecting the faulty file or task to be named."""

import json
import shutil
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from forgery import cover_up, edit_json, rewrite_journal
from queens_jobs import enumerate_solutions, verify
from queens_jobs.storage import parts
from queens_jobs.storage.parquet.writer import write_boards
from support import brute_classes, class_of, hashes, journal_records, python, queens, queens_json

PART = "data/part-0000001.parquet"
ROWS = [row for row in brute_classes(9) if row[0] == 1]


@pytest.fixture
def run(finished_run, tmp_path):
    return shutil.copytree(finished_run(9, depth=1), tmp_path / "run")


@pytest.fixture
def faults(client):
    def found(run, recompute=0, repair=False):
        return "\n".join(verify(run, client, recompute=recompute, seed=0, repair=repair).faults)

    return found


def forge(run, rows):
    """Replace the boards in the part of task 1 with `rows`, and make its record and the manifest agree with them."""
    with pa.OSFile(str(run / PART), "wb") as sink:
        write_boards(sink, 9, True, [np.array(rows, np.int8).T])
    counts = Counter(f"orbit_{row[-1]}" for row in rows) + Counter(total=sum(row[-1] for row in rows))
    cover_up(run, 1, rows=len(rows), counts=counts)


@pytest.mark.parametrize(
    ("n", "options"), [(1, {}), (3, {}), (12, {"depth": 2}), (8, {"all_solutions": True}), (9, {"blocks": ["a1"]})]
)
def test_sound_runs_pass(n, options, finished_run, faults):
    assert faults(finished_run(n, **options), recompute=1000) == ""


@pytest.mark.parametrize(
    ("rows", "fault"),
    [
        ([*ROWS[:-1], (1, 8, 7, 6, 5, 4, 3, 2, 0, 8)], "is not a solution"),
        ([*ROWS[:-1], (1, 99, 7, 6, 5, 4, 3, 2, 0, 8)], "off the board"),
        ([*ROWS[:-1], (*max(class_of(ROWS[-1][:-1])), 8)], "not the least of its class"),
        ([(*ROWS[0][:-1], 2), *ROWS[1:]], "wrong orbit"),
        ([ROWS[1], ROWS[0], *ROWS[2:]], "does not come after"),
        ([ROWS[0], *ROWS], "does not come after"),
        ([brute_classes(9)[0], *ROWS], "outside its task's range"),
        ([*ROWS, brute_classes(9)[-1]], "outside its task's range"),
    ],
)
def test_a_wrong_row_is_found_though_every_hash_matches(rows, fault, run, faults):
    forge(run, rows)
    assert (found := faults(run)).startswith(f"{PART}: row ") and fault in found


def test_a_lost_row_is_found_by_the_oeis_and_located_by_recomputing(run, faults):
    forge(run, ROWS[1:])
    assert "A000170 has 352, not " in faults(run)
    assert (
        faults(run, recompute=4)
        == f"{PART}: holds {len(ROWS) - 1} rows that differ from the {len(ROWS)} that a new search finds"
    )


def test_a_row_that_breaks_the_constraints_is_found(finished_run, tmp_path, faults):
    run = shutil.copytree(finished_run(8, all_solutions=True), tmp_path / "run")
    edit_json(run / "_plan.json", lambda plan: plan["job"].update(blocks=[[3, 3]]))
    assert "breaks the job's placed queens or blocked squares" in faults(run)


def flip_a_byte(run):
    content = bytearray((run / PART).read_bytes())
    content[60] ^= 1
    (run / PART).write_bytes(content)


def miscount(run):
    rewrite_journal(
        run, [record | {"counts": {"total": "8"}} if record["task"] == 1 else record for record in journal_records(run)]
    )


def forget_a_task(run):
    rewrite_journal(run, [record for record in journal_records(run) if record["task"] != 1])
    edit_json(run / "_manifest.json", lambda manifest: manifest["parts"].pop(1))


DAMAGE = {
    f"{PART}: is missing": lambda run: (run / PART).unlink(),
    f"{PART}: has 3 bytes": lambda run: (run / PART).write_text("PAR"),
    f"{PART}: does not match its recorded hash": flip_a_byte,
    "but its record says": miscount,
    "data/copy.parquet: is extra": lambda run: shutil.copy(run / PART, run / "data/copy.parquet"),
    "data/part-0000099.parquet: is extra": lambda run: shutil.copy(run / PART, run / "data/part-0000099.parquet"),
    "task 1 (prefixes from [1] up to [2]): has no record": forget_a_task,
    "task 1 (prefixes from [1] up to [2]) was searched over another range": lambda run: rewrite_journal(
        run, [record | {"stop": [1, 5]} if record["task"] == 1 else record for record in journal_records(run)]
    ),
    "has a line that is no record": lambda run: rewrite_journal(run, [*journal_records(run), "junk"]),
    "a line that is no record of this run": lambda run: (
        next(run.glob("_journal/*")).with_stem("0" * 20 + "-" + "0" * 8).write_text('{"task": 1e999}')
    ),
    "_manifest.json: disagrees with the journal about made_by": lambda run: edit_json(
        run / "_manifest.json", lambda manifest: manifest["made_by"][0].update(core_hours=5)
    ),
    "_manifest.json: disagrees with the journal about bytes, core_hours": lambda run: edit_json(
        run / "_manifest.json", lambda manifest: manifest.update(bytes="1", core_hours=5000)
    ),
    "_manifest.json: cannot be read": lambda run: (run / "_manifest.json").write_text("{"),
    "_manifest.json: disagrees with the journal about total": lambda run: edit_json(
        run / "_manifest.json", lambda manifest: manifest.update(total="353")
    ),
    "_manifest.json: disagrees with the journal about the counts": lambda run: edit_json(
        run / "_manifest.json", lambda manifest: manifest["counts"].update(extra="-1")
    ),
    f"_manifest.json: disagrees with the journal about {PART}": lambda run: edit_json(
        run / "_manifest.json", lambda manifest: manifest["parts"].pop(1)
    ),
    "the run is unfinished": lambda run: (run / "_manifest.json").unlink(),
}


@pytest.mark.parametrize("fault", DAMAGE)
def test_damage_is_named_and_repaired(fault, run, client, faults):
    expected = hashes(run / "data")
    DAMAGE[fault](run)
    damaged = set(hashes(run).values())
    assert fault in faults(run, repair=True)
    assert damaged <= set(hashes(run).values()), "a file was deleted"
    enumerate_solutions(9, run, client, depth=1)
    assert faults(run) == "" and hashes(run / "data") == expected


@pytest.mark.parametrize("change", [{"sha256": "0" * 64}, {"bytes": 7}, {"start": [0, 7]}], ids=str)
def test_a_damaged_record_costs_no_work_if_its_part_matches_the_manifest(change, run, client, faults):
    rewrite_journal(run, [record | change if record["task"] == 1 else record for record in journal_records(run)])
    inode = (run / PART).stat().st_ino
    assert faults(run, repair=True).startswith("_journal/")
    enumerate_solutions(9, run, client, depth=1)
    assert faults(run) == "" and (run / PART).stat().st_ino == inode


def test_a_footer_that_would_mislead_a_lookup_is_found(run, faults):
    table = pq.read_table(run / PART, partitioning=None)
    pq.write_table(table.replace_schema_metadata({parts.FIRST_ROWS: json.dumps([ROWS[1][:-1]])}), run / PART)
    cover_up(run, 1)
    assert faults(run) == f"{PART}: has a footer that misstates where its row groups begin"


def test_a_part_that_is_not_parquet_is_found_though_its_hash_matches(run, faults):
    (run / PART).write_text("not Parquet")
    cover_up(run, 1)
    assert f"{PART}: cannot be read" in faults(run)


@pytest.mark.parametrize(
    ("starts", "fault"),
    [([[0, 3], [1], [2], [3]], "no task covers"), ([[], [2], [1], [3]], "overlap"), ([[], [1], [2], [9]], "outside")],
)
def test_a_plan_that_does_not_cover_the_tree_once(starts, fault, run, faults):
    edit_json(run / "_plan.json", lambda plan: plan.update(starts=starts))
    assert fault in faults(run)


def test_the_command(run):
    assert queens_json("verify", run, "--recompute", 2)["recomputed"] == 2
    flip_a_byte(run)
    result = queens("verify", run, code=1)
    assert result.stdout.startswith(PART) and "--repair" in result.stderr


def test_the_row_checks_load_no_search_kernel():
    loaded = python("import sys, queens_jobs.verification.rows; print(*sys.modules)").stdout.split()
    assert "queens_core.simd.compiling" in loaded
    assert not [name for name in loaded if ".kernels" in name or name.endswith(".stacks")]
