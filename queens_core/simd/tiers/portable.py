"""Any CPU: one lane, which is first already, so there is nothing to compress."""

from queens_core.simd.tiers.interface import Tier

TIER = Tier(width=1, feature=None, runs_anywhere=True, compress=lambda builder, values, keep: values)
