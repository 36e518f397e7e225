"""The method that counts an empty board of even size by rings: a colour split in which row sets share tables."""

from collections.abc import Iterator

from queens_core.colour_split.cost_model import ring_memory_bytes
from queens_core.colour_split.ring_terms import ring_row_sets, ring_terms
from queens_core.colour_split.rings import RingNumbering
from queens_core.colour_split.split import empty_board
from queens_core.problem import InputError, Problem
from queens_core.squares import SquareTable
from queens_core.sums import Term
from queens_jobs.methods.interface import Method
from queens_jobs.methods.unit_count import BY_COLOUR, CountByUnits
from queens_jobs.model.job import Job, Ordering, Plan

_ORDERING = Ordering(numbering={"ring_order": RingNumbering.ORDER})


class CountByRings(CountByUnits[RingNumbering]):
    description = f"The colour split, by rings. {BY_COLOUR} Choices that differ by a shift of one row share their work."
    plain_term: str | None = "ring_term"

    def check(self, job: Job) -> None:
        super().check(job)
        if not job.problem.is_empty_and_even:
            raise InputError("rings need an even n, and no placed queens or blocked squares; use --engine colour-split")

    def new_ordering(self, problem: Problem) -> Ordering:
        return _ORDERING

    def numbering(self, problem: Problem, ordering: Ordering) -> RingNumbering:
        if ordering != _ORDERING or not problem.is_empty_and_even:
            raise InputError(
                f"the plan is damaged, or is from a later release: {ordering.numbering} is not a known numbering "
                "of rings for this board"
            )
        return RingNumbering(empty_board(problem.n))

    def terms(self, numbering: RingNumbering, units: range, squares: SquareTable | None) -> Iterator[list[Term]]:
        return ring_terms(numbering, units)

    def row_sets(self, numbering: RingNumbering, units: range) -> Iterator[int]:
        return ring_row_sets(numbering, units)

    def memory(self, plan: Plan) -> int:
        return ring_memory_bytes(empty_board(plan.job.problem.n))


METHOD: Method = CountByRings()
