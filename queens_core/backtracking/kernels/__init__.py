"""The compiled search of the `lanes` engine: `walk` calls `lane_search`, then `sorting`, and then `emit`."""
