"""Text formats: reading the boards that people write, and writing boards and results for people to read."""
