"""The eight symmetries of the square: for one board, and for boards in bulk."""
