"""Every way of asking about a board must agree with a plain oracle. A new command or route joins `ROUTES`."""

import io
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
from distributed import Client

import queens_jobs
from oracle import KINDS, Question, classes_of, in_order, random_question, solve
from queens_core import solutions
from queens_core.board_arrays import tuples_of
from queens_core.problem import make_problem
from queens_jobs import InputError, methods
from queens_jobs.api.reading import opened, stored_boards
from queens_jobs.methods import engine_choices, make_job, method_of, prefixes
from queens_jobs.sampling import from_trials, trials
from support import queens, queens_json

# A default changes past 10 (the engine), 16 (the method, and a cluster starts), 20 (`check`) and 24 (the bands).
SIZES = 4, 6, 7, 8, 9, 10, 11, 12, 14, 15, 16, 17, 20, 21, 24, 25
DRAWN = [(seed, SIZES[seed % len(SIZES)], KINDS[seed % len(KINDS)]) for seed in range(2 * len(SIZES) * len(KINDS))]
QUICK = [(0, 9, "lopsided"), (1, 10, "both"), (2, 11, "symmetric"), (3, 15, "hopeless"), (4, 21, "queens")]
SLOW = pytest.mark.slow
SHOWN = 3000


@dataclass
class Case:
    question: Question
    client: Client
    folder: Path
    empty_board_run: Path | None

    @property
    def n(self):
        return self.question.n

    @property
    def constraints(self):
        return {"queens": self.question.queens, "blocks": self.question.blocks}

    @property
    def has_classes(self):
        return not (self.question.queens or self.question.blocks)

    @cached_property
    def boards(self):
        return solve(self.question)

    @cached_property
    def classes(self):
        return classes_of(self.boards)

    @property
    def stored(self):
        return self.classes[0] if self.has_classes else self.boards

    @cached_property
    def run(self):
        summary = queens_jobs.enumerate_solutions(self.n, self.folder / "run", self.client, **self.constraints)
        self.expect_counts(summary)
        return self.folder / "run"

    def runs(self):
        """Each with the constraints to ask it under: the board's own run, and that of the empty board."""
        yield self.run, {"queens": (), "blocks": ()}
        if self.empty_board_run:
            yield self.empty_board_run, self.constraints

    def engines(self, command):
        """The default, and each that can do this board in a moment. Only rings and chains may refuse a board."""
        yield None
        problem = make_problem(*self.question)
        for engine in engine_choices(command):
            sizes = {"rings": range(2, 33, 2), "chains": range(5, 33, 2)}.get(engine)
            if sizes and (problem.queens or problem.blocks or self.n not in sizes):
                with pytest.raises(
                    InputError, match={"rings": "rings need an even n", "chains": "chains need an odd"}[engine]
                ):
                    make_job(command, problem, engine=engine)
                continue
            job = make_job(command, problem, engine=engine)
            if self.n <= 8 if engine in ("board", "flags") else method_of(job).seconds(job) < 0.1:
                yield engine

    def expect_boards(self, found, expected):
        assert np.array_equal(np.reshape(found, (-1, self.n)), expected)

    def expect_counts(self, summary):
        orbits = dict(zip(*np.unique(self.classes[1], return_counts=True), strict=True)) if self.has_classes else None
        assert (summary.complete, summary.total, summary.orbits) == (True, len(self.boards), orbits)

    def expect_squares(self, stats):
        self.expect_counts(stats)
        assert stats.squares == [np.bincount(row, minlength=self.n).tolist() for row in self.boards.T]

    def expect_samples(self, draw, most=SHOWN, unique=False):
        """`draw` takes k. Where there are few boards it must give them all, and refuse one more."""
        allowed = self.classes[0] if unique else self.boards
        k = min(len(allowed), most)
        drawn, keys = np.array(draw(k), np.int8).reshape(-1, self.n), f"V{self.n}"
        assert len(drawn) == k == len(np.intersect1d(drawn.view(keys), allowed.view(keys)))
        if k < most:
            with pytest.raises(InputError, match="cannot draw"):
                draw(k + 1)


def show(case):
    case.expect_boards(list(islice(solutions(case.n, **case.constraints), SHOWN)), case.boards[:SHOWN])
    if case.has_classes:
        case.expect_boards(list(islice(solutions(case.n, unique=True), SHOWN)), case.stored[:SHOWN])


