"""The sizes that the identity networks, their training and the torch-free code agree on."""

CROP_SIZE = (64, 128)
"""The width and height, in pixels, to which a box is resized for the embedding."""
EMBEDDING_LENGTH = 128
DETECTOR_STRIDE = 8
"""The detector predicts one box for each square of this many pixels."""
