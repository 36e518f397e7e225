"""Time `solve` and CaDiCaL 1.9.5 in alternation on board files, and check that their verdicts agree.

    pip install python-sat
    python benchmarks/beside_sat.py sat/*.param unsat/*.param

Our time includes reading the file, building the tables and checking the answer. CaDiCaL's is for solving alone. Its
formula has a variable for each free square, a clause for each row and each column, and one for each attacking pair.
"""

import sys
import time
from collections import defaultdict
from itertools import combinations, product

from pysat.solvers import Cadical195

from measure import machine, print_header, print_row
from queens_core.problem import Problem
from queens_jobs import solve
from queens_jobs.formats.board_files import read_problem


def clauses(problem: Problem) -> list[list[int]]:
    masks, lines = problem.masks(), defaultdict(list)
    free = [(row, column) for row, column in product(range(problem.n), repeat=2) if masks[row] >> column & 1]
    for variable, (row, column) in enumerate(free, 1):
        for line in enumerate((row, column, row + column, row - column)):
            lines[line].append(variable)
    needed = [lines[line] for line in product((0, 1), range(problem.n))]
    return needed + [[-one, -other] for line in lines.values() for one, other in combinations(line, 2)]


def main() -> None:
    print(machine())
    solve(8, 1)  # Load the kernel.
    times = defaultdict(list)
    for file in sys.argv[1:]:
        problem, started = read_problem(None, (), (), file, 1000), time.perf_counter()
        is_solved, ours = solve(board=file) is not None, time.perf_counter() - started
        with Cadical195(bootstrap_with=clauses(problem)) as solver:
            started = time.perf_counter()
            if solver.solve() != is_solved:
                sys.exit(f"the verdicts on {file} differ")
            times[problem.n].append((is_solved, ours, time.perf_counter() - started))
    print_header("n", "Boards", "With a solution", "`solve` s", "CaDiCaL s", "Ratio")
    for n, boards in (*sorted(times.items()), ("All", [board for own in times.values() for board in own])):
        solved, ours, theirs = map(sum, zip(*boards, strict=True))
        print_row(n, len(boards), solved, f"{ours:.2f}", f"{theirs:.1f}", f"{theirs / ours:.0f}")


if __name__ == "__main__":
    main()
