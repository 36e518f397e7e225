import inspect
import re
import shlex

import pytest

import queens_core
import queens_jobs
from queens_jobs.api.run import Run
from queens_jobs.model.oeis import published
from support import ROOT, python, queens

PAGES = [*sorted(ROOT.glob("[RC]*.md")), *sorted((ROOT / "docs").glob("*.md"))]
RECIPES = {
    f"{page.name}:{number}": code
    for page in PAGES
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL))
}


@pytest.fixture(scope="module")
def folder(client, tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs")
    queens_jobs.enumerate_solutions(12, folder / "runs/12", client)
    return folder


@pytest.mark.slow
@pytest.mark.parametrize("recipe", RECIPES)
def test_each_recipe_prints_what_its_comments_say(recipe, folder):
    expected = re.findall(r"print\(.*\)  # (.*)", RECIPES[recipe])
    assert expected and python(RECIPES[recipe], cwd=folder).stdout.splitlines() == expected


QUESTIONS = re.findall(
    r'```console\n\$ queens ((?:"[^"]*"|[^"\n])*)\n(.*?)```', (ROOT / "docs/analysis.md").read_text(), re.DOTALL
)


@pytest.mark.slow
@pytest.mark.parametrize("number", range(3))
def test_each_question_gets_the_answer_shown(number, folder):
    arguments, answer = QUESTIONS[number]
    assert queens(*shlex.split(arguments), cwd=folder).stdout == answer


TUTORIAL = re.findall(r"```console\n\$ queens (.*?)\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL)


@pytest.mark.parametrize("number", range(3))
def test_each_command_of_the_tutorial_prints_what_is_shown(number):
    arguments, output = TUTORIAL[number]
    assert queens(*shlex.split(arguments)).stdout == output


def test_the_query_for_superqueens_gives_the_published_sequence():
    query = shlex.split(QUESTIONS[2][0])[-1]
    assert [queens_jobs.sql(n, query).rows[0][0] for n in range(10, 14)] == [4, 44, 156, 1876]


def test_the_row_for_n_23_adds_up_to_the_published_total():
    entries = re.findall(r"^\| ([0-9and ]+) \| ([0-9,]+) \|$", (ROOT / "docs/results.md").read_text(), re.MULTILINE)
    row = {int(column): int(text.replace(",", "")) for columns, text in entries for column in columns.split(" and ")}
    assert sorted(row) == list(range(23)) and sum(row.values()) == published("A000170", 23)


def test_links_lead_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text())]
    assert links and [link for page, link in links if not (page.parent / link).exists()] == []


def test_every_public_name_is_documented():
    page = (ROOT / "docs/python.md").read_text()
    assert [name for name in queens_core.__all__ + queens_jobs.__all__ if f"`{name}" not in page] == []


def test_every_public_parameter_is_documented_where_an_editor_shows_it():
    public = [getattr(package, name) for package in (queens_core, queens_jobs) for name in package.__all__]
    public += [method for kind in (queens_core.Board, Run) for name, method in vars(kind).items() if name[0] != "_"]
    lacking = []
    for function in (*filter(inspect.isfunction, public), queens_core.Board):
        section = inspect.getdoc(function).partition("Parameters\n----------\n")[2]
        documented = {name for line in section.splitlines() for name in line.split(", ") if line[:1] != " "}
        if documented != set(inspect.signature(function).parameters) - {"self"}:
            lacking.append(function.__name__)
    assert lacking == []


def test_the_files_that_the_docs_name_exist():
    tree = [
        file.as_posix()
        for folder in ("queens_core", "jobs", "tests", "benchmarks")
        for file in (ROOT / folder).rglob("*.py")
    ]
    named = {name for page in PAGES for name in re.findall(r"[`\s]([\w/]+\.py)\b", page.read_text())}
    assert named and [name for name in named if not any(file.endswith(f"/{name}") for file in tree)] == []
