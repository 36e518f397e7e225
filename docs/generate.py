"""Write docs/command-reference.md and docs/python-reference.md from the code. Run it with `make docs`.

The pages must come out the same everywhere, because a test compares them with the files in git. So commands are
described from click's parameter objects, not from its rendered help, and signatures are read from the source text.
"""

import ast
import builtins
import inspect
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import click

import queens_core
import queens_jobs
from queens_core.tracing import Step
from queens_jobs.api.run import Match, Run
from queens_jobs.cli.help_pages import WORDS, Command
from queens_jobs.cli.main import GROUPS
from queens_jobs.formats.answers import Answer
from queens_jobs.model import results
from queens_jobs.model.shards import Shard
from queens_jobs.model.summary import Summary

NOTICE = "<!-- `make docs` writes this page from the code. Edit the {}, not this file. -->"
WIDTH = 100  # a longer signature gets a line for each parameter

# The classes that public functions return. A class that is missing here makes `public_type` fail.
RESULTS: tuple[type, ...] = (
    *(Summary, results.Stats, results.Status, results.Verdict, results.Merged, results.Forecast, results.Estimate),
    *(results.Judgement, results.Score, Answer, Match, Step, Shard, results.Piece, results.ScoreByGivens),
)
# What the reference shows in place of the code's own type aliases.
ALIASES = {
    "Client": "distributed.Client",
    "Location": "str | PathLike",
    "Solution": "tuple[int, ...]",
    "Square": "tuple[int, int]",
    "SquareLike": "str | Sequence[int]",
    "np": "numpy",
    "pa": "pyarrow",
}
CLASS_NAMES = {kind.__name__ for kind in (*RESULTS, Run)}
KNOWN_NAMES = {
    *("Any", "BinaryIO", "Iterable", "Iterator", "Literal", "NDArray", "Path", "dask", "pandas", "pyarrow"),
    *(*dir(builtins), *queens_core.__all__, *CLASS_NAMES),
}


# Markdown


def prose(text: str) -> str:
    """Return help text or a docstring's sentences as one line of Markdown, with each flag set as code."""
    pieces = re.split(r"(`+[^`]+`+)", " ".join(text.split()))
    for index in range(0, len(pieces), 2):  # the even pieces are outside backticks
        escaped = re.sub(r"[<*]", r"\\\g<0>", pieces[index])
        pieces[index] = re.sub(r"(?<![\w-])--[a-z][a-z-]*", r"`\g<0>`", escaped)
    return "".join(pieces)


def paragraphs(text: str) -> Iterator[str]:
    """Yield each paragraph as Markdown. A doctest or an indented paragraph is code, and a list stays a list."""
    for block in re.split(r"\n\s*\n", text.strip("\n")):
        if block.lstrip().startswith(">>>"):
            yield f"```pycon\n{textwrap.dedent(block)}\n```"
        elif block.startswith("    "):
            yield f"```text\n{textwrap.dedent(block)}\n```"
        elif block:
            yield "\n".join(map(prose, re.split(r"\n(?=- |\d+\. )", block)))


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


def link(heading: str) -> str:
    """Return a link to a heading of the same page, by GitHub's rule for anchors."""
    anchor = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
    return f"[`{heading}`](#{anchor})"


# The command reference


def option_row(option: click.Option) -> tuple[str, str]:
    flags = [*option.opts, *option.secondary_opts]
    value, notes = "" if option.is_flag else f" {option.metavar or flags[0].lstrip('-').upper()}", []
    if isinstance(option.type, click.Choice):
        notes.append(f"The choices are {', '.join(f'`{choice}`' for choice in option.type.choices)}.")
    if option.required:
        notes.append("This option is required.")
    return ", ".join(f"`{flag}{value}`" for flag in flags), " ".join([prose(option.help or ""), *notes])


def command_section(command: Command) -> Iterator[str]:
    options = [parameter for parameter in command.params if isinstance(parameter, click.Option)]
    usage = [parameter.metavar for parameter in command.params if isinstance(parameter, click.Argument)]
    usage += [f"{option.opts[0]} {option.metavar}" for option in options if option.required]
    yield f"### queens {command.name}"
    yield f"```text\nqueens {command.name} {' '.join(map(str, usage))} [OPTIONS]\n```"
    yield from paragraphs(inspect.cleandoc(command.help or ""))
    yield f"```sh\n{command.examples}\n```"
    yield table(("Option", "Meaning"), map(option_row, options))


