"""Data sets of completion puzzles: making them, and scoring answers. Here an array has a board to a row."""
