"""The compiled search of the `lanes` engine: `walk` calls `lane_search`, and then `emit`."""
