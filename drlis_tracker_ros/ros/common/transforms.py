"""Reads and publishes TF transforms. tf2 is imported only when it is needed, because the ROS wheels lack it."""

from __future__ import annotations

import math
import time
from collections.abc import Sequence
from typing import Any

import numpy as np
import yaml
from geometry_msgs.msg import TransformStamped
from rclpy.time import Time
from std_msgs.msg import Header

from ...control.mounting import Array
from ...core.decoding import stamp_of
from ...core.errors import InputError
from ...localization.locator import Vector
from .resources import NodeResources

MAX_LAG_NS = 200_000_000
"""How much older than an image the newest transform may be. Waiting for the next one would delay the pose."""
TREE_SECONDS = 1.0
"""How often the shape of the TF tree is read again."""


def _import_tf2(purpose: str) -> Any:
    try:
        import tf2_ros
    except ImportError:
        raise InputError(f"{purpose} needs tf2: sudo apt install ros-$ROS_DISTRO-tf2-ros-py") from None
    return tf2_ros


class TransformLookup:
    """Finds transforms into `frame`. Without tf2 it raises an `InputError` that names `purpose`."""

    def __init__(self, resources: NodeResources, frame: str, purpose: str) -> None:
        self.frame, self._tf2 = frame.lstrip("/"), _import_tf2(purpose)
        self._buffer = self._tf2.Buffer()
        self._stamps: dict[str, int] = {}
        self._parents: dict[str, str] = {}
        self._parents_read_at = -math.inf
        resources.callback(self._tf2.TransformListener(self._buffer, resources.node).unregister)

    def lookup(self, message: Any, frame: str | None = None) -> tuple[Array, Array]:
        """Returns the rotation matrix and the translation from the frame in a message's header, at its time.

        They lead into `frame` if that is given. If TF does not have them, it raises `InputError`.
        """
        source, target, stamp = message.header.frame_id.lstrip("/"), frame or self.frame, stamp_of(message)
        if stamp < self._stamps.get(source, 0) - MAX_LAG_NS:  # After a bag loops, tf2 would refuse every transform.
            self._buffer.clear()
        self._stamps[source] = stamp
        try:
            found = self._buffer.lookup_transform(target, source, Time())
            if stamp_of(found) > stamp:
                found = self._buffer.lookup_transform(target, source, Time(nanoseconds=stamp))
        except self._tf2.TransformException as error:
            raise InputError(f"TF has no way from {source!r} to {target!r}: {error}") from None
        if 0 < stamp_of(found) < stamp - MAX_LAG_NS:
            late = (stamp - stamp_of(found)) / 1e9
            raise InputError(f"the transform from {source!r} to {target!r} is {late:.2f} s older than the image")
        turn, move = found.transform.rotation, found.transform.translation
        cross = np.array([[0, -turn.z, turn.y], [turn.z, 0, -turn.x], [-turn.y, turn.x, 0]])
        return np.eye(3) + 2 * turn.w * cross + 2 * cross @ cross, np.array([move.x, move.y, move.z])

    def ancestors(self, frame: str) -> list[str]:
        """Returns the frames above `frame`, from its parent to the root of its tree."""
        if time.monotonic() - self._parents_read_at > TREE_SECONDS:
            self._parents_read_at = time.monotonic()
            tree = yaml.load(self._buffer.all_frames_as_yaml(), yaml.BaseLoader) or {}
            self._parents = {name: about["parent"] for name, about in tree.items()}
        chain = [frame.lstrip("/")]
        while (parent := self._parents.get(chain[-1])) and parent not in chain:
            chain.append(parent)
        return chain[1:]


class TransformPublisher:
    """Publishes the pose of `frame` on /tf. Without tf2 it raises an `InputError` that names `purpose`."""

    def __init__(self, resources: NodeResources, frame: str, purpose: str) -> None:
        self._frame, self._broadcaster = frame.lstrip("/"), _import_tf2(purpose).TransformBroadcaster(resources.node)
        resources.callback(resources.node.destroy_publisher, self._broadcaster.pub_tf)

    def send(self, header: Header, position: Vector, rotation: Sequence[float] = (0.0, 0.0, 0.0, 1.0)) -> None:
        message = TransformStamped(header=header, child_frame_id=self._frame)
        translation, quaternion = message.transform.translation, message.transform.rotation
        translation.x, translation.y, translation.z = position
        quaternion.x, quaternion.y, quaternion.z, quaternion.w = rotation
        self._broadcaster.sendTransform(message)
