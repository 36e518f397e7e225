"""What all kernels are built from: vectors, stacks of boards, instruction sets, and compiling.

Numba checks no bounds: each buffer's size comes with the reason why it suffices.
"""
