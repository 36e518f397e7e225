"""Draw random solutions for `sample`, from a stored run or by random trials, and estimate counts by trials.

`queens_core.sampling` explains trials and batches.
"""
