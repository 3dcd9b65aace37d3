"""Frames and annotations from files, messages and the generated scene."""
