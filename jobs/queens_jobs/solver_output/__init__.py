"""`check`: judging another solver's list of solutions."""
