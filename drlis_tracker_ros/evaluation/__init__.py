"""Scoring trackers against ground truth."""
