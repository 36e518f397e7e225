"""Read a stored run: its rows, SQL queries, DataFrames, exports, statistics and the HTML report.

SQL queries and DataFrames can also take their boards straight from a search, with nothing stored.

A *row* of a part, an SQL table or a DataFrame holds one whole board. Its *board columns* "q0", "q1", ... say where the
queen stands in board row 0, 1, ..., and a row for a symmetry class also has "orbit". In an array of rows, `array[r, i]`
is the column of the queen in board row r of board i, and `array[n, i]`, if present, is the orbit.

With `expand`, a function gives every solution instead of one board for each class. A problem with placed queens or
blocked squares has no classes, so it gives every solution either way. `wanted` is a run's problem with further placed
queens or blocked squares, and selects the solutions that satisfy them.
"""
