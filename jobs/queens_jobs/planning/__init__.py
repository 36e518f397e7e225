"""From a job to its tasks, and what they will cost."""
