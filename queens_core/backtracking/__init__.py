"""Finding solutions by backtracking: the engines, the parts of the search tree, and estimates of the tree's size.

A *region* is a mask for each row. It stands for all boards whose queens are on the squares that those masks allow. A
sequence of regions is always in lexicographic order: every board of one region comes before every board of the next.

A *side* is the edge of the board from which a search begins: 0 is the top, 1 the bottom, 2 the left and 3 the right.

With `unique`, a search gives only the smallest solution of each symmetry class.
"""
