import cv2
import pytest
from geometry_msgs.msg import PoseStamped
from graph import header_at
from rclpy.serialization import serialize_message
from sensor_msgs.msg import CameraInfo, CompressedImage
from simulation import camera_info

from drlis_tracker_ros.core.decoding import box_of
from drlis_tracker_ros.ros.common.messages import image_message, jpeg_message
from drlis_tracker_ros.sim.world import World
from drlis_tracker_ros.viz.drawing import video_file


@pytest.mark.parametrize("transport", ["raw", "compressed"])
def test_a_video_holds_its_first_frame_for_the_box_and_then_plays(probe, scene, start_node, tmp_path, transport):
    with video_file(tmp_path / "clip.mp4", 30) as write:
        for index in range(60):
            write(scene.image(index))
    start_node(image_transport=transport)
    start_node(command="source", source=tmp_path / "clip.mp4", image_transport=transport)
    probe.wait_for(lambda: len(probe.statuses) > 2)
    probe.send_box(scene.box(0))
    probe.wait_for(lambda: any(box_of(box).iou(scene.box(58)) > 0.7 for box in probe.boxes))
    assert box_of(probe.boxes[1]).iou(scene.box(0)) > 0.7


@pytest.mark.parametrize(("recorded", "named"), [("", ""), ("/compressedDepth", ""), ("/compressedDepth",) * 2])
def test_a_bag_plays_with_its_depth_and_calibration(probe, start_node, tmp_path, recorded, named):
    from mcap.writer import Writer

    world, info = World(), CameraInfo(width=640, height=480, k=list(map(float, camera_info().k)))
    with (tmp_path / "run.mcap").open("wb") as stream:
        writer, channels = Writer(stream), {}
        writer.start("ros2")
        for index in range(20):
            info.header = header = header_at(index)
            view = world.shot()
            png = bytes(12) + cv2.imencode(".png", view.depth)[1].tobytes()
            compressed = CompressedImage(header=header, format="16UC1; compressedDepth png", data=png)
            messages = {
                "/cam/camera_info": info,
                "/cam/color/compressed": jpeg_message(view.image, header, 90),
                f"/cam/depth{recorded}": compressed if recorded else image_message(view.depth, header),
            }
            for topic, message in messages.items():
                schema = writer.register_schema(f"sensor_msgs/msg/{type(message).__name__}", "ros2msg", b"")
                channels[topic] = channels.get(topic) or writer.register_channel(topic, "cdr", schema)
                writer.add_message(channels[topic], index, serialize_message(message), index)
        writer.finish()

    names = ("-r", "image:=/cam/color", "-r", f"depth:=/cam/depth{named}")
    start_node(*names)
    start_node(*names, command="source", source=tmp_path / "run.mcap")
    poses = probe.listen(PoseStamped, "pose")
    probe.wait_for(lambda: probe.statuses)
    probe.send_box(view.box)
    probe.wait_for(lambda: len(poses) > 30)
    assert poses[-1].pose.position.z == pytest.approx(view.centre[2], rel=0.03)


def test_the_demo_scene_picks_its_own_target(probe, start_node):
    start_node()
    start_node(command="source")
    poses = probe.listen(PoseStamped, "pose")
    probe.wait_for(lambda: poses and poses[-1].pose.position.z > 3)
    assert poses[-1].header.frame_id == "camera"


@pytest.mark.parametrize(("source", "cause"), [(97, "cannot open camera 97"), ("/no/clip.mp4", "does not exist")])
def test_a_source_that_is_not_there_is_named(start_node, source, cause):
    assert cause in log_of_failed(start_node(command="source", source=source))


def log_of_failed(node):
    assert node.popen.wait(30) == 1
    assert "Traceback" not in node.log
    return node.log
