"""The compiled code of the colour split. The docstring of `queens_core.colour_split` explains the vocabulary.

Python calls the kernels in four modules:

    `row_sets`       counts the row sets of a band.
    `ring_steps`     counts the row sets of rings.
    `chain_steps`    lists and counts the row sets of chains.
    `half_turn`      counts the solutions that a rotation leaves unchanged.

For each row set, the first three use the other modules:

    `teams`          prepares each team's quarters and fills its table, by calling the next three modules.
    `placements`     lists the placements of a quarter.
    `colour_search`  fills a table by extending each odd-column placement into the even columns.
    `bit_slices`     fills a table the other way, by matching one quarter's list against the other's `bitmaps`.
    `tables`         joins the two teams' tables into one sum.
    `square_counts`  counts the solutions on each square, if `row_sets` is asked for that.

These words are used throughout the kernels:

    entry   The storage in which a quarter is *prepared* for one half of rows: its rows, and any list and bitmaps.
            It serves every row set that has this half.
    batch   In the bitmaps, the odd-column placements that share their first queens. Each placement is one bit, and
            the bitmaps are processed a chunk (CHUNK bytes) at a time.
    sum     A row set's number of solutions, weighted by the symmetries of the columns but not by the row set's weight.
    status  DONE, an overflow, or NO_ROOM, after which the call must be repeated with a larger workspace.
"""
