"""Make data sets of completion puzzles, and score answers to them.

A puzzle is a board with some queens already placed, which are called givens. A completion is a solution that keeps all
the givens. A row of the board that has no queen is called open.

In this package, each row of an array is one board. That layout is the transpose of `queens_core`'s `BoardArray`.
"""
