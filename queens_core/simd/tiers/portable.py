"""The tier for any CPU. It has a single lane, so compressing has nothing to move."""

from queens_core.simd.tiers.interface import Tier

TIER = Tier(width=1, feature=None, runs_anywhere=True, compress=lambda builder, values, keep: values)
