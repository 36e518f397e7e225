"""The eight rotations and reflections of the square, applied to one board or to arrays of boards.

An *image* of a board is the result of one of these symmetries, including the identity. An argument called `image` is
the number of a symmetry, from 0 to 7. If bit 2 is set, the board is first transposed. Then bit 0 flips the board upside
down, and bit 1 flips it left to right. "Smallest" always means lexicographically smallest.
"""
