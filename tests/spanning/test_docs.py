"""The manual is true: its links lead somewhere, its references are up to date, and its recipes work.

test_examples.py runs the examples of the help, the README and the tutorial.
"""

import ast
import inspect
import re
import runpy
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
    if page.name not in ("README.md", "tutorial.md")
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL))
}


@pytest.fixture(scope="module")
def generator():
    """The names that docs/generate.py defines."""
    return runpy.run_path(str(ROOT / "docs/generate.py"))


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
@pytest.mark.parametrize("number", range(len(QUESTIONS)))
def test_each_question_gets_the_answer_shown(number, folder):
    arguments, answer = QUESTIONS[number]
    assert queens(*shlex.split(arguments), cwd=folder).stdout == answer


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


def anchors(page):
    """The anchors that GitHub gives to a page's headings."""
    headings = re.findall(r"^#+ (.*)", re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_to_headings_lead_to_headings():
    links = [(page, *link) for page in PAGES for link in re.findall(r"\]\(([\w./-]*)#([^)]+)\)", page.read_text())]
    broken = [
        f"{page.name}: {file}#{anchor}"
        for page, file, anchor in links
        if anchor not in anchors(page.parent / (file or page.name))
    ]
    assert links and broken == []


def test_the_references_are_up_to_date(generator):
    pages = generator["pages"]()
    stale = [name for name, text in pages.items() if (ROOT / "docs" / name).read_text(encoding="utf-8") != text]
    assert not stale, f"{' and '.join(stale)} no longer match the code; run `make docs`"


def test_every_public_name_is_documented():
    page = (ROOT / "docs/python-reference.md").read_text()
    names = [f"{package.__name__}.{name}" for package in (queens_core, queens_jobs) for name in package.__all__]
    assert [name for name in names if f"### {name}\n" not in page] == []


def test_every_public_parameter_is_documented_where_an_editor_shows_it():
    public = [getattr(package, name) for package in (queens_core, queens_jobs) for name in package.__all__]
    public += [method for kind in (queens_core.Board, Run) for name, method in vars(kind).items() if name[0] != "_"]
    lacking = []
    for function in (*filter(inspect.isfunction, public), queens_core.Board):
        rest = inspect.getdoc(function).partition("Parameters\n----------\n")[2]
        section = re.split(r"\n\n.+\n-{3,}\n", rest)[0]
        documented = {name for line in re.findall(r"^\S.*", section, re.MULTILINE) for name in line.split(", ")}
        if documented != set(inspect.signature(function).parameters) - {"self"}:
            lacking.append(function.__name__)
    assert lacking == []


def test_the_reference_describes_fields_and_properties(generator):
    source = '''
class Result:
    """A result.

    Attributes
    ----------
    first, second : int
        Two numbers,
        as --json gives them.
    where
        A square.
    """

    first: int
    second: int | None
    where: Square
    undescribed: int
    _hidden: int

    @property
    def whole(self) -> Summary:
        """The totals."""
'''
    assert list(generator["attribute_rows"](ast.parse(source).body[0])) == [
        ("`first`", "`int`", "Two numbers, as `--json` gives them."),
        ("`second`", "`int | None`", "Two numbers, as `--json` gives them."),
        ("`where`", "`tuple[int, int]`", "A square."),
        ("`whole`", "[`Summary`](#summary)", "The totals."),
    ]


def test_the_reference_refuses_a_private_type(generator):
    with pytest.raises(ValueError, match="names Ledger"):
        generator["public_type"](ast.parse("list[Ledger]", mode="eval").body)


def test_the_files_that_the_docs_name_exist():
    tree = [
        file.as_posix()
        for folder in ("queens_core", "jobs", "tests", "benchmarks", "docs")
        for file in (ROOT / folder).rglob("*.py")
    ]
    named = {name for page in PAGES for name in re.findall(r"[`\s]([\w/]+\.py)\b", page.read_text())}
    assert named and [name for name in named if not any(file.endswith(f"/{name}") for file in tree)] == []
