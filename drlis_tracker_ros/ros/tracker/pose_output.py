"""The tracker node's topics in metres. It reads depth and camera_info, and publishes where the target is."""

from __future__ import annotations

import time
from typing import Any

from geometry_msgs.msg import PoseStamped, Vector3, Vector3Stamped
from sensor_msgs.msg import CameraInfo
from std_msgs.msg import Header

from ... import msg
from ...control.mounting import Mounting
from ...control.target_gate import TargetGate
from ...control.tuning import TUNING as FOLLOWING
from ...core.errors import InputError
from ...core.geometry import Box
from ...localization.depth_images import TopicNames
from ...localization.locator import TargetLocation, TargetLocator, Vector
from ...localization.report import TargetReport
from ...settings import TrackerSettings
from ...streaming.people_in_view import ImageInfo
from ...streaming.session import FrameResult
from ..common.messages import target_message
from ..common.resources import NodeResources
from ..common.transforms import TransformLookup, TransformPublisher
from ..common.transport import LATCHED, NEWEST_BEST_EFFORT
from .camera_input import CameraInput
from .markers import MarkerOutput
from .tuning import TUNING

LEVEL_CAMERA = Mounting.looking_ahead()


class PoseOutput:
    """Connects a `TargetLocator` to the topics bearing, pose, target and markers, and to TF.

    The pose, its frame and its markers are published only for frames on which the follower would drive.
    """

    def __init__(self, resources: NodeResources, settings: TrackerSettings, camera: CameraInput, session: int) -> None:
        self._resources, self._camera, self._session = resources, camera, session
        self._gate, self._target_number, self._has_latched_info = TargetGate(), 0, False
        self._tf_lookup = (
            TransformLookup(resources, settings.target_frame, "target_frame") if settings.target_frame else None
        )
        self._tf_publisher = (
            TransformPublisher(resources, settings.publish_frame, "publish_frame") if settings.publish_frame else None
        )
        self._depth = CameraInput(resources, "depth", False, self._on_depth)
        self._info_topic = resources.node.resolve_topic_name("camera_info")
        topics = TopicNames(camera.topic, self._depth.topic, self._info_topic)
        self._locator = TargetLocator(
            settings, topics, lambda text: resources.warn_throttled(text, TUNING.setup_warning_seconds)
        )
        self.range = 0.0
        """The target's newest range in metres, or 0."""
        resources.subscribe(CameraInfo, "camera_info", self._on_info, NEWEST_BEST_EFFORT)
        self._bearings = resources.publisher(Vector3Stamped, "bearing")
        self._poses = resources.publisher(PoseStamped, "pose")
        self._targets, self._markers = resources.publisher(msg.Target, "target"), MarkerOutput(resources)
        self._outputs = self._bearings, self._poses, self._targets, self._markers.publisher

    def on_image(self, message: Any) -> None:
        clock = self._resources.node.get_clock().now().nanoseconds / 1e9
        self._locator.freshness.add(message, clock, time.monotonic(), self._camera.sent_time)

    def on_result(self, result: FrameResult, has_viewer: bool) -> None:
        """Locates the target if anyone listens. With depth it always does, so that the target's height is learned."""
        wanted = has_viewer or self._tf_publisher or any(output.get_subscription_count() for output in self._outputs)
        if wanted or self._locator.depths.are_arriving(result.arrived):
            self._locator.add_result(result)
            self._publish_ready()

    def range_of(self, box: Box, image: ImageInfo) -> float:
        return self._locator.range_of(box, image, time.monotonic())

    def announce(self, number: int, frame_id: str) -> None:
        """Tells the follower of a new target at once, so that a goal which follows the pick holds for that target."""
        self._locator.forget()
        self.range, recorded = 0.0, bool(self._camera.is_recorded)
        self._targets.publish(
            msg.Target(
                header=Header(frame_id=frame_id), number=number, session=self._session, lost=True, recorded=recorded
            )
        )

    def report_idle(self, header: Header) -> None:
        """Forgets the target, and publishes that there is none."""
        self._locator.forget()
        self._markers.clear()
        self._targets.publish(msg.Target(header=header, session=self._session))

    def tick(self) -> None:
        self._depth.tick()
        self._publish_ready()
        self._markers.tick()
        if self._locator.info is None and not self._has_latched_info:
            self._subscribe_to_latched_info()

    def _subscribe_to_latched_info(self) -> None:
        """Asks for a calibration that was sent once. Asking an ordinary publisher would make both sides warn."""
        node, topic = self._resources.node, self._info_topic
        publishers = node.get_publishers_info_by_topic(topic) if node.count_publishers(topic) else []
        if any(info.qos_profile.durability == LATCHED.durability for info in publishers):
            self._resources.subscribe(CameraInfo, "camera_info", self._on_info, LATCHED)
            self._has_latched_info = True

    def _on_info(self, info: CameraInfo) -> None:
        self._locator.info = info

    def _on_depth(self, depth: Any) -> None:
        self._locator.depths.add(depth, time.monotonic())
        self._publish_ready()

    def _publish_ready(self) -> None:
        """Publishes the results whose depth image has arrived, or that have waited long enough for it."""
        for location in self._locator.ready_locations(time.monotonic()):
            self._publish(location, time.monotonic())

    def _publish(self, location: TargetLocation, now: float) -> None:
        (result, bearing, metres), has_follower = location, bool(self._targets.get_subscription_count())
        report = self._locator.report(location, now, has_follower)
        if (is_recorded := self._camera.is_recorded) is None:
            report = report._replace(problem=report.problem or "the camera's publisher is not known yet")
        if has_follower:
            self._targets.publish(
                target_message(report._replace(session=self._session, recorded=bool(is_recorded)), result.header)
            )
        self.range, is_sure = report.range, self._is_sure(report, now)
        if bearing:
            x, y, z = bearing
            if self._bearings.get_subscription_count():
                self._bearings.publish(Vector3Stamped(header=result.header, vector=Vector3(x=x, y=y, z=z)))
            if metres and is_sure:
                self._publish_pose(result, (metres * x, metres * y, metres * z))

    def _is_sure(self, report: TargetReport, now: float) -> bool:
        if report.number != self._target_number:
            self._gate, self._target_number = TargetGate(), report.number
        elif self._gate.trusted and now - self._gate.trusted.time > FOLLOWING.pose_memory:
            self._gate.forget()
        self._gate.take(report, LEVEL_CAMERA, now)
        return not self._gate.reason

    def _publish_pose(self, result: FrameResult, point: Vector) -> None:
        header = result.header
        if self._tf_lookup:
            try:
                mounting = Mounting.of_image_frame(header.frame_id, *self._tf_lookup.lookup(result))
            except InputError as error:
                self._resources.warn_throttled(f"no pose in target_frame: {error}")
                return
            x, y, z = (mounting.rotation @ point + mounting.position).tolist()
            header, point = Header(stamp=header.stamp, frame_id=self._tf_lookup.frame), (x, y, z)
        if self._poses.get_subscription_count():
            pose = PoseStamped(header=header)
            pose.pose.position.x, pose.pose.position.y, pose.pose.position.z = point
            self._poses.publish(pose)
        if self._tf_publisher:
            self._tf_publisher.send(header, point)
        self._markers.add(header.frame_id, point, result.target.number)
