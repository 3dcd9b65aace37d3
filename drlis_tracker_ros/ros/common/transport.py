"""The quality-of-service profiles of the topics, and the Fast DDS profile for large images."""

from __future__ import annotations

import os
import sys
from pathlib import Path

from rclpy.duration import Duration
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

RELIABLE_QUEUE = QoSProfile(depth=10, reliability=ReliabilityPolicy.RELIABLE)
NEWEST_RELIABLE = QoSProfile(depth=1, reliability=ReliabilityPolicy.RELIABLE)
NEWEST_BEST_EFFORT = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
RECORDED_IMAGES = QoSProfile(depth=10, reliability=ReliabilityPolicy.RELIABLE, lifespan=Duration(seconds=86_413))
"""The source node publishes a recording or the demo with this profile. Its odd lifespan marks the publisher.

A subscriber learns a publisher's profile together with its existence, and no name or remapping can change it.
"""

PROFILE = Path("share/drlis_tracker_ros/config/fastdds_large_images.xml")


def large_image_profile() -> Path:
    """The path of the Fast DDS profile that lets a camera send large images, wherever colcon or pip installed it."""
    prefixes = [*filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)), sys.prefix]
    return next((prefix / PROFILE for prefix in map(Path, prefixes) if (prefix / PROFILE).exists()), PROFILE)
