"""Find one solution, on boards far too large to list or to count."""
