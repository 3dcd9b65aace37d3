"""The trackers: DRL-IS, the light trackers, the selector that chooses among them, and OpenCV's for comparison."""
