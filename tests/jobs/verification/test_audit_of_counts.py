"""Test how an outsider can audit a count: what produced it, its stored terms, and the checks that catch forgery."""

import json
import re
import shlex
import shutil
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import queens_core
from forgery import forge_terms, rewrite_journal, stored_terms
from queens_core.problem import Problem
from queens_core.simd.tiers import TIER_NAME
from queens_core.sums import Term
from queens_jobs import InputError, RunError, count, open_run, stats, status, verify
from queens_jobs.methods import make_job, method_of
from queens_jobs.model import oeis
from queens_jobs.model.provenance import Origin
from queens_jobs.model.records import TaskRecord
from queens_jobs.reading.report_provenance import audit_sections
from queens_jobs.running.run_task import all_terms
from queens_jobs.storage import journal
from queens_jobs.verification import independent, totals
from support import FROZEN, hashes, journal_records, queens, queens_json, random_problems, stored_rows

SPLIT, RINGS = {"engine": "colour-split", "tasks": 5}, {"engine": "rings", "tasks": 5}
ALL = 10**6
OLD_COUNTS = "format-1/colour-split", "format-1/turned", "format-2/narrow-stats", "format-2/narrow-count-shard"


@pytest.fixture
def copy_of(finished_run, tmp_path):
    return lambda n, **options: shutil.copytree(finished_run(n, count, **options), tmp_path / "run")


def test_a_run_says_what_made_it(client, tmp_path):
    before = datetime.now(UTC)
    count(8, tmp_path, client, **RINGS)
    records, manifest = journal_records(tmp_path), json.loads((tmp_path / "_manifest.json").read_text())
    (maker,) = manifest["made_by"]
    assert (maker["release"], maker["engine"], maker["tier"]) == (queens_core.__version__, "rings", TIER_NAME)
    assert maker["cpu"] and re.fullmatch("[0-9a-f]{8}-[0-9a-f]{8}", maker["fingerprint"])
    assert all(record[key] == maker[key] for record in records for key in ("release", "fingerprint", "cpu", "tier"))
    ends = sorted(datetime.fromisoformat(record["ended"]) for record in records)
    assert before <= datetime.fromisoformat(maker["began"]) <= ends[0] <= datetime.now(UTC)
    assert (maker["tasks"], datetime.fromisoformat(maker["ended"])) == (len(records), ends[-1])
    hours = pytest.approx(sum(record["seconds"] for record in records) / 3600)
    assert manifest["core_hours"] == maker["core_hours"] == hours and status(tmp_path).core_hours == hours


@pytest.mark.parametrize("ended", ["9999-12-31T23:59:59-23:00", "0001-01-01T00:00:00Z"])
def test_a_wrong_clock_spoils_nothing(ended, copy_of, client, tmp_path):
    run = copy_of(8, **SPLIT)
    rewrite_journal(run, [record | {"ended": ended} for record in journal_records(run)])
    assert verify(run, client).faults == []
    assert "dates are unknown" in open_run(run).report(tmp_path / "page.html").read_text()


def test_a_resumed_old_run_has_two_makers(client, tmp_path):
    run = shutil.copytree(FROZEN / "format-1" / "turned", tmp_path / "run")
    (run / "data/part-0000000.parquet").unlink()
    count(9, run, client, blocks=[(8, column) for column in range(1, 9)], tasks=2)
    makers = json.loads((run / "_manifest.json").read_text())["made_by"]
    assert {(maker["release"], maker["engine"], maker["tier"]) for maker in makers} == {
        (None, None, None),
        (queens_core.__version__, "flags", None),
    }


