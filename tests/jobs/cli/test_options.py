"""No option is ignored in silence: in each way of using a command, it changes what happens, or it is refused."""

import io
import shlex
import shutil
import sys
from pathlib import Path

import click
import pytest

from queens_jobs import InputError, RunError, count, enumerate_solutions, puzzles
from queens_jobs.cli import main, streams
from support import ROOT, brute_force

QUERY = "'SELECT count(*), sum(q0) FROM solutions'"
USES = [
    *("enumerate 6 --out new", "enumerate 6 --out new --cluster slurm.toml --dry-run", "plan 6", "plan 6 --count"),
    *("template slurm.toml", "status run", "verify run", "merge shard --out new"),
    *("count 6", "count 6 --out new", "count 5..6", "count 12 --estimate --seed 2", "stats 6", "stats run"),
    *("show 6", "show 6 --json", "show 6 --style columns", "show 6 --style fen", "show run"),
    *("show 6 --trace", "show 6 --trace --style svg", "solve 8", "solve 8 --json", "solve 40"),
    *("sample 9 --seed 3", "sample 9 --seed 3 --json", "sample 9 --seed 3 --format fen", "sample run --seed 2"),
    *(f"sql 6 {QUERY}", f"sql 6 {QUERY} --json", f"sql 5..6 {QUERY}", f"sql run {QUERY}"),
    *("export run", "export run --format fen", "export count", "report run"),
    *("check 8 some.txt", "puzzles 8 --seed 2", "score puzzles.csv answers.jsonl"),
]
# The value for each option. Where a good value gives the same result, the value is a bad one, which must be refused.
VALUES = {
    "--queen": "b4",
    "--block": "a3",
    "--board": "missing.txt",
    "--out": "other",
    "--to": "out.jsonl",
    "--workers": 0,
    "--scheduler": "no://where",
    "--scheduler-file": "no.json",
    "--cluster": "missing.toml",
    "--depth": 0,
    "--tasks": 0,
    "--shard": "3/2",
    "--engine": "board",
    "--recompute": 1,
    "--task": 0,
    "--independent": 1,
    "--seed": -1,
    "--time-limit": 0,
    "--limit": 1,
    "--offset": 1,
    "--style": "matrix",
    "-k": 2,
    "--givens": 8,
    "--format": "json",
    "--pattern": "(1.*)",
    "--test-share": 1,
    "--details": "details.csv",
}
# These commands show how a job is cut, or what was drawn, so they get good values too.
GOOD_VALUES = {"--tasks": 8, "--depth": 2, "--shard": "2/2", "--seed": 5}
SHOW_THEM = "enumerate 6 --out new", "count 6 --out new", "plan 6", "plan 6 --count", "solve 8", "solve 40"
# An option that has an effect only in some state of the files is tried on a command that needs it.
NEEDED_BY = {
    "--partial": lambda use: use.replace(" run", " shard").replace("export count", "export count-shard"),
    "--overwrite": lambda use: use.replace("--out new", "--out run"),
    "--repair": lambda use: use.replace(" run", " damaged"),
    "--force": lambda use: use.replace("6 --out new", "26 --out new --tasks 1 --scheduler no://where"),
    "--by-column": lambda use: f"{use} --queen b4",
}
# Pairs of a part of a command and an option that rightly give the same result.
SAME_RESULT = [
    *((use, "--engine") for use in ("enumerate 6", "count 6", "count 5..6", "stats 6", "show 6")),  # see test_agreement
    *(("--dry-run", flag) for flag in ("--queen", "--block", "--all", "--overwrite", "--force")),  # one script
    ("show run", "--unique"),  # the run stores only classes
]


@pytest.fixture(scope="module")
def files(tmp_path_factory, client):
    folder = tmp_path_factory.mktemp("files")
    for name, job in (("run", enumerate_solutions), ("count", count)):
        job(8, folder / name, client, tasks=2)
        job(8, folder / f"{name}-shard".removeprefix("run-"), client, tasks=2, shard=(1, 2))
    (shutil.copytree(folder / "run", folder / "damaged") / "data/part-0000001.parquet").unlink()
    shutil.copy(ROOT / "configs/slurm.toml", folder)
    (folder / "no.json").write_text('{"address": "no://where"}')
    (folder / "some.txt").write_text("".join(" ".join(map(str, board)) + "\n" for board in brute_force(8)[:60]))
    puzzles(8, 1, seed=1, to=folder / "puzzles.csv")
    (folder / "answers.jsonl").write_text('{"id": 0, "answer": [0]}\n')
    return folder


@pytest.fixture
def outcome(files, tmp_path, monkeypatch):
    """Return a function that runs a command in a new copy of the files, and returns all that a user could notice."""

    def run(line):
        monkeypatch.chdir(tmp_path)
        shutil.rmtree("here", ignore_errors=True)
        monkeypatch.chdir(shutil.copytree(files, tmp_path / "here"))
        with (
            io.TextIOWrapper(io.BufferedWriter(streams._TolerantFile(tmp_path / "stdout", "w"))) as stdout,
            monkeypatch.context() as patch,
        ):
            patch.setattr(sys, "stdout", stdout)
            try:
                ending = main.queens.main(shlex.split(line), standalone_mode=False)
            except (InputError, RunError, click.ClickException) as error:
                ending = error
        printed = [text for text in (tmp_path / "stdout").read_text().splitlines() if not varies(text)]
        return repr(ending), printed, sorted(map(str, [*Path().glob("*"), *Path().glob("*/data/*")]))

    return run


def varies(line):
    return line.startswith(("Time ", "Core-hours ")) or line.endswith(" s")


def options_of(use):
    parameters = main.queens.commands[use.split()[0]].params
    return [option for option in parameters if isinstance(option, click.Option) and option.opts[0] not in use.split()]


def test_every_command_is_tried():
    assert {use.split()[0] for use in USES} == set(main.queens.commands)


@pytest.mark.parametrize("use", USES)
def test_each_option_has_an_effect_or_is_refused(use, outcome):
    plain, ignored = outcome(use), []
    assert plain[0] in ("None", "1") and outcome(use) == plain
    for option in options_of(use):
        flag = option.opts[0]
        base = NEEDED_BY[flag](use) if flag in NEEDED_BY else use
        values = VALUES | GOOD_VALUES if use in SHOW_THEM else VALUES
        given = outcome(f"{base} {flag} {'' if option.is_flag else values[flag]}")
        may_be_same = any(words in use and flag == same for words, same in SAME_RESULT)
        if given == (plain if base == use else outcome(base)) and not may_be_same:
            ignored.append(flag)
    assert ignored == []


@pytest.mark.parametrize("use", ["solve 8", "show 8", "sample 8", "export run", "check 8 some.txt"])
@pytest.mark.parametrize("flag", ["--queen", "--block"])
def test_a_square_in_numbers_is_ambiguous_with_one_based(use, flag, outcome):
    style = " --style columns" if use.startswith(("solve", "show")) else ""
    assert "Write a chess name" in outcome(f"{use} {flag} 1,1 --one-based{style}")[0]
    assert "InputError" not in outcome(f"{use} {flag} b4 --one-based{style}")[0]
