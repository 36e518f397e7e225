"""Questions about stored solutions, all in bounded memory."""
