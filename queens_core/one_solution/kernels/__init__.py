"""The compiled part of the local search."""
