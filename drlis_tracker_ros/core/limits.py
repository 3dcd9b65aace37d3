"""Limits on the size of input. This module imports nothing, so it can be read before OpenCV is loaded."""

MAX_PIXELS = 8192 * 8192
"""The largest image that is accepted, in pixels."""
MAX_TEXT_BYTES = 256 * 2**20
"""The largest text file that is read into memory."""
