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

from drlis_tracker_ros.benchmark.camera import Camera, play
from drlis_tracker_ros.benchmark.footage import VGA, walk
from drlis_tracker_ros.ros.children import child
from drlis_tracker_ros.ros.ports import Ports
from drlis_tracker_ros.ros.transport import NEWEST_BEST_EFFORT, NEWEST_RELIABLE, large_image_profile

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


def cut(ports: Ports, other: str) -> None:
    camera = Camera(ports, "drlis", walk(VGA), jpeg=True)
    with on(other, "-m", "drlis_tracker_ros", "node", "--ros-args", "-p", "image_transport:=compressed"):
        play(ports, [camera.offer], lambda: len(camera.answers) > 60)
        run(f"ip -n {other} link set link0 down")
        play(ports, [camera.send], CUT_SECONDS)
        connect(other)
        mended, camera.answers = time.monotonic(), []
        play(ports, [camera.send], lambda: sum(delay < 200 for _, delay in camera.answers) > 30)
    fresh = next(came for came, delay in camera.answers if delay < 200)
    print(f"fresh boxes came {fresh - mended:.2f} s after the link was back")


def viewer(ports: Ports, other: str) -> None:
    def report(name: str) -> None:
        camera.sent, camera.answers = 0, []
        play(ports, [camera.send], WATCH_SECONDS)
        delays = [delay for _, delay in camera.answers]
        figures = f"median {median(delays):.2f} ms, p99 {quantiles(delays, n=100)[-1]:.2f} ms"
        print(f"{name}: {len(delays)} boxes for {camera.sent} frames, {figures}", flush=True)

    camera = Camera(ports, "drlis", walk(VGA))
    del os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"]  # the camera has it, and the node is at its defaults
    with child("node", quiet=True, tracker="drlis", horizontal_fov=70, target_height=1.7):
        play(ports, [camera.offer], lambda: len(camera.answers) > 90)
        report("no viewer")
        for name, link in LINKS.items():
            for reliability in ("best_effort", "reliable"):
                with on(other, __file__, "watch", reliability):
                    play(ports, [camera.send], lambda: ports.node.count_subscribers("/drlis/markers"))
                    run(f"tc qdisc add dev link0 root tbf {link}")
                    play(ports, [camera.send], 3.0)
                    report(f"a {reliability} viewer, {name}")
                    run("tc qdisc delete dev link0 root")
                play(ports, [camera.send], lambda: not ports.node.count_subscribers("/drlis/markers"))
        report("no viewer")


def watch(ports: Ports, reliability: str) -> None:
    """What config/track.rviz subscribes to."""
    qos, pictures = NEWEST_RELIABLE if reliability == "reliable" else NEWEST_BEST_EFFORT, []
    ports.subscribe(CompressedImage, "/drlis/debug_image/compressed", lambda _: pictures.append(1), qos)
    ports.subscribe(PoseStamped, "/drlis/pose", lambda _: None, qos)
    ports.subscribe(MarkerArray, "/drlis/markers", lambda _: None, qos)
    play(ports, [lambda: None], lambda: not rclpy.ok())
    print(f"  the viewer got {len(pictures)} pictures", flush=True)


def main(arguments: list[str]) -> None:
    if len(arguments) == 2 and arguments[1] not in ("cut", "viewer"):  # inside a namespace
        rclpy.init(args=[])
        {"cut": cut, "viewer": viewer, "watch": watch}[arguments[0]](Ports(Node(arguments[0])), arguments[1])
        return
    graph = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET", "FASTRTPS_DEFAULT_PROFILES_FILE": str(large_image_profile())}
    for name in arguments or ("cut", "viewer"):
        with hosts() as (here, other):
            command = ["ip", "netns", "exec", here, *UDP_ONLY * (name == "cut"), sys.executable, __file__, name, other]
            subprocess.run(command, env=os.environ | graph, check=True)


if __name__ == "__main__":
    main(sys.argv[1:])
