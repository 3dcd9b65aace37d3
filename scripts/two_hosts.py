"""Two hosts as network namespaces that are joined by one link. It needs root and iproute2.

python scripts/two_hosts.py [cut] [viewer]

cut: the camera is on one host and the tracker on the other, and the link is down for 5 s.
viewer: both are on one host, and the other watches over a slow link that drops what it cannot queue.
"""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from statistics import median, quantiles

import rclpy
from geometry_msgs.msg import PoseStamped
from rclpy.node import Node
from sensor_msgs.msg import CompressedImage
from visualization_msgs.msg import MarkerArray

from drlis_tracker_ros.benchmark.footage import VGA, walk
from drlis_tracker_ros.ros.benchmark.camera import BenchmarkCamera, play
from drlis_tracker_ros.ros.common.resources import NodeResources
from drlis_tracker_ros.ros.common.subprocesses import node_process
from drlis_tracker_ros.ros.common.transport import NEWEST_BEST_EFFORT, NEWEST_RELIABLE, large_image_profile

CUT_SECONDS, WATCH_SECONDS = 5.0, 10.0
UDP_ONLY = ["env", "-u", "FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_BUILTIN_TRANSPORTS=UDPv4"]
LINKS = {"short queue": "rate 500kbit burst 8k limit 60k", "long queue": "rate 500kbit burst 8k limit 5m"}


def run(command: str) -> None:
    subprocess.run(command.split(), check=True)


def connect(host: str) -> None:
    for step in ("link set lo up", "link set link0 up", "route add 224.0.0.0/4 dev link0"):
        run(f"ip -n {host} {step}")


@contextmanager
def hosts() -> Iterator[list[str]]:
    names = [f"drlis{os.getpid()}{side}" for side in "ab"]
    with ExitStack() as stack:
        for name in names:
            run(f"ip netns add {name}")
            stack.callback(run, f"ip netns delete {name}")
        run(f"ip link add name link0 netns {names[0]} type veth peer name link0 netns {names[1]}")
        for number, name in enumerate(names, 1):
            run(f"ip -n {name} address add 10.77.0.{number}/24 dev link0")
            connect(name)
        yield names


@contextmanager
def on(host: str, *arguments: str) -> Iterator[subprocess.Popen]:
    with subprocess.Popen(["ip", "netns", "exec", host, *UDP_ONLY, sys.executable, *arguments]) as other:
        try:
            yield other
        finally:
            other.terminate()


def cut(resources: NodeResources, other: str) -> None:
    camera = BenchmarkCamera(resources, "drlis", walk(VGA), jpeg=True)
    with on(other, "-m", "drlis_tracker_ros", "node", "--ros-args", "-p", "image_transport:=compressed"):
        play(resources, [camera.send_image_and_first_box], lambda: len(camera.boxes) > 60)
        run(f"ip -n {other} link set link0 down")
        play(resources, [camera.send_image], CUT_SECONDS)
        connect(other)
        restored, camera.boxes = time.monotonic(), []
        play(resources, [camera.send_image], lambda: sum(latency < 200 for _, latency in camera.boxes) > 30)
    fresh = next(arrived for arrived, latency in camera.boxes if latency < 200)
    print(f"fresh boxes came {fresh - restored:.2f} s after the link was back")


def viewer(resources: NodeResources, other: str) -> None:
    def report(name: str) -> None:
        camera.reset_counts()
        play(resources, [camera.send_image], WATCH_SECONDS)
        latencies = [latency for _, latency in camera.boxes]
        figures = f"median {median(latencies):.2f} ms, p99 {quantiles(latencies, n=100)[-1]:.2f} ms"
        print(f"{name}: {len(latencies)} boxes for {camera.sent} frames, {figures}", flush=True)

    camera = BenchmarkCamera(resources, "drlis", walk(VGA))
    del os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"]  # the camera has it, and the node is at its defaults
    with node_process("node", quiet=True, tracker="drlis", horizontal_fov=70, target_height=1.7):
        play(resources, [camera.send_image_and_first_box], lambda: len(camera.boxes) > 90)
        report("no viewer")
        for name, link in LINKS.items():
            for reliability in ("best_effort", "reliable"):
                with on(other, __file__, "watch", reliability):
                    play(resources, [camera.send_image], lambda: resources.node.count_subscribers("/drlis/markers"))
                    run(f"tc qdisc add dev link0 root tbf {link}")
                    play(resources, [camera.send_image], 3.0)
                    report(f"a {reliability} viewer, {name}")
                    run("tc qdisc delete dev link0 root")
                play(resources, [camera.send_image], lambda: not resources.node.count_subscribers("/drlis/markers"))
        report("no viewer")


def watch(resources: NodeResources, reliability: str) -> None:
    """What config/track.rviz subscribes to."""
    qos, images = NEWEST_RELIABLE if reliability == "reliable" else NEWEST_BEST_EFFORT, []
    resources.subscribe(CompressedImage, "/drlis/debug_image/compressed", lambda _: images.append(1), qos)
    resources.subscribe(PoseStamped, "/drlis/pose", lambda _: None, qos)
    resources.subscribe(MarkerArray, "/drlis/markers", lambda _: None, qos)
    play(resources, [lambda: None], lambda: not rclpy.ok())
    print(f"  the viewer got {len(images)} images", flush=True)


def main(arguments: list[str]) -> None:
    if len(arguments) == 2 and arguments[1] not in ("cut", "viewer"):  # inside a namespace
        rclpy.init(args=[])
        {"cut": cut, "viewer": viewer, "watch": watch}[arguments[0]](NodeResources(Node(arguments[0])), arguments[1])
        return
    graph = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET", "FASTRTPS_DEFAULT_PROFILES_FILE": str(large_image_profile())}
    for name in arguments or ("cut", "viewer"):
        with hosts() as (here, other):
            command = ["ip", "netns", "exec", here, *UDP_ONLY * (name == "cut"), sys.executable, __file__, name, other]
            subprocess.run(command, env=os.environ | graph, check=True)


if __name__ == "__main__":
    main(sys.argv[1:])