@pytest.mark.parametrize("options", [SPLIT, RINGS])
@pytest.mark.parametrize("task", [1, 4], ids=["a row set", "an opening"])
def test_a_forged_term_is_found_and_named(options, task, copy_of, client):
    run = copy_of(8, **options)
    terms = stored_terms(run, task)
    moved = {0: 8, 2: -8}  # move 8 between two terms of the same sum, so that the totals stay right
    forge_terms(run, task, [term._replace(value=term.value + moved.get(at, 0)) for at, term in enumerate(terms)])
    assert verify(run, client, tasks=[0, 2]).faults == []
    name, piece, value = terms[0]
    named = f"data/part-000000{task}.parquet: its term {name} of piece {piece} is {value + 8}, but "
    assert verify(run, client, tasks=[task]).faults == [f"{named}a new count finds {value}"]
    first, second = verify(run, client, independent=ALL, repair=True).faults
    assert first == f"{named}the plain search finds {value}" and f"of piece {terms[2].piece} " in second
    assert count(8, run, client, **options).agrees_with_oeis and stored_terms(run, task) == terms


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        (lambda terms: [term for term in terms if term.value], "lacks the term total of piece"),
        (lambda terms: [*terms, Term("total", 1, 0)], "has a term total of piece 1, which is not in the plan"),
        (lambda terms: [*terms, terms[0]._replace(value=0)], "counts a piece twice"),
    ],
)
def test_a_part_must_hold_just_the_pieces_of_the_plan(change, fault, copy_of, client):
    run = copy_of(8, **SPLIT)
    forge_terms(run, 1, change(stored_terms(run, 1)))
    (found,) = verify(run, client).faults
    assert fault in found


def test_the_tasks_that_were_recomputed_are_listed(finished_run, client):
    run, on_cluster = finished_run(8, count, **SPLIT), ("--scheduler", client.scheduler.address)
    found = queens_json("verify", run, "--task", 3, "--task", 1, "--recompute", 1, "--independent", 2, *on_cluster)
    assert {1, 3} < set(found["recomputed_tasks"]) and found["recomputed"] == len(found["recomputed_tasks"]) == 3
    drawn = {(piece["term"], piece["piece"], int(piece["value"])) for piece in found["independent"]}
    assert len(drawn) == 2 and drawn < set(stored_rows(run))
    assert "has the tasks 0 to 4, so no task 5" in queens("verify", run, "--task", 5, code=2).stderr
    with pytest.raises(InputError, match=r"task 0 is not in .* shard 2/2"):
        verify(finished_run(8, count, shard=(2, 2), **SPLIT), client, tasks=[0])


def test_the_result_chooses_the_pieces_unless_a_seed_does(copy_of, client):
    def drawn(**seed):
        return [(piece.term, piece.piece) for piece in verify(run, client, independent=6, **seed).independent]

    run = copy_of(8, **SPLIT)
    first, seeded = drawn(), drawn(seed=1)
    rewrite_journal(run, [record | {"counts": record["counts"] | {"more": "0"}} for record in journal_records(run)])
    assert first == drawn() == drawn(seed=verify(run, client).seed) != seeded
    terms = stored_terms(run, 1)
    forge_terms(run, 1, [terms[0]._replace(value=terms[0].value + 8), *terms[1:]])
    assert drawn() != first and drawn(seed=1) == seeded


def test_pieces_are_drawn_evenly_however_the_tasks_differ(finished_run):
    class Unrun:
        def map(self, function, items):
            return items

    run = open_run(finished_run(8, count, **SPLIT))._run
    drawn = Counter(
        (term.task.index, term.position)
        for seed in range(2000)
        for term in independent.recount(run.store, run.ledger, run.tasks, 5, seed, Unrun())
    )
    assert len(drawn) == sum(part.rows for part in run.ledger.parts.values())
    mean = drawn.total() / len(drawn)
    assert all(abs(times - mean) < 5 * mean**0.5 for times in drawn.values())


@pytest.mark.parametrize("n", range(1, 14))
def test_the_plain_search_gives_every_term_of_an_empty_board(n):
    expect_every_term(Problem(n), "colour-split" if n % 2 else "rings")


def test_the_plain_search_gives_every_term_under_each_group_of_symmetries():
    assert (
        sum(expect_every_term(problem, "colour-split") > 0 for problem in random_problems(24, [7, 8, 9, 10], 80)) > 40
    )


