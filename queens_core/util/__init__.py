"""Small general utilities that have nothing to do with the N-Queens problem."""
