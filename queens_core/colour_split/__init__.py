"""Counting without visiting each solution. docs/algorithms.md derives all of it.

Rows and columns are handled in halves, the even ones and the odd ones: bit i of a half is line 2i or 2i + 1.
White squares have an even row + column, and k is the number of white queens in odd rows.
"""
