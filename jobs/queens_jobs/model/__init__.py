"""Plain data: jobs, plans, tasks, records, results and errors."""
