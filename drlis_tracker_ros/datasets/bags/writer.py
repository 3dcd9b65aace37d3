"""Saving an offline run as a bag with the tracker node's topics, to replay in rviz or Foxglove."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from rosbags.rosbag2 import StoragePlugin, Writer

from ...core.errors import InputError
from ...core.files import replacing
from ...core.frame import Pixels
from ...core.tracker import Estimate
from ..frames import DecodedFrame
from .messages import BOX, COMPRESSED_IMAGE, HEADER, IMAGE, LOST, STATUS, TIME, TRACKING, typestore

TOPICS = {
    BOX: "/drlis/box",
    STATUS: "/drlis/status",
    IMAGE: "/drlis/debug_image",
    COMPRESSED_IMAGE: "/drlis/debug_image/compressed",
}


@contextmanager
def bag_file(path: Path, jpeg: bool) -> Iterator[Callable[[DecodedFrame, Estimate, Pixels], None]]:
    """Creates an MCAP bag, and yields a function that appends a frame's box, status and annotated image."""
    if path.exists():
        raise InputError(f"{path} exists already; a bag is never written over")
    store = typestore()
    with replacing(path) as draft, Writer(draft, version=8, storage_plugin=StoragePlugin.MCAP) as writer:
        kinds = (BOX, STATUS, COMPRESSED_IMAGE if jpeg else IMAGE)
        connections = {kind: writer.add_connection(TOPICS[kind], kind, typestore=store) for kind in kinds}

        def write(decoded: DecodedFrame, estimate: Estimate, image: Pixels) -> None:
            header = store.types[HEADER](store.types[TIME](*divmod(decoded.stamp, 10**9)), decoded.frame_id)

            def add(kind: str, *fields: Any) -> None:
                message = store.types[kind](header, *fields)
                writer.write(connections[kind], decoded.stamp, store.serialize_cdr(message, kind))

            if not estimate.lost:
                add(BOX, *estimate.box)
            state, actions = LOST if estimate.lost else TRACKING, np.array(estimate.actions, np.uint8)
            identity = np.nan if estimate.identity_confidence is None else estimate.identity_confidence
            add(STATUS, state, actions, int(estimate.action), estimate.confidence, estimate.tracker, identity)
            height, width = image.shape[:2]
            if jpeg:
                add(COMPRESSED_IMAGE, "bgr8; jpeg compressed bgr8", cv2.imencode(".jpg", image)[1].ravel())
            else:
                add(IMAGE, height, width, "bgr8", 0, 3 * width, image.ravel())

        yield write
