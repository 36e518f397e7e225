"""Derive the number of symmetry classes from the numbers of symmetric solutions, by Burnside's lemma."""


def classes_by_size(n: int, total: int, half_turn: int, quarter_turn: int) -> dict[int, int]:
    """Return the number of symmetry classes of each size that occurs, such as {8: 1765, 4: 18, 2: 4} for n=12.

    `half_turn` and `quarter_turn` count the solutions that a rotation by 180 and by 90 degrees leaves unchanged, so
    `half_turn` includes `quarter_turn`. For n > 1, no reflection leaves a solution unchanged.
    """
    boards = {1: total} if n == 1 else {8: total - half_turn, 4: half_turn - quarter_turn, 2: quarter_turn}
    if any(count < 0 or count % size for size, count in boards.items()):
        raise ArithmeticError(
            f"{total} solutions, {half_turn} half turns and {quarter_turn} quarter turns make no whole classes"
        )
    return {size: count // size for size, count in boards.items() if count}
