"""The examples in the help and in the pages that give steps work when a reader runs them in order."""

import os
import re
import subprocess

import pytest

import queens_jobs
from queens_jobs.cli.main import GROUPS
from support import BIN, ROOT, brute_force, python

# A command runs up to a comment or the end of its line. It may go on over lines inside quotes, or after a backslash.
COMMAND = r"""(?:queens|tar|sha256sum)\b(?:"[^"]*"|'[^']*'|\\\n|(?<=\S)#|[^\n#"'])*"""
NEEDS_A_CLUSTER = re.compile(r"--cluster|--scheduler")
# The values of these rows depend on the machine, or on the release of pyarrow.
VARYING_ROW = re.compile(r"^(Time|Time left|Core-hours|On disk|Memory)  .*", re.MULTILINE)
DURATION = re.compile(r" +[0-9][0-9.,]* (s|min|h|days)$", re.MULTILINE)  # the last column of `count FIRST..LAST`


@pytest.fixture
def directory(tmp_path):
    """A directory with the files that the examples call the reader's own."""
    (tmp_path / "mine.txt").write_text("".join(" ".join(map(str, board)) + "\n" for board in brute_force(8)))
    (tmp_path / "answers.jsonl").write_text('{"id": 0, "answer": [0, 2, 5, 7, 9, 4, 8, 1, 3, 6]}\n')
    (tmp_path / "board.txt").write_text(". Q . .\n. . . .\n. . x .\n. . . .\n")
    return tmp_path


def shell(line, directory, codes=(0,)):
    """Run a line with bash, and return its stdout."""
    env = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    ended = subprocess.run(
        ["bash", "-o", "pipefail", "-c", line],
        capture_output=True,
        encoding="utf-8",
        cwd=directory,
        env=env,
        timeout=900,
    )
    assert ended.returncode in codes and "Traceback" not in ended.stderr, f"{line}\n{ended.stderr}{ended.stdout}"
    return ended.stdout


def is_shown(output, shown):
    """Whether the output equals what a page shows, apart from values that vary. A line "..." stands for any lines."""
    output, shown = (DURATION.sub("", VARYING_ROW.sub(r"\1", text)).rstrip("\n") + "\n" for text in (output, shown))
    lines = (r"(?:.*\n)*" if line.strip() == "..." else re.escape(line) for line in shown.splitlines(keepends=True))
    return bool(re.fullmatch("".join(lines), output))


def run_examples(markdown, directory):
    """Run the sh, console and python blocks of a page in order, and return how many examples ran."""
    ran = 0
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```", markdown, re.DOTALL | re.MULTILINE):
        if language == "python":
            expected = re.findall(r"print\(.*\)  # (.*)", block)
            assert expected and python(block, cwd=directory).stdout.splitlines() == expected, block
            ran += 1
        elif language == "sh":
            for line in re.findall(f"^{COMMAND}", block, re.MULTILINE):
                if not NEEDS_A_CLUSTER.search(line):
                    shell(line, directory)
                    ran += 1
        elif language == "console":
            for line, shown in re.findall(rf"^\$ ({COMMAND}).*\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
                if not NEEDS_A_CLUSTER.search(line):
                    output = shell(line, directory, codes=(0, 1))  # a page may show `check` finding a mistake
                    assert is_shown(output, shown), f"{line}\nprints:\n{output}\nbut the page shows:\n{shown}"
                    ran += 1
    return ran


@pytest.mark.slow
def test_the_examples_of_the_help_work_in_order(directory):
    for commands in GROUPS.values():
        for command in commands:
            assert run_examples(f"```sh\n{command.examples}\n```", directory)


@pytest.mark.slow
@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md", "docs/publishing.md"])
def test_the_examples_of_a_page_work_in_order(page, directory, client):
    queens_jobs.enumerate_solutions(12, directory / "runs/12", client)  # as `make` leaves it
    assert run_examples((ROOT / page).read_text(encoding="utf-8"), directory)


def test_a_page_is_read_as_a_reader_would_type_it(tmp_path):
    page = """
```sh
pip install nothing
queens show 4 --style columns \\
  > four.txt  # it's not a --cluster job
queens count 99 --cluster none.toml
```

```console
$ queens count 8  # a comment
...
Time  99 s
...
$ queens show 4 --style columns | tail -n 1
2 0 3 1
```

```python
print(len(open("four.txt").readlines()))  # 2
```
"""
    assert run_examples(page, tmp_path) == 4


@pytest.mark.parametrize(
    "block",
    [
        "sh\nqueens count 99",
        "sh\nqueens count 99 | cat",
        "console\n$ queens show 4 --style columns\n1 3 0 2",
        "console\n$ queens show 4 --style columns\n...\n1 3 0 2",
        "python\nprint(1)  # 2",
    ],
)
def test_a_wrong_example_fails(block, tmp_path):
    with pytest.raises(AssertionError):
        run_examples(f"```{block}\n```", tmp_path)
