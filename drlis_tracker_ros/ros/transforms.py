"""tf2, which is imported only when it is needed: the ROS wheels lack it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from geometry_msgs.msg import TransformStamped
from rclpy.time import Time
from std_msgs.msg import Header

from ..errors import InputError
from ..following.locator import Vector
from ..sources.decoding import stamp_of
from .ports import Ports

LAG = 200_000_000
"""Nanoseconds by which the newest transform may be older than an image. Waiting for the next would delay the pose."""


def _tf2(purpose: str) -> Any:
    try:
        import tf2_ros
    except ImportError:
        raise InputError(f"{purpose} needs tf2: sudo apt install ros-$ROS_DISTRO-tf2-ros-py") from None
    return tf2_ros


class Listener:
    def __init__(self, ports: Ports, frame: str, purpose: str) -> None:
        self.frame, self._tf2 = frame.lstrip("/"), _tf2(purpose)
        self._buffer, self._stamp = self._tf2.Buffer(), 0
        ports.callback(self._tf2.TransformListener(self._buffer, ports.node).unregister)

    def lookup(self, message: Any) -> Any:
        """The `Transform` from the frame and the time in a message's header."""
        source, last, self._stamp = message.header.frame_id.lstrip("/"), self._stamp, stamp_of(message)
        if self._stamp < last - LAG:  # after a bag loops, tf2 would refuse every transform as too old
            self._buffer.clear()
        try:
            found = self._buffer.lookup_transform(self.frame, source, Time())
            if stamp_of(found) > self._stamp:
                found = self._buffer.lookup_transform(self.frame, source, Time(nanoseconds=self._stamp))
        except self._tf2.TransformException as error:
            raise InputError(f"TF has no way from {source!r} to {self.frame!r}: {error}") from None
        if 0 < stamp_of(found) < self._stamp - LAG:
            late = (self._stamp - stamp_of(found)) / 1e9
            raise InputError(f"the transform from {source!r} to {self.frame!r} is {late:.2f} s older than the image")
        return found.transform


class Broadcaster:
    def __init__(self, ports: Ports, frame: str, purpose: str) -> None:
        self._frame, self._broadcaster = frame.lstrip("/"), _tf2(purpose).TransformBroadcaster(ports.node)
        ports.callback(ports.node.destroy_publisher, self._broadcaster.pub_tf)

    def send(self, header: Header, place: Vector, rotation: Sequence[float] = (0.0, 0.0, 0.0, 1.0)) -> None:
        message = TransformStamped(header=header, child_frame_id=self._frame)
        shift, turn = message.transform.translation, message.transform.rotation
        (shift.x, shift.y, shift.z), (turn.x, turn.y, turn.z, turn.w) = place, rotation
        self._broadcaster.sendTransform(message)


def rotated(transform: Any, vector: Sequence[float]) -> Vector:
    turn = transform.rotation
    axis = np.array([turn.x, turn.y, turn.z])
    across = 2 * np.cross(axis, vector)
    x, y, z = (vector + turn.w * across + np.cross(axis, across)).tolist()
    return x, y, z


def moved(transform: Any, point: Vector) -> Vector:
    (x, y, z), shift = rotated(transform, point), transform.translation
    return x + shift.x, y + shift.y, z + shift.z
