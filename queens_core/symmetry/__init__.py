"""The eight rotations and reflections of the square, applied to one board or to arrays of boards."""
