"""The building blocks of all kernels: vectors, stacks of boards, instruction sets, and compilation.

Numba does not check array bounds. So wherever a buffer's size is defined, a comment says why that size is enough.
"""
