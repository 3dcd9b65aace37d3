import math

import pytest
from drlis_tracker_ros.msg import Target
from geometry_msgs.msg import PoseStamped, TransformStamped, Vector3Stamped
from graph import header_at, index_of
from sensor_msgs.msg import CameraInfo, Image
from simulation import camera_info
from visualization_msgs.msg import Marker, MarkerArray

from drlis_tracker_ros.ros.common.messages import image_message
from drlis_tracker_ros.sim.world import World


@pytest.fixture(scope="module")
def shot():
    return World().shot()


@pytest.fixture
def camera(probe, shot):
    """It sends the next frame of a still scene, with the first box while there is none."""
    images, depths = probe.camera(), probe.node.create_publisher(Image, "depth", 5)
    infos, indices = probe.node.create_publisher(CameraInfo, "camera_info", 5), iter(range(10**6))

    world = World()

    def send(depth=True, lag=0, frame="camera", picture=None):
        header, view = header_at(index := next(indices)), world.shot()
        infos.publish(CameraInfo(header=header, width=640, height=480, k=list(map(float, camera_info().k))))
        images.publish(image_message(view.image if picture is None else picture, header))
        if depth:
            other = header_at(index - lag)
            other.frame_id = frame
            depths.publish(image_message(view.depth, other))
        if probe.statuses and not probe.statuses[-1].state:
            probe.send_box(shot.box)

    return send


def point_of(pose):
    return pose.pose.position.x, pose.pose.position.y, pose.pose.position.z


def test_it_gives_a_pose_a_bearing_and_a_trail_and_none_while_lost(probe, start_node, camera, shot):
    start_node()
    poses, bearings = probe.listen(PoseStamped, "pose"), probe.listen(Vector3Stamped, "bearing")
    markers, targets = probe.listen(MarkerArray, "markers"), probe.listen(Target, "target")
    probe.wait_for(lambda: poses and bearings and markers and len(markers[-1].markers[0].points) > 1, camera)
    assert math.dist(point_of(poses[-1]), shot.centre) < 0.03 * shot.centre[2]
    assert (poses[-1].header.frame_id, poses[-1].pose.orientation.w) == ("camera", 1)
    assert bearings[-1].vector.z == pytest.approx(1, abs=1e-3)
    probe.wait_for(lambda: sum(target.lost for target in targets) > 3, lambda: camera(picture=0 * shot.image))
    lost = {index_of(target) for target in targets if target.lost}
    assert not lost & {*map(index_of, poses + bearings)}
    probe.wait_for(lambda: markers[-1].markers[1].action == Marker.DELETE)


def test_without_depth_a_height_gives_the_range(probe, start_node, camera, shot):
    start_node(target_height=1.7)
    poses = probe.listen(PoseStamped, "pose")
    probe.wait_for(lambda: poses, lambda: camera(depth=False))
    assert point_of(poses[-1])[2] == pytest.approx(shot.centre[2], rel=0.08)


@pytest.mark.parametrize(
    ("fault", "cause"), [({"lag": 300}, "{0}/depth and {0}/image are"), ({"frame": "depth"}, "align_depth.enable")]
)
def test_unusable_depth_gets_a_warning_and_boxes_go_on(probe, start_node, camera, fault, cause):
    node, poses = start_node(), probe.listen(PoseStamped, "pose")
    probe.wait_for(lambda: cause.format(probe.namespace) in node.log, lambda: camera(**fault))
    probe.boxes.clear()
    probe.wait_for(lambda: len(probe.boxes) > 3, lambda: camera(**fault))
    assert not poses


def test_the_pose_goes_to_a_target_frame_and_comes_back_as_a_frame(probe, start_node, camera, shot):
    tf2 = pytest.importorskip("tf2_ros")
    node, poses = start_node(target_frame="map", publish_frame="person"), probe.listen(PoseStamped, "pose")
    probe.wait_for(lambda: "no way from 'camera' to 'map'" in node.log, camera)
    assert not poses
    mount = TransformStamped(child_frame_id="camera")
    mount.header.frame_id, mount.transform.translation.x, turn = "map", 10.0, mount.transform.rotation
    turn.x, turn.y, turn.z, turn.w = -0.5, 0.5, -0.5, 0.5
    buffer, broadcaster = tf2.Buffer(), tf2.StaticTransformBroadcaster(probe.node)
    _listener = tf2.TransformListener(buffer, probe.node)
    broadcaster.sendTransform(mount)
    probe.wait_for(lambda: poses and buffer.can_transform("map", "person", tf2.Time()), camera)
    assert poses[-1].header.frame_id == "map"
    assert point_of(poses[-1]) == pytest.approx((10 + shot.centre[2], 0, 0), abs=0.08)
    found = buffer.lookup_transform("camera", "person", tf2.Time()).transform.translation
    assert (found.x, found.y, found.z) == pytest.approx(shot.centre, abs=0.08)
