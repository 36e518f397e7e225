"""Proving a run right, with none of the code that searched."""
