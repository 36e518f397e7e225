"""The method that counts an empty board of odd size by chains: a colour split in which row sets share tables."""

from collections.abc import Iterator

from queens_core.colour_split import cost_model
from queens_core.colour_split.chains import ChainNumbering, chain_row_sets, chain_terms
from queens_core.colour_split.split import empty_board
from queens_core.problem import InputError, Problem
from queens_core.squares import SquareTable
from queens_core.sums import Term
from queens_jobs.methods.interface import Method
from queens_jobs.methods.unit_count import BY_COLOUR, CountByUnits
from queens_jobs.model.job import Job, Ordering, Plan


def _suits(problem: Problem) -> bool:
    return problem.is_empty_and_odd and problem.n >= 5


class CountByChains(CountByUnits[ChainNumbering]):
    description = f"The colour split, by chains. {BY_COLOUR} Choices that are two rows apart share their work."
    warm_up, stand_in = Problem(7), Problem(25)

    def check(self, job: Job) -> None:
        super().check(job)
        if not _suits(job.problem):
            raise InputError(
                "chains need an odd n from 5, and no placed queens or blocked squares; use --engine colour-split"
            )

    def new_ordering(self, problem: Problem) -> Ordering:
        return Ordering(numbering={"chain_band_height": cost_model.chain_band_height(problem.n)})

    def numbering(self, problem: Problem, ordering: Ordering) -> ChainNumbering:
        if ordering.numbering.keys() != {"chain_band_height"} or not _suits(problem):
            raise InputError(f"the plan is damaged, or is from a later release: chains have no {ordering.numbering}")
        return ChainNumbering(empty_board(problem.n), ordering.numbering["chain_band_height"])

    def terms(self, numbering: ChainNumbering, units: range, squares: SquareTable | None) -> Iterator[list[Term]]:
        return chain_terms(numbering, units)

    def row_sets(self, numbering: ChainNumbering, units: range) -> Iterator[int]:
        return chain_row_sets(numbering, units)

    def memory(self, plan: Plan) -> int:
        numbering = self.numbering(plan.job.problem, plan.ordering)
        return cost_model.memory_bytes(numbering.split, numbering.band_height, False, cost_model.chain_entries)


METHOD: Method = CountByChains()
