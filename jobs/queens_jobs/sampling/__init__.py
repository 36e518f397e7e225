"""Draw random solutions for `sample`, from a stored run or by random trials, and estimate counts by trials."""
