"""The building blocks of all kernels: vectors, stacks of boards, instruction sets, and compilation.

Numba does not check array bounds. So wherever a buffer's size is defined, a comment says why that size is enough.
"""

from pathlib import Path

from queens_core.util.fingerprint import source_fingerprint

source_fingerprint(Path(__file__).parent)  # before any module here is loaded; see `cache.sources_of`
