"""The layout of `--help`: commands in groups, and each command's examples and the `WORDS` that it uses.

docs/generate.py builds the command reference from the same objects.
"""

import inspect
import re
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

import click

# A command's help ends with the entries for the words that it uses, so each entry must make sense by itself.
WORDS = {
    "symmetry class": "A solution together with its rotations and reflections, which makes up to 8 solutions. The "
    "smallest of them, in lexicographic order, stands for the class.",
    "completion": "A solution that has a queen on every square where one was already placed.",
    "run": "The directory that a job writes with --out. It holds the job's plan and its results.",
    "task": "One portion of a job's work. Tasks are computed in parallel, and a job resumes from its finished tasks.",
    "shard": "One share of a job, computed by a separate command into its own directory. `queens merge` joins shards.",
    "term": "One of the partial sums that `queens count` and `queens stats` store in place of boards.",
    "piece": "The work behind one stored partial sum. In a job that backtracks, a piece is a whole task.",
    "claim": "A board that another solver's output presents as a solution.",
}


class Command(click.Command):
    """A command whose help ends with the meanings of its special words, and with examples.

    `examples` is shell text: commands, each under a comment. The tests run the examples of all commands in one
    directory, in the order of `queens --help`, so an example may use what an earlier example wrote.
    """

    def __init__(self, *arguments: Any, examples: str, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self.examples = inspect.cleandoc(examples)

    def words(self) -> list[str]:
        """Return the keys of `WORDS` that occur in the command's description or in the help of its options."""
        options = (parameter.help or "" for parameter in self.params if isinstance(parameter, click.Option))
        text = " ".join(" ".join([self.help or "", *options]).lower().split())
        return [word for word in WORDS if re.search(rf"\b{word}(s|es)?\b", text)]

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        if words := self.words():
            with formatter.section("Words"):
                formatter.write_dl([(word, WORDS[word]) for word in words])
        with formatter.section("Examples"):
            for line in self.examples.splitlines():  # never wrapped, so that a command can be copied
                formatter.write(f"{' ' * formatter.current_indent}{line}\n")


class GroupedCommands(click.Group):
    """A program whose commands all come from `groups`, a table from a heading to the commands under that heading."""

    def __init__(self, name: str, groups: Mapping[str, Sequence[Command]], **settings: Any) -> None:
        super().__init__(name, [command for group in groups.values() for command in group], **settings)
        self.groups = groups

    def add_command(self, cmd: click.Command, name: str | None = None) -> NoReturn:
        raise TypeError(f"add {name or cmd.name} to the table of groups, so that --help lists it")

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))  # the same in every group, so that the descriptions line up
        for heading, commands in self.groups.items():
            with formatter.section(heading):
                formatter.write_dl([(f"{command.name:{width}}", command.short_help or "") for command in commands])


class RangeOption(click.Option):
    """An option of type `click.IntRange` whose help omits click's note of the range, such as [x>=0]."""

    def get_help_extra(self, ctx: click.Context) -> Any:
        return {key: note for key, note in super().get_help_extra(ctx).items() if key != "range"}
