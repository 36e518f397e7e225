"""Check that a stored run is correct (`queens verify`).

The check of stored boards and the plain search share no logic with the code that made the run.

A task's *record* is its line in the journal. A *piece* is the work that gave one stored term, or a whole task in a run
that backtracks. A *stray* is a file in data/ that belongs to no task.
"""
