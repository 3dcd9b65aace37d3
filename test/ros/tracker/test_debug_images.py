"""The annotated images that the tracker node publishes."""

import time

import cv2
from graph import sender
from sensor_msgs.msg import CompressedImage

from drlis_tracker_ros.core.decoding import decode


def test_the_compressed_debug_image_keeps_to_its_rate_even_while_idle(probe, scene, start_node):
    start_node(debug_rate=2)
    pictures, send = probe.listen(CompressedImage, "debug_image/compressed"), sender(probe.camera(), scene)
    probe.wait_for(lambda: pictures, lambda: send(0))
    began, pictures[:] = time.monotonic(), []
    probe.wait_for(lambda: len(pictures) == 4, lambda: send(0))
    assert time.monotonic() - began > 1.3
    assert cv2.absdiff(decode(pictures[-1]).bgr(), scene.image(0))[40:].mean() < 5
