"""Small tools that know nothing of queens."""
