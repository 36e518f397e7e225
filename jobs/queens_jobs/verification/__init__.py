"""Check that a stored run is correct (`queens verify`). The checks share no code with the search."""
