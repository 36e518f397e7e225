"""Compiled code. A kernel's first call loads it from the cache, or compiles it for this CPU.

Numba checks no bounds: each buffer's size comes with the reason why it suffices.
"""