def command_reference() -> Iterator[str]:
    yield "# Command reference"
    yield NOTICE.format("help in jobs/queens_jobs/cli/")
    yield (
        "This page has the same text as `queens COMMAND --help`. The examples can be run in order in one directory; "
        "`mine.txt` and `answers.jsonl` stand for your own files. [Commands](commands.md) is a guide by task, and has "
        "the board files, JSON keys, exit codes and limits."
    )
    rows = [
        ("" if place else heading, link(f"queens {command.name}"), prose(command.short_help or ""))
        for heading, commands in GROUPS.items()
        for place, command in enumerate(commands)
    ]
    yield table(("Purpose", "Command", "What it does"), rows)
    yield "## Words"
    yield table(("Word", "Meaning"), ((word, prose(meaning)) for word, meaning in WORDS.items()))
    for heading, commands in GROUPS.items():
        yield f"## {heading}"
        for command in commands:
            yield from command_section(command)


# The Python reference


def definition(thing: Any) -> Any:
    """Return the syntax tree of a function or a class that is defined at the top of its module."""
    module = ast.parse(Path(inspect.getfile(thing)).read_text(encoding="utf-8"))
    return [node for node in module.body if getattr(node, "name", None) == thing.__name__][-1]


def public_type(annotation: ast.expr) -> str:
    """Return an annotation with the aliases spelled out. Raise ValueError if it names a type that is not public."""
    for node in ast.walk(annotation):
        if isinstance(node, ast.Name) and node.id not in KNOWN_NAMES | ALIASES.keys():
            raise ValueError(f"a public signature names {node.id}; add it to RESULTS, ALIASES or KNOWN_NAMES")
    return re.sub(r"(?<![\w.'])\w+", lambda name: ALIASES.get(name[0], name[0]), ast.unparse(annotation))


def signature(name: str, function: ast.FunctionDef) -> str:
    def parameter(argument: ast.arg, default: ast.expr | None) -> str:
        text = f"{argument.arg}: {public_type(argument.annotation)}" if argument.annotation else argument.arg
        return f"{text} = {ast.unparse(default)}" if default else text

    arguments = function.args
    defaults = [*[None] * (len(arguments.args) - len(arguments.defaults)), *arguments.defaults]
    parameters = [text for text in map(parameter, arguments.args, defaults) if text != "self"]
    if arguments.kwonlyargs:
        parameters += ["*", *map(parameter, arguments.kwonlyargs, arguments.kw_defaults)]
    returns = f" -> {public_type(function.returns)}" if function.returns and function.name != "__init__" else ""
    text = f"{name}({', '.join(parameters)}){returns}"
    if len(text) > WIDTH:
        text = f"{name}(\n" + "".join(f"    {one},\n" for one in parameters) + f"){returns}"
    return f"```py\n{text}\n```"


def sections(node: ast.FunctionDef | ast.ClassDef) -> dict[str, str]:
    """Split a NumPy-style docstring into its sections, by title. The opening text has the title ""."""
    pieces = ["", *re.split(r"^(\S.*)\n-{3,}\n", ast.get_docstring(node) or "", flags=re.MULTILINE)]
    return dict(zip(pieces[::2], pieces[1::2], strict=True))


def entries(section: str) -> Iterator[tuple[list[str], str]]:
    """Yield the names and the description of each entry in a section such as Parameters. Types are dropped."""
    for names, description in re.findall(r"^(\S.*)((?:\n(?: .*|$))*)", section, re.MULTILINE):
        yield names.partition(" : ")[0].split(", "), prose(description)


def docstring(node: ast.FunctionDef | ast.ClassDef) -> Iterator[str]:
    """Yield a docstring as Markdown, except for its Attributes, which `attribute_rows` gives."""
    for title, text in sections(node).items():
        if title == "Parameters":
            rows = [(", ".join(f"`{name}`" for name in names), meaning) for names, meaning in entries(text)]
            yield table(("Parameter", "Meaning"), rows)
        elif title in ("Returns", "Yields", "Raises"):
            yield from (f"**{title}** `{', '.join(names)}`: {meaning}" for names, meaning in entries(text))
        elif title != "Attributes":
            yield from ([f"**{title}**"] if title else [])
            yield from paragraphs(text)


