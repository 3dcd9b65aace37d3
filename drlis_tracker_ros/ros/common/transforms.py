"""Reads and publishes TF transforms. tf2 is imported only when it is needed, because the ROS wheels lack it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from geometry_msgs.msg import TransformStamped
from rclpy.time import Time
from std_msgs.msg import Header

from ...core.decoding import stamp_of
from ...core.errors import InputError
from ...localization.locator import Vector
from .resources import NodeResources

MAX_LAG_NS = 200_000_000
"""How much older than an image the newest transform may be. Waiting for the next one would delay the pose."""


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
        self._buffer, self._stamp = self._tf2.Buffer(), 0
        resources.callback(self._tf2.TransformListener(self._buffer, resources.node).unregister)

    def lookup(self, message: Any) -> Any:
        """Returns the `Transform` from the frame in a message's header, at its time. Raises `InputError` if none."""
        source, last, self._stamp = message.header.frame_id.lstrip("/"), self._stamp, stamp_of(message)
        if self._stamp < last - MAX_LAG_NS:  # After a bag loops, tf2 would refuse every transform as too old.
            self._buffer.clear()
        try:
            found = self._buffer.lookup_transform(self.frame, source, Time())
            if stamp_of(found) > self._stamp:
                found = self._buffer.lookup_transform(self.frame, source, Time(nanoseconds=self._stamp))
        except self._tf2.TransformException as error:
            raise InputError(f"TF has no way from {source!r} to {self.frame!r}: {error}") from None
        if 0 < stamp_of(found) < self._stamp - MAX_LAG_NS:
            late = (self._stamp - stamp_of(found)) / 1e9
            raise InputError(f"the transform from {source!r} to {self.frame!r} is {late:.2f} s older than the image")
        return found.transform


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


def rotate_vector(transform: Any, vector: Sequence[float]) -> Vector:
    """Applies only the rotation of a `Transform`, as is right for a direction."""
    quaternion = transform.rotation
    axis = np.array([quaternion.x, quaternion.y, quaternion.z])
    cross = 2 * np.cross(axis, vector)
    x, y, z = (vector + quaternion.w * cross + np.cross(axis, cross)).tolist()
    return x, y, z


def transform_point(transform: Any, point: Vector) -> Vector:
    """Applies the rotation and then the translation of a `Transform`."""
    (x, y, z), translation = rotate_vector(transform, point), transform.translation
    return x + translation.x, y + translation.y, z + translation.z
