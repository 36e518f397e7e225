"""Count solutions without visiting each one, by placing the queens on white squares and on black squares separately.

A square is white if its row plus its column is even. Queens of different colours never share a diagonal. So once the
rows and the columns are divided between the colours, the number of solutions is the number of white placements times
the number of black placements. docs/algorithms.md derives the method, with a worked example.

The glossary in docs/architecture.md defines team, term, unit and band. The package also uses these words:

    row set    The rows that hold white queens. Black holds all other rows.
    half       The even or the odd members of a set of rows or columns, as bits. Bit i stands for row or column 2i in
               an even half, and for 2i + 1 in an odd half. So {1, 2, 5} has the even half 0b010 and the odd half 0b101.
    k          The number of white queens in odd rows. They are also the white queens in odd columns.
    quarter    The queens of a team that stand in even columns (the even quarter) or in odd columns (the odd quarter).
    placement  A way to put a team, or a quarter, on its rows so that no two of its queens attack each other.
    table      The number of a team's placements for each set of columns. A table has a table row for each odd half
               of the columns, and each table row has a cell for each even half.
    key, slot  A key is a number that decides which of several symmetric cases is computed. Halves are sorted by
               descending key, and the slot of a half is its index in that order.
    weight     How many symmetric cases a computed case stands for. A case of weight 0 is skipped.

A count uses the modules in this order:

    1. `split` finds the symmetries of the problem, and defines the keys and weights that follow from them.
    2. `halves` lists the halves that white's rows and columns can have, sorted by key.
    3. `units` groups the row sets into bands and numbers the units, so that a plan can divide them among tasks.
    4. `cost_model` predicts time and memory from the sizes that `quarters` estimates. The predictions balance the
       tasks, and choose how each table is filled.
    5. `terms` runs the units of one task. For each band, `workspace` allocates the arrays, and the compiled code in
       `kernels` fills both teams' tables for each row set and multiplies them cell by cell.
    6. `burnside` turns the finished sums into the number of symmetry classes.

An empty board of even size can also be counted by rings, which reuse a table from one row set to the next. Such a count
uses `rings` to number its units, `ring_terms` to run them and `ring_workspace` to allocate the arrays. `ring_copies`
decides which cells of a table are copied from other cells, and not filled. `chains` shares tables for an odd size.
"""
