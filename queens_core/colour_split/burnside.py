"""Symmetry classes from the numbers of symmetric solutions."""


def classes_by_size(n: int, total: int, half_turn: int, quarter_turn: int) -> dict[int, int]:
    """Burnside's lemma, by class size. `half_turn` includes `quarter_turn`; for n > 1 no solution is its own mirror."""
    boards = {1: total} if n == 1 else {8: total - half_turn, 4: half_turn - quarter_turn, 2: quarter_turn}
    if any(count < 0 or count % size for size, count in boards.items()):
        raise ArithmeticError(
            f"{total} solutions, {half_turn} half turns and {quarter_turn} quarter turns make no whole classes"
        )
    return {size: count // size for size, count in boards.items() if count}