def expect_every_term(problem, engine):
    """Assert that the plain search and `engine` agree on every term of a count, and return the sum of the terms."""
    job = make_job("count", problem, engine=engine, tasks=1)
    task = method_of(job).cut(job).task(0)
    terms = all_terms(method_of(job).compute(task, None), None, task)
    assert [(term.name, term.piece) for term in terms] == method_of(job).pieces(task)
    assert [term.value for term in terms] == [independent.plain_value(job, term) for term in terms]
    return sum(term.value for term in terms)


@pytest.mark.parametrize(("engine", "other"), [(None, "lanes"), ("lanes", "flags"), ("board", "lanes")])
def test_a_run_that_backtracks_is_searched_by_another_engine(engine, other, copy_of, client):
    run = copy_of(8, engine=engine, tasks=3, blocks=["a1"])
    opened = open_run(run)._run
    record = next(journal.records(opened.store, opened.ledger.plan))
    assert independent.other_engines(record) == [other]
    assert independent.other_engines(replace(record, origin=Origin())) == ["lanes", "flags"]
    (term,) = stored_terms(run, 1)
    forge_terms(run, 1, [term._replace(value=term.value + 1)])
    verdict = verify(run, client, independent=ALL)
    assert [piece.task for piece in verdict.independent] == [0, 1, 2]
    assert len(verdict.faults) == 1 and f"but a new count finds {term.value}" in verdict.faults[0]


def test_the_squares_are_said_to_be_skipped(finished_run, client, caplog):
    caplog.set_level("WARNING")
    run = finished_run(7, stats, **SPLIT)
    verdict = verify(run, client, independent=ALL)
    assert not verdict.faults and "The squares' terms are skipped" in caplog.text
    drawn = [(piece.term, piece.piece, piece.value) for piece in verdict.independent]
    assert drawn == [row for row in stored_rows(run) if not row[0].startswith("square")]


@pytest.mark.slow
def test_a_fault_in_the_bit_slices_passes_a_recomputation_and_fails_the_plain_search(tmp_path):
    shutil.copytree(Path(queens_core.__file__).parent, tmp_path / "queens_core")
    kernel = next(tmp_path.rglob("bit_slices.py"))
    kernel.write_text(kernel.read_text().replace("units = units ^ one ^ other", "units = units | one | other"))
    faulty, run = {"PYTHONPATH": str(tmp_path), "NUMBA_CACHE_DIR": str(tmp_path / "cache")}, tmp_path / "run"
    queens("count", 17, "--shard", "1/2", "--tasks", 4, "--out", run, env=faulty)
    assert queens_json("verify", run, "--recompute", 4, env=faulty)["faults"] == []
    assert "but the plain search finds" in queens("verify", run, "--independent", 100, env=faulty, code=1).stdout


@pytest.mark.parametrize(("more", "fault"), [(0, None), (4, "make no whole classes"), (800, "standard errors from")])
def test_a_count_with_no_published_value_is_held_to_what_must_be_true(more, fault, copy_of, client, monkeypatch):
    run = copy_of(12, **RINGS)
    first, *others = stored_terms(run, 1)
    monkeypatch.setattr(oeis, "published", lambda sequence, n: None)
    monkeypatch.setattr(totals, "_RECOUNT_SECONDS", -1)
    monkeypatch.setattr("queens_jobs.sampling.estimate._FOUND_FOR_ESTIMATE", 100_000)
    with suppress(RunError):  # writing the manifest fails if the sums give no whole number of classes
        forge_terms(run, 1, [first._replace(value=first.value + more), *others])
    verdict = verify(run, client)
    if fault:
        assert fault in verdict.faults[0] and "finds the task at fault" in verdict.remedy
    else:
        assert verdict.faults == [] and verdict.compared_with.startswith("an estimate of 14")


def test_a_small_constrained_count_is_held_to_a_new_one(copy_of, client):
    run = copy_of(8, tasks=3, blocks=["a1"])
    forge_terms(run, 1, [term._replace(value=term.value + 1) for term in stored_terms(run, 1)])
    assert verify(run, client).faults == ["_manifest.json: its total is 89, but a new count finds 88"]


