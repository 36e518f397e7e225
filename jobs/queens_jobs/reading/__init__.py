"""Questions about a stored run: its rows, SQL, exports, statistics and the report."""
