"""The method that counts any board by colour split, also by square, and fills two new tables for each row set."""

from collections.abc import Iterator

from queens_core.colour_split import cost_model
from queens_core.colour_split.split import split_of
from queens_core.colour_split.terms import terms, white_row_sets
from queens_core.colour_split.units import Numbering, new_numbering
from queens_core.problem import InputError, Problem
from queens_core.squares import SquareTable
from queens_core.sums import Term
from queens_core.tightening import is_hopeless
from queens_jobs.methods.interface import Method
from queens_jobs.methods.unit_count import BY_COLOUR, CountByUnits
from queens_jobs.model.job import Ordering, Plan


class CountByColourSplit(CountByUnits[Numbering]):
    description = f"The colour split. {BY_COLOUR}"

    def new_ordering(self, problem: Problem) -> Ordering:
        if problem.constrained and is_hopeless(problem.masks()):
            return Ordering()  # There is no solution, so the plan has no units to number.
        return Ordering(numbering={"band_height": cost_model.band_height(split_of(problem.masks()))})

    def numbering(self, problem: Problem, ordering: Ordering) -> Numbering:
        if not ordering.numbering and is_hopeless(problem.masks()):
            return new_numbering(split_of((0,) * problem.n))
        if ordering.numbering.keys() != {"band_height"}:
            raise InputError(
                f"the plan is damaged: its numbering should hold band_height alone, not {ordering.numbering}"
            )
        return Numbering(split_of(problem.masks()), ordering.numbering["band_height"])

    def terms(self, numbering: Numbering, units: range, squares: SquareTable | None) -> Iterator[list[Term]]:
        return terms(numbering, units, squares)

    def row_sets(self, numbering: Numbering, units: range) -> Iterator[int]:
        return white_row_sets(numbering, units)

    def memory(self, plan: Plan) -> int:
        numbering = self.numbering(plan.job.problem, plan.ordering)
        return cost_model.memory_bytes(numbering.split, numbering.band_height, plan.job.counts_squares)


METHOD: Method = CountByColourSplit()
