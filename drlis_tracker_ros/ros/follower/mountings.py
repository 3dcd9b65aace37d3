"""Finds in TF how the camera and the scanner sit on the robot."""

from __future__ import annotations

import math
from contextlib import suppress
from typing import Any

from ...control.mounting import Array, Mounting
from ...core.errors import InputError
from ...settings import FollowerSettings
from ..common.resources import NodeResources
from ..common.transforms import TransformLookup

MAX_ROOT_YAW = math.radians(20)
"""A camera driver's own TF tree has the camera looking ahead, within this angle."""


class MountingLookup:
    """Gives the mountings, or raises `InputError` where an assumed one could send the robot the wrong way."""

    def __init__(self, resources: NodeResources, base_frame: str) -> None:
        self._node, self._base_frame = resources.node, base_frame.lstrip("/")
        self._transforms: TransformLookup | None = None
        with suppress(InputError):  # Without tf2, camera_pitch gives the mounting.
            self._transforms = TransformLookup(resources, base_frame, "base_frame")
        self._bases: dict[str, str] = {}
        """The name of the robot's frame, for each sensor's frame that TF has ever connected to it."""
        self._unread_topic = ""

    def check_topics(self, cmd_vel: str) -> None:
        """Looks for TF that is published in the namespace of this node or of the base, but is not being read."""
        parts = [name.split("/") for name in (self._node.get_fully_qualified_name(), cmd_vel)]
        nearby = {"/".join([*names[:count], "tf_static"]) for names in parts for count in range(2, len(names))}
        nearby.discard(self._node.resolve_topic_name("/tf_static"))
        self._unread_topic = next(filter(self._node.count_publishers, sorted(nearby)), "")

    def camera(self, message: Any, settings: FollowerSettings) -> Mounting:
        """Returns the mounting of the camera that took an image, from TF or else from `camera_pitch`."""
        frame = message.header.frame_id
        if found := self._in_base(message):
            return Mounting.of_image_frame(frame, *found)
        if self._transforms and (ancestors := self._transforms.ancestors(frame)):
            in_root = Mounting.of_image_frame(frame, *self._transforms.lookup(message, ancestors[-1]))
            if abs(in_root.yaw) > MAX_ROOT_YAW:
                raise InputError(
                    f"the camera does not look ahead in {ancestors[-1]!r}, and TF does not connect it to "
                    f"{self._base_frame!r}: set base_frame to the robot's frame"
                )
        return Mounting.looking_ahead(settings.camera_pitch)

    def scanner(self, scan: Any) -> tuple[Array, Array] | None:
        """Returns the rotation and the position of a scanner, or None if TF does not know its frame at all."""
        found = self._in_base(scan)
        if not found and self._transforms and self._transforms.ancestors(scan.header.frame_id):
            raise InputError(f"TF does not connect {scan.header.frame_id!r} to {self._base_frame!r}: set base_frame")
        return found

    def _in_base(self, message: Any) -> tuple[Array, Array] | None:
        """Once TF has given a sensor's mounting, losing it is an error, because an assumed one may be far off."""
        frame, transforms = message.header.frame_id, self._transforms
        if transforms and frame not in self._bases:
            with suppress(InputError):
                found, self._bases[frame] = transforms.lookup(message), self._base_frame
                return found
            # Robots that share a network put a prefix before their frames, as in robot1/base_link.
            for name in transforms.ancestors(frame):
                if f"/{name}".endswith((f"/{self._base_frame}", f"_{self._base_frame}")):
                    self._bases.setdefault(frame, name)
        if transforms and frame in self._bases:
            return transforms.lookup(message, self._bases[frame])
        if self._unread_topic:
            topic = self._unread_topic.removesuffix("_static")
            raise InputError(f"the robot's TF is on {topic}, which is not being read: give tf:={topic}")
        return None
