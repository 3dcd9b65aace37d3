"""The follower node, which turns the target's position into velocity commands."""
