"""The compiled trials."""
