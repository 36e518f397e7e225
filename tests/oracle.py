"""Seeded boards of every kind, and their solutions by a plain search that uses nothing of queens."""

import random
from itertools import product
from typing import NamedTuple

import numba
import numpy as np

from support import GROUPS, MOVES

KINDS = "queens", "blocks", "both", "symmetric", "lopsided", "unplanted", "hopeless"
_MOST_SOLUTIONS = 3000


class Question(NamedTuple):
    n: int
    queens: tuple = ()
    blocks: tuple = ()


@numba.njit
def _place(allowed, rows, columns, rising, falling, board, found, total):
    if len(rows) == 0:
        found[total] = board
        return total + 1
    n, row = len(board), rows[0]
    for column in range(n):
        own, up, down = 1 << column, 1 << row + column, 1 << row - column + n - 1
        if allowed[row, column] and columns & own | rising & up | falling & down == 0 and total < len(found):
            board[row] = column
            total = _place(allowed, rows[1:], columns | own, rising | up, falling | down, board, found, total)
    return total


def in_order(boards):
    boards = np.asarray(boards, np.int8)
    return boards[np.lexsort(boards.T[::-1])]


def solve(question, most=10_000_000):
    """A board to a row, in order. It stops once it has the `most`."""
    n, allowed = question.n, np.ones((question.n, question.n), bool)
    for row, column in question.queens:
        allowed[row] = np.arange(n) == column
    for square in question.blocks:
        allowed[square] = False
    found, tightest_first = np.empty((most, n), np.int8), np.argsort(allowed.sum(axis=1), kind="stable")
    return in_order(found[: _place(allowed, tightest_first, 0, 0, 0, np.zeros(n, np.int8), found, 0)])


def classes_of(boards):
    """Of all solutions of an empty board: the least of each class, and the size of that class."""
    last, images = boards.shape[1] - 1, []
    for turned in (boards, np.argsort(boards, axis=1).astype(np.int8)):
        images += [turned, turned[:, ::-1], last - turned, last - turned[:, ::-1]]
    own, *others = (np.ascontiguousarray(image + 1).view(f"S{last + 1}").ravel() for image in images)
    is_least = np.all([own <= other for other in others], axis=0)
    sizes = 8 // (1 + np.sum([own == other for other in others], axis=0))
    return boards[is_least], sizes[is_least]


def _random_queens(n, wanted, draw):
    """That attack no other, from the top row down. It starts again at each dead end."""
    while True:
        queens = []
        for row in range(wanted):
            attacked = {column + step * (row - above) for above, column in queens for step in (-1, 0, 1)}
            if not (free := [column for column in range(n) if column not in attacked]):
                break
            queens.append((row, draw.choice(free)))
        else:
            return queens


def _hopeless_blocks(n, draw):
    (one, other), rows = draw.sample(range(n), 2), draw.sample(range(n), 3)
    return draw.choice(
        [
            {(rows[0], column) for column in range(n)},
            {(row, one) for row in range(n)},
            {(row, column) for row in rows for column in range(n) if column not in (one, other)},
        ]
    )


def random_question(seed, n, kind):
    """With few enough solutions to list them often. Most kinds are drawn round a solution, and so have one."""
    draw, squares = random.Random(seed), list(product(range(n), repeat=2))
    planted = _random_queens(n, n - 3 if kind == "unplanted" else n, draw)
    moves = draw.choice(GROUPS[1:]) if kind == "symmetric" else []
    edge = draw.choice([*MOVES.values()])
    free_rows, open_in_row = draw.choice((0, 4, 9, 13, 17)), draw.uniform(3, 5.5) if n > 12 else draw.uniform(3, n + 1)
    if kind == "symmetric" and n > 12:  # the images of the planted queens stay open too
        open_in_row = 1 if n > 17 else 3
    if kind == "both":
        free_rows, open_in_row = 13, 0.8 * n
    for tightness in range(2 * n):
        queens, blocks = [], set()
        if kind in ("queens", "both", "unplanted", "hopeless") or (kind == "lopsided" and n > 12):
            rows = free_rows if kind in ("queens", "unplanted") else 11
            queens = draw.sample(planted, min(len(planted), max(1, n - rows + tightness)))
        if kind in ("blocks", "both", "symmetric"):
            for square in squares:
                images = {square}
                for move in moves * 3:
                    images |= {MOVES[move](*image, n - 1) for image in images}
                if square == min(images) and draw.random() > open_in_row * 0.9**tightness / n:
                    blocks |= images if images.isdisjoint(planted) else set()
        if kind == "lopsided":
            near_edge = (edge(row, column, n - 1) for row, column in squares if row < 3 + tightness)
            blocks = {square for square in near_edge if draw.random() < 0.7} - set(planted)
        if kind == "hopeless":
            blocks = _hopeless_blocks(n, draw)
            queens = [queen for queen in queens if queen not in blocks]
        question = Question(n, tuple(sorted(queens)), tuple(sorted(blocks)))
        if len(solve(question, _MOST_SOLUTIONS)) < _MOST_SOLUTIONS:
            return question
    raise AssertionError(f"every {kind} board of {n} had too many solutions")
