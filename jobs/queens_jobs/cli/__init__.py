"""The `queens` command."""
