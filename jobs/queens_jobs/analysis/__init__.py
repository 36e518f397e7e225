"""Questions about solutions, all in bounded memory."""
