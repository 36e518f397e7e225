"""Read a stored run: its rows, SQL queries, DataFrames, exports, statistics and the HTML report.

SQL queries and DataFrames can also take their boards straight from a search, with nothing stored.
"""
