"""`check`: judging another solver's list of solutions.

The *list* is all the claims of that solver. A claim's *position* is the number of its line, table row or board in the
list. The *base* is the number, 0 or 1, from which the list counts rows and columns.
"""
