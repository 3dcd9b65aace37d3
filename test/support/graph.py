"""Helpers for tests that run a real node in a process of its own, and talk to it from this one."""

import signal
import subprocess
import time

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from drlis_tracker_ros import msg
from drlis_tracker_ros.core.decoding import stamp_of
from drlis_tracker_ros.ros.common import messages
from drlis_tracker_ros.ros.common.messages import box_message, image_message


def qos(reliable, depth=5):
    return QoSProfile(
        depth=depth, reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
    )


def header_at(index):
    """The header of frame `index` of a 30 Hz camera."""
    return messages.header_at(10**12 + index * 10**9 // 30, "camera")


def index_of(message):
    """The inverse of `header_at`: the frame that a message's stamp names."""
    return round((stamp_of(message) - 10**12) * 30 / 10**9)


class Process:
    """A child process whose output goes to the file `log`."""

    def __init__(self, command, log, **options):
        self._log = log
        with log.open("w") as stream:
            # The tests may run under nohup, whose SIGHUP a child would go on ignoring.
            options["preexec_fn"] = lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)
            self.popen = subprocess.Popen(command, stdout=stream, stderr=stream, cwd=log.parent, **options)

    @property
    def log(self):
        return self._log.read_text()

    def stop(self, number=signal.SIGINT):
        """Sends a signal, and returns the exit code."""
        self.popen.send_signal(number)
        try:
            return self.popen.wait(15)
        finally:
            self.popen.kill()


class Probe:
    """A node in the test's own process. It collects the tracker's boxes and statuses while the test waits."""

    def __init__(self, namespace):
        self.namespace = namespace
        self.node = rclpy.create_node("probe", namespace=namespace)
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self.node)
        self.boxes, self.statuses = self.listen(msg.Box, "box"), self.listen(msg.TrackingStatus, "status")
        self._clients = {}
        self._init_boxes = self.node.create_publisher(msg.Box, "init_box", 10)

    def listen(self, kind, topic):
        """Returns a list that grows with each message on the topic."""
        received = []
        self.node.create_subscription(kind, topic, received.append, 500)
        return received

    def wait_for(self, condition, each=lambda: None, seconds=30, rate=10):
        """Spins until `condition` holds, and calls `each` up to `rate` times a second meanwhile."""
        deadline, next_call = time.monotonic() + seconds, 0
        while not condition():
            assert time.monotonic() < deadline, "timed out"
            if time.monotonic() > next_call:
                each()
                next_call = time.monotonic() + 1 / rate
            self._executor.spin_once(0.02)

    def pass_time(self, seconds, each):
        end = time.monotonic() + seconds
        self.wait_for(lambda: time.monotonic() > end, each)

    def call(self, kind, service, request):
        """Calls a service as soon as it exists, and returns the response.

        Fast DDS drops a response if the server has not yet discovered the client, so an unanswered call is repeated.
        """
        if service not in self._clients:
            self._clients[service] = self.node.create_client(kind, service)
        client = self._clients[service]
        self.wait_for(client.service_is_ready)
        futures = []
        self.wait_for(
            lambda: any(future.done() for future in futures),
            lambda: futures.append(client.call_async(request)),
            rate=0.1,
        )
        return next(future for future in futures if future.done()).result()

    def send_box(self, box):
        self.wait_for(self._init_boxes.get_subscription_count)
        self._init_boxes.publish(box_message(box, Header()))

    def camera(self, reliable=True, topic="image"):
        return self.node.create_publisher(Image, topic, qos(reliable))

    def start_tracking(self, scene, send):
        """Repeats the first frame until the node answers it with a box."""
        self.statuses.clear()
        self.wait_for(lambda: self.statuses)
        self.boxes.clear()
        self.send_box(scene.box(0))
        self.wait_for(lambda: self.boxes, lambda: send(0))

    def answer(self, send, index):
        """Repeats one frame until the node publishes a status for it, and returns that status."""

        def answers():
            return [status for status in self.statuses if index_of(status) == index]

        self.wait_for(answers, lambda: send(index))
        return answers()[0]


def sender(publisher, scene):
    """Returns a function that publishes the scene's frame of a given index."""
    return lambda index: publisher.publish(image_message(scene.image(index), header_at(index)))