def positions(case):
    """By listing, and then by counting as far as that can go."""
    k = len(case.boards) * 2 // 3
    if len(case.boards):
        board = tuple(case.boards[k].tolist())
        assert queens_jobs.nth(case.n, k, **case.constraints) == board
        assert queens_jobs.rank(board, **case.constraints) == k
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("queens_jobs.ranking.FEW_TO_SKIP", 0)
        patch.setattr("queens_jobs.ranking.listing_seconds", lambda *_: float("inf"))
        assert not len(case.boards) or queens_jobs.nth(case.n, k, **case.constraints) == board
        with pytest.raises(InputError, match="no solution number"):
            queens_jobs.nth(case.n, len(case.boards), **case.constraints)


def one_solution(case):
    found = queens_jobs.solve(case.n, 1, **case.constraints)
    assert (case.boards == found).all(axis=1).any() if len(case.boards) else found is None


def count(case):
    for engine in case.engines("count"):
        case.expect_counts(queens_jobs.count(case.n, engine=engine, **case.constraints))


def stats(case):
    for engine in case.engines("stats"):
        case.expect_squares(queens_jobs.stats(case.n, engine=engine, **case.constraints))


def sample(case):
    case.expect_samples(lambda k: queens_jobs.sample(case.n, k, 1, **case.constraints))
    if case.has_classes:
        case.expect_samples(lambda k: queens_jobs.sample(case.n, k, 1, unique=True), unique=True)


