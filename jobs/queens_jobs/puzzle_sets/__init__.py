"""Make data sets of completion puzzles, and score answers to them.

A puzzle is a board with some queens already placed, which are called *givens*. It lists the column of each row's queen,
or OPEN for a row that has none. A *completion* is a solution that keeps all the givens. A *minimal* puzzle has one
completion, and would have more without any one given. A puzzle's *effort* is the number of queens that the search
places while it counts the completions. A *draw* is a puzzle with the solution that it was made from.

In this package, each row of an array is one board. That layout is the transpose of `queens_core`'s `BoardArray`.
"""
