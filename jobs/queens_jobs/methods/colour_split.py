"""Count by colour split, with two new tables for each row set. It takes any board, and can count the squares too."""

from collections.abc import Iterator

from queens_core.colour_split import cost_model
from queens_core.colour_split.split import split_of
from queens_core.colour_split.terms import terms, white_row_sets
from queens_core.colour_split.units import Numbering, new_numbering
from queens_core.puzzle import InputError, Puzzle
from queens_core.squares import SquareTable
from queens_core.sums import Term
from queens_core.tightening import is_hopeless
from queens_jobs.methods.interface import Method
from queens_jobs.methods.unit_count import CountByUnits
from queens_jobs.model.job import Frame, Plan


class CountByColourSplit(CountByUnits[Numbering]):
    def new_frame(self, puzzle: Puzzle) -> Frame:
        if puzzle.constrained and is_hopeless(puzzle.masks()):
            return Frame()  # a plan that numbers no units
        return Frame(numbering={"band_height": cost_model.band_height(split_of(puzzle.masks()))})

    def numbering(self, puzzle: Puzzle, frame: Frame) -> Numbering:
        if not frame.numbering and is_hopeless(puzzle.masks()):
            return new_numbering(split_of((0,) * puzzle.n))
        if frame.numbering.keys() != {"band_height"}:
            raise InputError(f"the plan is damaged: its numbering should hold band_height alone, not {frame.numbering}")
        return Numbering(split_of(puzzle.masks()), frame.numbering["band_height"])

    def terms(self, numbering: Numbering, units: range, squares: SquareTable | None) -> Iterator[list[Term]]:
        return terms(numbering, units, squares)

    def row_sets(self, numbering: Numbering, units: range) -> Iterator[int]:
        return white_row_sets(numbering, units)

    def memory(self, plan: Plan) -> int:
        numbering = self.numbering(plan.job.puzzle, plan.frame)
        return cost_model.memory_bytes(numbering.split, numbering.band_height, plan.job.counts_squares)


METHOD: Method = CountByColourSplit()
