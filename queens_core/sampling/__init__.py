"""Drawing solutions uniformly at random, either by random trials or from a full search."""
