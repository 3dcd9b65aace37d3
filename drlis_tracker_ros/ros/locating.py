"""The tracker node's topics in metres: depth and camera_info in; bearing, pose, target and markers out."""

from __future__ import annotations

import time
from typing import Any

from geometry_msgs.msg import PoseStamped, Vector3, Vector3Stamped
from sensor_msgs.msg import CameraInfo
from std_msgs.msg import Header

from .. import msg
from ..errors import InputError
from ..following.locator import Fix, Locator, Topics, Vector
from ..session import Result
from ..settings import Settings
from .camera_input import REPEAT_SECONDS, CameraInput
from .ports import Ports
from .trail import Trail
from .transforms import Broadcaster, Listener, moved
from .transport import NEWEST_BEST_EFFORT


class Locating:
    def __init__(self, ports: Ports, settings: Settings, image_topic: str) -> None:
        self._ports = ports
        self._listener = Listener(ports, settings.target_frame, "target_frame") if settings.target_frame else None
        self._frame = Broadcaster(ports, settings.publish_frame, "publish_frame") if settings.publish_frame else None
        self._depth = CameraInput(ports, "depth", False, self._on_depth)
        topics = Topics(image_topic, self._depth.topic, ports.node.resolve_topic_name("camera_info"))
        self._locator = Locator(settings, topics, lambda text: ports.complain(text, REPEAT_SECONDS))
        ports.subscribe(CameraInfo, "camera_info", self._on_info, NEWEST_BEST_EFFORT)
        self._bearings, self._poses = ports.publisher(Vector3Stamped, "bearing"), ports.publisher(PoseStamped, "pose")
        self._targets, self._trail = ports.publisher(msg.Target, "target"), Trail(ports)
        self._outputs = self._bearings, self._poses, self._targets, self._trail.publisher

    def take(self, result: Result) -> None:
        wanted = self._frame or any(output.get_subscription_count() for output in self._outputs)
        if wanted or self._locator.has_depth(result.arrived):
            self._locator.take_result(result)
            self._publish_ready()

    def idle(self, header: Header) -> None:
        self._locator.forget()
        self._trail.clear()
        self._targets.publish(msg.Target(header=header))

    def tick(self) -> None:
        self._depth.watch()
        self._publish_ready()
        self._trail.tick()

    def _on_info(self, info: CameraInfo) -> None:
        self._locator.info = info

    def _on_depth(self, depth: Any) -> None:
        self._locator.take_depth(depth, time.monotonic())
        self._publish_ready()

    def _publish_ready(self) -> None:
        for fix in self._locator.fixes(time.monotonic()):
            if self._targets.get_subscription_count():
                self._targets.publish(_target_message(fix))
            if fix.bearing:
                x, y, z = fix.bearing
                if self._bearings.get_subscription_count():
                    self._bearings.publish(Vector3Stamped(header=fix.result.header, vector=Vector3(x=x, y=y, z=z)))
                if fix.range:
                    self._publish_pose(fix.result, (fix.range * x, fix.range * y, fix.range * z))

    def _publish_pose(self, result: Result, point: Vector) -> None:
        header = result.header
        if self._listener:
            try:
                point = moved(self._listener.lookup(result), point)
            except InputError as error:
                return self._ports.complain(f"no pose in target_frame: {error}")
            header = Header(stamp=header.stamp, frame_id=self._listener.frame)
        if self._poses.get_subscription_count():
            pose = PoseStamped(header=header)
            pose.pose.position.x, pose.pose.position.y, pose.pose.position.z = point
            self._poses.publish(pose)
        if self._frame:
            self._frame.send(header, point)
        return self._trail.add(header.frame_id, point, result.target.number)


def _target_message(fix: Fix) -> msg.Target:
    result = fix.result
    return msg.Target(
        header=result.header,
        number=result.target.number,
        lost=result.estimate.lost,
        confidence=float(result.estimate.confidence),
        bearing=fix.bearing or (0.0, 0.0, 0.0),
        range=fix.range or 0.0,
        age=time.monotonic() - result.arrived,
    )
