"""The tracker node's topics in metres. It reads depth and camera_info, and publishes where the target is."""

from __future__ import annotations

import time
from typing import Any

from geometry_msgs.msg import PoseStamped, Vector3, Vector3Stamped
from sensor_msgs.msg import CameraInfo
from std_msgs.msg import Header

from ... import msg
from ...core.errors import InputError
from ...localization.locator import TargetLocation, TargetLocator, TopicNames, Vector
from ...settings import TrackerSettings
from ...streaming.session import FrameResult
from ..common.resources import NodeResources
from ..common.transforms import TransformLookup, TransformPublisher, transform_point
from ..common.transport import NEWEST_BEST_EFFORT
from .camera_input import CameraInput
from .markers import MarkerOutput
from .tuning import TUNING


class PoseOutput:
    """Connects a `TargetLocator` to the topics bearing, pose, target and markers, and to TF."""

    def __init__(self, resources: NodeResources, settings: TrackerSettings, image_topic: str) -> None:
        self._resources = resources
        self._tf_lookup = (
            TransformLookup(resources, settings.target_frame, "target_frame") if settings.target_frame else None
        )
        self._tf_publisher = (
            TransformPublisher(resources, settings.publish_frame, "publish_frame") if settings.publish_frame else None
        )
        self._depth = CameraInput(resources, "depth", False, self._on_depth)
        topics = TopicNames(image_topic, self._depth.topic, resources.node.resolve_topic_name("camera_info"))
        self._locator = TargetLocator(
            settings, topics, lambda text: resources.warn_throttled(text, TUNING.setup_warning_seconds)
        )
        resources.subscribe(CameraInfo, "camera_info", self._on_info, NEWEST_BEST_EFFORT)
        self._bearings = resources.publisher(Vector3Stamped, "bearing")
        self._poses = resources.publisher(PoseStamped, "pose")
        self._targets, self._markers = resources.publisher(msg.Target, "target"), MarkerOutput(resources)
        self._outputs = self._bearings, self._poses, self._targets, self._markers.publisher

    def on_result(self, result: FrameResult) -> None:
        """Locates the target if anyone listens. With depth it always does, so that the target's height is learned."""
        wanted = self._tf_publisher or any(output.get_subscription_count() for output in self._outputs)
        if wanted or self._locator.has_depth(result.arrived):
            self._locator.add_result(result)
            self._publish_ready()

    def report_idle(self, header: Header) -> None:
        """Forgets the target, and publishes that there is none."""
        self._locator.forget()
        self._markers.clear()
        self._targets.publish(msg.Target(header=header))

    def tick(self) -> None:
        self._depth.tick()
        self._publish_ready()
        self._markers.tick()

    def _on_info(self, info: CameraInfo) -> None:
        self._locator.info = info

    def _on_depth(self, depth: Any) -> None:
        self._locator.add_depth(depth, time.monotonic())
        self._publish_ready()

    def _publish_ready(self) -> None:
        """Publishes the results whose depth image has arrived, or that have waited long enough for it."""
        for location in self._locator.ready_locations(time.monotonic()):
            if self._targets.get_subscription_count():
                self._targets.publish(_target_message(location))
            if location.bearing:
                x, y, z = location.bearing
                if self._bearings.get_subscription_count():
                    self._bearings.publish(Vector3Stamped(header=location.result.header, vector=Vector3(x=x, y=y, z=z)))
                if location.range:
                    self._publish_pose(location.result, (location.range * x, location.range * y, location.range * z))

    def _publish_pose(self, result: FrameResult, point: Vector) -> None:
        header = result.header
        if self._tf_lookup:
            try:
                point = transform_point(self._tf_lookup.lookup(result), point)
            except InputError as error:
                self._resources.warn_throttled(f"no pose in target_frame: {error}")
                return
            header = Header(stamp=header.stamp, frame_id=self._tf_lookup.frame)
        if self._poses.get_subscription_count():
            pose = PoseStamped(header=header)
            pose.pose.position.x, pose.pose.position.y, pose.pose.position.z = point
            self._poses.publish(pose)
        if self._tf_publisher:
            self._tf_publisher.send(header, point)
        self._markers.add(header.frame_id, point, result.target.number)


def _target_message(location: TargetLocation) -> msg.Target:
    result = location.result
    return msg.Target(
        header=result.header,
        number=result.target.number,
        lost=result.estimate.lost,
        confidence=float(result.estimate.confidence),
        bearing=location.bearing or (0.0, 0.0, 0.0),
        range=location.range or 0.0,
        age=time.monotonic() - result.arrived,
    )