def test_the_terms_are_a_table(finished_run, tmp_path):
    run = finished_run(8, count, **SPLIT)
    opened, rows = open_run(run), [(name, piece, int(value)) for name, piece, value in stored_rows(run)]
    assert opened.sql("FROM terms").rows == rows and opened.sql("FROM terms").columns == ["term", "piece", "value"]
    assert opened.sql("SELECT piece FROM terms WHERE value > 4 AND term = 'total'").rows == [
        (piece,) for name, piece, value in rows if value > 4 and name == "total"
    ]
    assert queens_json("sql", run, "SELECT sum(value) FROM terms WHERE term = 'total'")["rows"] == [["92"]]
    assert opened.dataset().count_rows() == opened.reader().read_all().num_rows == len(rows)
    assert queens("export", run).stdout.replace('"', "").split() == [
        "term,piece,value",
        *("{},{},{}".format(*row) for row in rows),
    ]
    for name in ("terms.json", "terms.parquet"):
        opened.export(tmp_path / name)
    assert [tuple(row.values()) for row in pq.read_table(tmp_path / "terms.parquet").to_pylist()] == rows
    expected = [{"term": name, "piece": piece, "value": str(value)} for name, piece, value in rows]
    assert json.loads((tmp_path / "terms.json").read_text()) == expected


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda run, to: run.sql("FROM solutions"), "The tables are terms"),
        (lambda run, to: run.export(to, format="fen"), "stores no boards"),
        (lambda run, to: run.export(to, all_solutions=True), "stores no boards"),
        (lambda run, to: run.export(to, queens=["a1"]), "stores no boards"),
        (lambda run, to: run.dataframe(), "stores no boards"),
        (lambda run, to: run.stats(), "stores no boards"),
    ],
)
def test_a_count_has_no_boards_to_give(ask, message, finished_run, tmp_path):
    with pytest.raises(InputError, match=message):
        ask(open_run(finished_run(8, count, **SPLIT)), tmp_path / "out.csv")
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_the_report_on_a_count_can_be_published_and_its_commands_run(finished_run, client, tmp_path):
    run = finished_run(12, count, **RINGS)
    page, record = open_run(run).report(tmp_path / "page.html").read_text(), journal_records(run)[0]
    for text in ("14,200", "1,787", "by rings", "Core-hours", record["fingerprint"], record["cpu"], 'class="timeline"'):
        assert text in page
    assert str(run) not in page and "127.0.0.1" not in page
    commands = re.findall(r"^queens (.*?)(?:</pre>|$)", page, re.MULTILINE)
    assert len(commands) == 4
    for line in commands:
        on_cluster = ("--scheduler", client.scheduler.address) if line.startswith("verify") else ()
        queens(*(run if word == "DIR" else word for word in shlex.split(line)), *on_cluster)


def test_the_timeline_stays_small_and_shows_a_pause(finished_run):
    start = datetime(2026, 1, 1, tzinfo=UTC)
    records = [
        TaskRecord(
            task, (), None, {}, None, 1, f"worker {task % 500}", ended=start + timedelta(seconds=task // 500 + pause)
        )
        for task in range(50_000)
        for pause in [100 if task >= 25_000 else 0]
    ]
    page = audit_sections(open_run(finished_run(8, count, **SPLIT))._run.ledger, records)
    assert "any of 5 threads" in page and "2026-01-01 00:03:19 UTC" in page and page.count("<rect") == 2 * 100


@pytest.mark.parametrize("name", OLD_COUNTS)
def test_an_old_count_is_audited_too(name, client, tmp_path):
    run = FROZEN / name
    before, records = hashes(run), journal_records(run)
    verdict = verify(run, client, tasks=[records[0]["task"]], independent=10)
    assert verdict.faults == [] and verdict.recomputed == 1 and verdict.independent
    assert status(run).core_hours == pytest.approx(sum(record["seconds"] for record in records) / 3600)
    opened = open_run(run, partial=True)
    assert opened.sql("SELECT sum(value) FROM terms WHERE term = 'total'").rows == [(verdict.total,)]
    assert "<td>unknown</td>" in opened.report(tmp_path / "page.html", client).read_text()
    assert hashes(run) == before
