"""The compiled parts of the exact search and of the local search."""
