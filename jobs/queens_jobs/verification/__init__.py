"""Check that a stored run is correct (`queens verify`).

The check of stored boards and the plain search share no logic with the code that made the run.
"""
