"""`sample` and `count --estimate`: from a stored run, or from random trials."""
