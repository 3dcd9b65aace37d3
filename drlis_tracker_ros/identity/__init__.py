"""Checks who is in a tracker's box, with a person detector, an appearance embedding and a model of the target."""
