"""Boards as text: writing them, and reading what people write."""
