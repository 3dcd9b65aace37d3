"""A run as a bag with the node's topics, to replay in rviz or Foxglove."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from rosbags.rosbag2 import StoragePlugin, Writer

from ...errors import InputError
from ...files import replacing
from ...frame import Pixels
from ...tracker import Estimate
from ..footage import Shot
from .messages import BOX, COMPRESSED_IMAGE, HEADER, IMAGE, LOST, STATUS, TIME, TRACKING, typestore

TOPICS = {
    BOX: "/drlis/box",
    STATUS: "/drlis/status",
    IMAGE: "/drlis/debug_image",
    COMPRESSED_IMAGE: "/drlis/debug_image/compressed",
}


@contextmanager
def bag_file(path: Path, jpeg: bool) -> Iterator[Callable[[Shot, Estimate, Pixels], None]]:
    """A function that adds a frame's box, status and annotated image."""
    if path.exists():
        raise InputError(f"{path} exists already; a bag is never written over")
    store = typestore()
    with replacing(path) as draft, Writer(draft, version=8, storage_plugin=StoragePlugin.MCAP) as writer:
        kinds = (BOX, STATUS, COMPRESSED_IMAGE if jpeg else IMAGE)
        connections = {kind: writer.add_connection(TOPICS[kind], kind, typestore=store) for kind in kinds}

        def write(shot: Shot, estimate: Estimate, picture: Pixels) -> None:
            header = store.types[HEADER](store.types[TIME](*divmod(shot.stamp, 10**9)), shot.frame_id)

            def add(kind: str, *fields: Any) -> None:
                message = store.types[kind](header, *fields)
                writer.write(connections[kind], shot.stamp, store.serialize_cdr(message, kind))

            if not estimate.lost:
                add(BOX, *estimate.box)
            state, actions = LOST if estimate.lost else TRACKING, np.array(estimate.actions, np.uint8)
            add(STATUS, state, actions, int(estimate.action), estimate.confidence, estimate.tracker)
            height, width = picture.shape[:2]
            if jpeg:
                add(COMPRESSED_IMAGE, "bgr8; jpeg compressed bgr8", cv2.imencode(".jpg", picture)[1].ravel())
            else:
                add(IMAGE, height, width, "bgr8", 0, 3 * width, picture.ravel())

        yield write
