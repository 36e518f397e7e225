"""Drawing solutions uniformly: by random trials, or from a stream of them all."""
