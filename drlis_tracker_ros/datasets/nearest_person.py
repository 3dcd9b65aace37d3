"""Picks the nearest person in a recording, in place of a first box."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ..core.decoding import stamp_of
from ..core.errors import InputError
from ..core.geometry import Box
from ..identity.networks import IdentityNetworks
from ..identity.people import find_people, nearest_first
from ..localization.depth import read_depth, target_depth
from ..localization.tuning import TUNING
from .frames import DecodedFrame, Footage


def nearest_person(networks: IdentityNetworks, footage: Footage, decoded: DecodedFrame) -> Box | None:
    """Returns None if nobody is in the frame. The ranges come from a bag's depth, and else from the boxes' heights."""
    boxes = [box for box, _ in find_people(networks, decoded.frame)]
    ranges = [0.0] * len(boxes)
    if len(boxes) > 1 and (message := next(_registered_depth(footage, decoded), None)):
        with suppress(InputError):
            depth = read_depth(message)
            ranges = [target_depth(depth, box, decoded.frame.size) or 0.0 for box in boxes]
    return boxes[nearest_first(boxes, ranges)[0]] if boxes else None


def _registered_depth(footage: Footage, decoded: DecodedFrame) -> Iterator[Any]:
    """Yields the depth messages that have the frame's moment and its TF frame."""
    if not (bag := getattr(footage, "bag", None)):
        return
    from .bags.messages import deserialize
    from .bags.topics import depth_topics

    for topic in depth_topics(bag):
        for message in map(deserialize, bag.records([topic])):
            later = (stamp_of(message) - decoded.stamp) / 1e9
            if message.header.frame_id != decoded.frame_id or later > TUNING.max_stamp_gap:
                break
            if later > -TUNING.max_stamp_gap:
                yield message
