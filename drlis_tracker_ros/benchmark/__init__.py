"""Measuring what the trackers and the node cost on this machine, for `drlis benchmark`."""

NEURAL_PEERS = ("nano", "vit")
"""OpenCV's neural trackers. Each tracker's CPU time is also given as a ratio to the cheaper of them."""