def sample_by_trials(case):
    """As a board with very many solutions is sampled."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(prefixes, "_CROWDED_PLACEMENTS", -1)
        patch.setattr(from_trials, "_SHORT", 0)
        for module in (from_trials, trials):
            patch.setattr(module, "BATCH_SECONDS", 1e-15)
        patch.setattr(from_trials, "_draw_by_search", None)
        if len(case.boards):
            case.expect_samples(lambda k: queens_jobs.sample(case.n, k, 1, **case.constraints), most=1)


def estimate(case):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("queens_jobs.sampling.estimate._FOUND_FOR_ESTIMATE", 300)
        found = queens_jobs.estimate(case.n, 1, **case.constraints)
    assert abs(found.estimate - len(case.boards)) <= 5 * found.standard_error + 1e-9 <= 0.5 * len(case.boards) + 1e-9


def shards(case):
    """The commands take turns, and so do their engines."""
    turn = len(case.question.queens) + len(case.question.blocks) + case.n
    command = ("enumerate", "count", "stats")[turn % 3]
    engines = list(case.engines(command))
    job = {"enumerate": queens_jobs.enumerate_solutions, "count": queens_jobs.count, "stats": queens_jobs.stats}[
        command
    ]
    folders, out = [case.folder / "1", case.folder / "2"], case.folder / "merged"
    for number, folder in enumerate(folders, 1):
        how = {"engine": engines[turn // 3 % len(engines)], "tasks": 4, "shard": (number, 2)}
        job(case.n, folder, case.client, **how, **case.constraints)
    case.expect_counts(queens_jobs.status(folders))
    case.expect_counts(queens_jobs.merge(folders, out, case.client))
    case.expect_counts(queens_jobs.verify(out, case.client, recompute=1, seed=0))
    if command != "enumerate":
        total = queens_jobs.open_run(out).sql("SELECT coalesce(sum(value), 0) FROM terms WHERE term = 'total'")
        assert total.rows == [(len(case.boards),)]
    if command != "count":
        case.expect_squares(queens_jobs.open_run(out).stats(case.client))


def show_a_run(case):
    for run, asked in case.runs():
        listed = stored_boards(opened(run, False), make_problem(case.n, asked["queens"], asked["blocks"]), False, 1)
        case.expect_boards(list(islice(tuples_of(listed), SHOWN)), case.stored[1 : SHOWN + 1])


def sample_a_run(case):
    for run, asked in case.runs():
        case.expect_samples(lambda k, run=run, asked=asked: queens_jobs.open_run(run).sample(k, 1, **asked))


def stats_of_a_run(case):
    for run, asked in case.runs():
        case.expect_squares(queens_jobs.open_run(run).stats(case.client, **asked))


def export(case):
    for run, asked in case.runs():
        queens_jobs.open_run(run).export(sink := io.BytesIO(), format="parquet", all_solutions=True, **asked)
        case.expect_boards(in_order(np.column_stack(pq.read_table(sink).columns)), case.boards)


def sql(case):
    for run, asked in case.runs():
        conditions = [f"q{row} = {column}" for row, column in asked["queens"]]
        conditions += [f"q{row} <> {column}" for row, column in asked["blocks"]]
        answer = queens_jobs.open_run(run).sql(f"FROM solutions WHERE {' AND '.join(conditions) or 'true'}")
        case.expect_boards(in_order(np.column_stack(answer.table.columns)), case.boards)


def dataframe(case):
    frame = queens_jobs.dataframe(case.n, expand=True, tasks=3, **case.constraints)
    case.expect_boards(in_order(frame.compute(scheduler="sync")), case.boards)
    stored = queens_jobs.dataframe(case.n, **case.constraints).compute(scheduler="sync")
    case.expect_boards(stored.iloc[:, : case.n], case.stored)
    assert not case.has_classes or stored.orbit.tolist() == case.classes[1].tolist()


def sql_on_a_search(case):
    answer = queens_jobs.sql(case.n, "FROM solutions", **case.constraints)
    case.expect_boards(in_order(np.column_stack(answer.table.columns)), case.boards)
    answer = queens_jobs.sql(case.n, "SELECT COLUMNS('q') FROM classes", **case.constraints)
    case.expect_boards(np.column_stack(answer.table.columns), case.stored)


def check(case):
    queens_jobs.open_run(case.run).export(file := case.folder / "all.parquet", all_solutions=True)
    judged = queens_jobs.check(case.n, file, **case.constraints)
    assert (judged.correct, judged.valid) == (True, len(case.boards))
    if len(case.boards):
        judged = queens_jobs.check(case.n, [case.boards[1:]], **case.constraints)
        assert (judged.correct, judged.missing) == (False, 1)


def puzzles(case):
    """They are always of the empty board."""
    if not len(case.boards):
        return
    for givens in (None, max(case.n // 2, case.n - 10)):
        for row in queens_jobs.puzzles(case.n, 1 if case.n < 6 else 4, 1, givens=givens).to_pylist():
            completions = solve(
                Question(case.n, tuple(square for square in enumerate(row["puzzle"]) if square[1] >= 0))
            )
            assert row["completions"] == len(completions) and row["solution"] in completions.tolist()


def score(case):
    """With only the placed queens as givens, each board is right, and so is a mirror image that keeps them."""
    placed, boards = dict(case.question.queens), case.boards[:SHOWN].tolist()
    puzzle = {"id": [1], "puzzle": [[placed.get(row, -1) for row in range(case.n)]], "completions": [2 * SHOWN]}
    answers = [*boards, *(board[::-1] for board in boards[:5])]
    right = {tuple(answer) for answer in answers if all(answer[row] == column for row, column in placed.items())}
    scored = queens_jobs.score(puzzle, {"id": [1] * len(answers), "answer": answers})
    assert (scored.accuracy, scored.coverage) == (bool(boards), len(right) / (2 * SHOWN))


ROUTES = (
    *(show, count, stats, sample, sample_by_trials, estimate, shards, puzzles, score, dataframe, sql_on_a_search),
    *(positions, one_solution, show_a_run, sample_a_run, stats_of_a_run, export, sql, check),
)


@pytest.fixture
def ask_every_way(client, finished_run, tmp_path):
    def ask(question):
        is_constrained = question.queens or question.blocks
        case = Case(
            question, client, tmp_path, finished_run(question.n) if is_constrained and question.n < 15 else None
        )
        for route in ROUTES:
            route(case)

    return ask


@pytest.mark.parametrize(("seed", "n", "kind"), [*QUICK, *(pytest.param(*drawn, marks=SLOW) for drawn in DRAWN)])
def test_a_drawn_board(seed, n, kind, ask_every_way):
    ask_every_way(random_question(seed, n, kind))


@pytest.mark.parametrize("n", [6, *(pytest.param(n, marks=SLOW) for n in (1, 2, 3, 10, 11, 12, 14, 15))])
def test_an_empty_board(n, ask_every_way):
    ask_every_way(Question(n))


@SLOW
def test_a_constrained_board_that_is_counted_by_colour_unasked(ask_every_way, monkeypatch):
    # With the real thresholds, such a board would have too many solutions for the oracle.
    monkeypatch.setattr(methods, "_CHEAP_SECONDS", 0)
    monkeypatch.setattr(methods, "_COLOUR_SPLIT_FROM", 15)
    question = Question(15, queens=((7, 7),))
    assert make_job("count", make_problem(*question)).method == "colour-split"
    ask_every_way(question)


def test_the_installed_command():
    """On the completion problem of Nauck, whose best side is not the top."""
    expected = solve(Question(8, queens=((4, 1), (3, 3)))).tolist()
    board = "--queen", "b4", "--queen", "d5"
    assert expected == [[4, 0, 7, 3, 1, 6, 2, 5], [4, 6, 0, 3, 1, 7, 5, 2]]
    assert queens_json("show", 8, *board)["solutions"] == expected
    assert sorted(queens_json("sample", 8, *board, "-k", 2, "--seed", 1)["solutions"]) == expected
    assert queens_json("count", 8, *board)["total"] == "2"
    queens("check", 8, "-", *board, input=queens("sample", 8, *board, "-k", 2, "--style", "columns").stdout)
