"""A depth camera that looks at three people who stand in the generated hall, and the nodes that go with it."""

import threading
import time
from contextlib import contextmanager

import cv2
import rclpy
from sensor_msgs.msg import CameraInfo, Image
from simulation import camera_info

from drlis_tracker_ros.ros.common.messages import header_at, image_message
from drlis_tracker_ros.sim.contents import PERSON_HEIGHT, Person
from drlis_tracker_ros.sim.world import World

PLACES = {"red": 3.6 + 1.1j, "yellow": 4.8 - 1.6j, "blue": 7.0 + 0j}
"""The nearest person is not the most central one."""
CLOTHES = {"yellow": ((40, 190, 230), (90, 90, 90)), "blue": ((190, 110, 40), (150, 190, 205))}
GONE = -5


class Hall:
    """Change `places` to move someone, or to take them out of view with `GONE`."""

    def __init__(self):
        self.places = dict(PLACES)
        people = [Person(self._walk(name), clothes) for name, clothes in CLOTHES.items()]
        self._world = World(self._walk("red"), board=False, people=people)

    def _walk(self, name):
        return lambda _: (self.places[name], PERSON_HEIGHT)

    def box(self, name):
        return World(self._walk(name), board=False).target_box(0)

    @contextmanager
    def filmed(self, namespace, rate=15, size=(640, 480)):
        """Publishes from a thread, so that the images go on while a test waits for something else."""
        node, done = rclpy.create_node("camera", namespace=namespace), threading.Event()
        images, depths = (node.create_publisher(Image, topic, 5) for topic in ("image", "depth"))
        infos = node.create_publisher(CameraInfo, "camera_info", 5)

        matrix = [value * size[0] / 640 for value in camera_info().k[:6]] + [0.0, 0.0, 1.0]

        def film():
            while not done.wait(1 / rate - time.monotonic() % (1 / rate)):
                view, header = self._world.shot(), header_at(time.time_ns(), "camera")
                infos.publish(CameraInfo(width=size[0], height=size[1], k=matrix))
                depths.publish(image_message(view.depth[::2, ::2], header))
                images.publish(image_message(cv2.resize(view.image, size), header))

        thread = threading.Thread(target=film)
        thread.start()
        try:
            yield self
        finally:
            done.set()
            thread.join()
            node.destroy_node()
