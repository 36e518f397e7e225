"""The compiled kernel that runs random trials."""
