import runpy
from pathlib import Path

import pytest
import yaml

TYPES = {
    "rviz_default_plugins/Image": "sensor_msgs/msg/CompressedImage",
    "rviz_default_plugins/Pose": "geometry_msgs/msg/PoseStamped",
    "rviz_default_plugins/MarkerArray": "visualization_msgs/msg/MarkerArray",
}


def topics_in(config):
    displays = yaml.safe_load(Path(config).read_text())["Visualization Manager"]["Displays"]
    return {display["Topic"]["Value"]: TYPES[display["Class"]] for display in displays if "Topic" in display}


def test_each_display_has_a_topic_of_the_node_with_its_type(root, probe, start_node):
    start_node()
    wanted = {(t.replace("/drlis", probe.namespace), kind) for t, kind in topics_in(root / "config/track.rviz").items()}
    probe.wait_for(lambda: wanted <= {(topic, kinds[0]) for topic, kinds in probe.node.get_topic_names_and_types()})
    assert len(wanted) == len(TYPES)


@pytest.mark.parametrize(("namespace", "prefix"), [("left", "/left"), ("/a/b", "/a/b"), ("/", "")])
def test_the_viewer_moves_the_topics_to_its_namespace(root, namespace, prefix):
    pytest.importorskip("launch_ros")
    text = runpy.run_path(str(root / "launch/view.launch.py"))["config_for"](namespace, "debug_image")
    assert all(f"Value: {prefix}/{topic}\n" in text for topic in ("debug_image", "pose", "markers"))
