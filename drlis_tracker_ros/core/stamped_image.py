"""An image from a camera, with its time stamp, that is decoded only when someone needs its pixels."""

from __future__ import annotations

from typing import Any

from .decoding import decode_reduced_jpeg, decoder_for, stamp_of
from .frame import Frame


class StampedImage:
    """Wraps an `Image` or `CompressedImage` message where it enters, so that later code knows no encodings.

    A raw image is checked at once, which is nearly free, and a faulty one raises `InputError` here. A compressed image
    can only be checked by decoding it. No decoded pixels are kept, so a history of these costs only `nbytes` each.
    """

    __slots__ = ("_decode", "_message", "header", "nbytes", "stamp")

    def __init__(self, message: Any) -> None:
        self._message, self._decode = message, decoder_for(message)
        self.header: Any = message.header
        """Passed on unchanged to every output that belongs to this image."""
        self.stamp = stamp_of(message)
        """Nanoseconds."""
        self.nbytes = len(message.data)

    def decode(self) -> Frame:
        """The frame at full resolution. Raises `InputError` if a compressed image is damaged."""
        return self._decode()

    def decode_reduced(self, expected_size: tuple[int, int], oversampling: float) -> Frame:
        """Like `decode`, but crops may lose detail where that makes decoding faster.

        The image has `oversampling` times as many pixels across as the caller needs, provided that its width and
        height are `expected_size`. If they are not, it is decoded in full.
        """
        return decode_reduced_jpeg(self._message, expected_size, oversampling) or self._decode()
