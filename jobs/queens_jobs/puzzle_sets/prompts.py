"""The text that asks a language model to solve a puzzle."""

from collections.abc import Sequence

# The <answer> tag at the end of the prompt holds no board, so a model that only repeats the prompt never scores.
_PROMPT = """\
Complete this N-Queens puzzle on a board of {n} rows and {n} columns.
Add queens until there is exactly one in each row and in each column, and no two share a diagonal.
The queens that are already on the board must stay where they are. Q is a queen, and . is an empty square.

{board}

Give the column of each row's queen as a list, from the top row down. The leftmost column is column 0.
End your reply with that list in tags, like this: <answer>your list</answer>"""


def prompt_for(puzzle: Sequence[int]) -> str:
    n = len(puzzle)
    rows = (" ".join("Q" if column == queen else "." for column in range(n)) for queen in puzzle)
    return _PROMPT.format(n=n, board="\n".join(rows))
