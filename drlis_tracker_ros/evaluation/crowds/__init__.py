"""Evaluating how well a tracker stays on one person in a crowd, on scenes in MOTChallenge's format."""
