"""The tracker and follower nodes together, at their defaults, before a camera that goes wrong in various ways."""

import struct
import time

import cv2
import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped, Twist
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from simulation import camera_info
from std_msgs.msg import String
from std_srvs.srv import SetBool

from drlis_tracker_ros.ros.common.messages import header_at, image_message
from drlis_tracker_ros.ros.common.transport import LATCHED
from drlis_tracker_ros.sim.contents import PERSON_HEIGHT, Obstacle
from drlis_tracker_ros.sim.world import World


class Rig:
    """A camera that sees someone 4 m ahead. Its calibration is sent only once."""

    def __init__(self, probe, start_node, depth_topic="depth", k=None):
        self.probe, self.crate = probe, 50j
        crate = Obstacle(lambda _: self.crate, 0.5, 0.3)
        self.world = World(lambda _: (4, PERSON_HEIGHT), 0.4, board=False, people=[], obstacles=[crate])
        self.view, self._is_compressed = self.world.shot(), depth_topic != "depth"
        self._images = probe.camera()
        self._depths = probe.node.create_publisher(CompressedImage if self._is_compressed else Image, depth_topic, 5)
        self._infos = probe.node.create_publisher(CameraInfo, "camera_info", LATCHED)
        self._infos.publish(CameraInfo(width=640, height=480, k=list(map(float, k or camera_info().k))))
        self.tracker, self.follower = start_node("-r", f"depth:={depth_topic}"), start_node(command="follower")
        self.commands, self.poses = probe.listen(Twist, "cmd_vel"), probe.listen(PoseStamped, "pose")
        self.states = probe.listen(String, "follow/state")
        self.run_until(lambda: probe.statuses)
        probe.send_box(self.view.box)
        self.run_until(lambda: probe.boxes)

    def send(self, frozen=False, late=0.0, depth=True, scale=1):
        self.view = self.view if frozen else self.world.shot()
        header, millimetres = (
            header_at(time.time_ns() - round(late * 1e9), "camera"),
            self.view.depth * np.uint16(scale),
        )
        if depth and self._is_compressed:
            data = struct.pack("<i2f", 0, 0, 0) + cv2.imencode(".png", millimetres[::4, ::4])[1].tobytes()
            self._depths.publish(CompressedImage(header=header, format="16UC1; compressedDepth png", data=data))
        elif depth:
            self._depths.publish(image_message(millimetres[::4, ::4], header))
        self._images.publish(image_message(self.view.image, header))

    def run_until(self, condition, **fault):
        self.probe.wait_for(condition, lambda: self.send(**fault), rate=15)

    def run_for(self, seconds, **fault):
        end = time.monotonic() + seconds
        self.run_until(lambda: time.monotonic() > end, **fault)

    def arm(self):
        return self.probe.call(SetBool, "follow/enable", SetBool.Request(data=True)).message

    def drive(self):
        self.arm()
        self.commands.clear()
        self.run_until(lambda: self.commands and self.commands[-1].linear.x > 0.6 and self.poses)


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ({"frozen": True}, "the camera is frozen"),
        ({"late": 2.0}, "the images arrive late"),
        ({"depth": False}, "the depth image is stale"),
        ({"scale": 3}, "the target cannot have got there"),
    ],
)
def test_a_fault_stops_the_robot_and_the_pose(probe, start_node, fault, reason):
    rig = Rig(probe, start_node)
    rig.drive()
    rig.run_until(lambda: rig.states[-1].data == f"waiting: {reason}", **fault)
    rig.run_for(0.3, **fault)
    assert rig.commands[-1] == Twist()
    rig.commands.clear()
    rig.poses.clear()
    rig.run_for(0.7, **fault)
    assert not rig.poses
    assert all(command == Twist() for command in rig.commands)


@pytest.mark.parametrize("topic", ["depth", "aligned/compressedDepth"])
def test_it_stands_for_a_crate_half_a_metre_ahead(probe, start_node, topic):
    rig = Rig(probe, start_node, topic)
    rig.drive()
    rig.crate = 0.5
    rig.run_until(lambda: "obstacle" in rig.states[-1].data and not rig.commands[-1].linear.x)
    rig.crate = 50j
    rig.drive()


def test_an_identity_matrix_as_calibration_moves_nothing(probe, start_node):
    rig = Rig(probe, start_node, k=(1, 0, 0, 0, 1, 0, 0, 0, 1))
    rig.arm()
    rig.run_until(lambda: "fit no lens" in rig.tracker.log and "no bearing" in rig.follower.log)
    assert not rig.commands
    assert not rig.poses


def test_the_demo_or_a_recording_never_reaches_cmd_vel(probe, start_node):
    """No launch file is involved, so no check on names can be what prevents it."""
    for command in ("node", "follower", "source"):
        start_node(command=command)
    real, dry_run = probe.listen(Twist, "cmd_vel"), probe.listen(Twist, "follow/dry_run")

    def arm():
        return probe.call(SetBool, "follow/enable", SetBool.Request(data=True)).message

    probe.wait_for(lambda: "no real robot will move" in arm())
    probe.wait_for(lambda: any(command.linear.x > 0.3 for command in dry_run), arm)
    assert not real