def function_section(heading: str, function: ast.FunctionDef) -> Iterator[str]:
    yield f"### {heading}"
    yield signature(function.name, function)
    yield from docstring(function)
    returned = re.findall(r"\w+", ast.unparse(function.returns)) if function.returns else []
    yield from (f"See {link(name)} for the result." for name in returned if name in CLASS_NAMES)


def is_property(function: ast.FunctionDef) -> bool:
    return any(ast.unparse(decorator).endswith("property") for decorator in function.decorator_list)


def attribute_rows(node: ast.ClassDef) -> Iterator[tuple[str, str, str]]:
    """Yield the name, type and meaning of each public field and property that the class itself defines.

    If the class has an Attributes section, a member that nothing describes is taken to be internal.
    """
    described = {name: text for names, text in entries(sections(node).get("Attributes", "")) for name in names}
    for member in node.body:
        if isinstance(member, ast.AnnAssign):
            name, annotation, own_text = ast.unparse(member.target), member.annotation, ""
        elif isinstance(member, ast.FunctionDef) and member.returns and is_property(member):
            name, annotation, own_text = member.name, member.returns, prose(sections(member)[""])
        else:
            continue
        meaning = described.get(name, own_text)
        if not name.startswith("_") and (meaning or not described):
            kind = public_type(annotation)
            yield f"`{name}`", link(kind) if kind in CLASS_NAMES else f"`{kind}`", meaning


def class_section(heading: str, kind: type) -> Iterator[str]:
    node = definition(kind)
    functions = {member.name: member for member in node.body if isinstance(member, ast.FunctionDef)}  # no overloads
    yield f"### {heading}"
    if "__init__" in functions and heading not in CLASS_NAMES:  # users never construct a result themselves
        yield signature(node.name, functions["__init__"])
    base, blocks = kind.__bases__[0].__name__, list(docstring(node))
    if base in CLASS_NAMES:
        if not any(f"`{base}`" in block for block in blocks):
            blocks.append(f"It also has all the attributes of `{base}`.")
        blocks = [block.replace(f"`{base}`", link(base)) for block in blocks]
    elif base != "object":
        blocks.append("It is a named tuple." if base == "tuple" else f"It is a subclass of `{base}`.")
    yield from blocks
    if rows := list(attribute_rows(node)):
        yield table(("Attribute", "Type", "Meaning"), rows)
    for name, function in functions.items():
        if not name.startswith("_") and not is_property(function):
            yield from function_section(f"{node.name}.{name}", function)


def python_reference() -> Iterator[str]:
    chapters: dict[str, dict[str, Any]] = {
        package.__name__: {f"{package.__name__}.{name}": getattr(package, name) for name in package.__all__}
        for package in (queens_jobs, queens_core)
    }
    chapters["Reading a run"] = {"Run": Run}
    chapters["Results"] = {kind.__name__: kind for kind in RESULTS}
    yield "# Python reference"
    yield NOTICE.format("docstrings")
    yield "This page lists the whole public interface. [Python](python.md) is a guide with examples."
    index = [(title, ", ".join(map(link, members)).replace(f"`{title}.", "`")) for title, members in chapters.items()]
    yield table(("Section", "Names"), index)
    for title, members in chapters.items():
        yield f"## {title}"
        for heading, thing in sorted(members.items(), key=lambda member: inspect.isclass(member[1])):
            if inspect.isclass(thing):
                yield from class_section(heading, thing)
            else:
                yield from function_section(heading, definition(thing))


def pages() -> dict[str, str]:
    """Return the text of each generated page, by its file name in docs/."""
    blocks = {"command-reference.md": command_reference(), "python-reference.md": python_reference()}
    return {name: "\n\n".join(page) + "\n" for name, page in blocks.items()}


if __name__ == "__main__":
    for name, text in pages().items():
        Path(__file__).with_name(name).write_text(text, encoding="utf-8")
