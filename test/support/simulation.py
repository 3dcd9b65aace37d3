"""Runs the generated scene, the real tracker, the locator and the controller in one loop, on the scene's clock."""

from collections import deque
from types import SimpleNamespace
from typing import NamedTuple

from images import header, raw

from drlis_tracker_ros import Box
from drlis_tracker_ros.control.follow_controller import (
    FollowController,
    TargetObservation,
    optical_to_base,
    project_to_ground,
)
from drlis_tracker_ros.core.decoding import stamp_of
from drlis_tracker_ros.core.stamped_image import StampedImage
from drlis_tracker_ros.localization.locator import TargetLocator, TopicNames
from drlis_tracker_ros.settings import FollowerSettings, TrackerSettings
from drlis_tracker_ros.sim.pillar_scene import HEIGHT, RATE, WIDTH
from drlis_tracker_ros.sim.world import FOCAL
from drlis_tracker_ros.streaming.session import TrackingSession

LATENCY = 2
"""The number of frames that a command takes to reach the wheels."""


def camera_info(k=(FOCAL, 0, WIDTH / 2 - 0.5, 0, FOCAL, HEIGHT / 2 - 0.5, 0, 0, 1), **fields):
    roi = SimpleNamespace(x_offset=0, y_offset=0, width=0, height=0)
    plain = {"width": WIDTH, "height": HEIGHT, "d": [], "distortion_model": "", "binning_x": 0, "binning_y": 0}
    return SimpleNamespace(**{"k": k, "p": [0] * 12, "roi": roi, **plain, **fields})


def depth_image(samples, stamp=0, frame_id="camera", **fields):
    (height, width), kind = samples.shape, samples.dtype
    plain = {"encoding": "32FC1" if kind.kind == "f" else "16UC1", "is_bigendian": kind.byteorder == ">"}
    shape = {"width": width, "height": height, "step": width * kind.itemsize}
    return SimpleNamespace(**{"header": header(stamp, frame_id), "data": samples.tobytes(), **plain, **shape, **fields})


class LoopStep(NamedTuple):
    """The truth on one frame, and the point, command and state that the loop produced."""

    time: float
    distance: float
    visible: float
    centre: tuple
    point: tuple | None
    command: tuple | None
    state: str


def follow(world, tracker, seconds, depth=True, target_height=0.0, **limits):
    """Follows the world's target for this long, and returns one LoopStep for each frame."""
    session, controller = TrackingSession(tracker, 0, print), FollowController(FollowerSettings(**limits))
    locator = TargetLocator(TrackerSettings(target_height=target_height), TopicNames(), print)
    locator.info, delayed_commands, steps = camera_info(), deque([None] * LATENCY), []
    session.request_target(world.shot().box.intersection(Box(0, 0, WIDTH, HEIGHT)), 0)
    controller.arm(0.0)
    for _ in range(round(seconds * RATE)):
        view, now = world.shot(), world.time
        stamp = round(1e9 * (100 + now))
        if depth:
            locator.add_depth(depth_image(view.depth, stamp), now)
        locator.add_result(session.result(session.process_image(StampedImage(raw(view.image, stamp=stamp))), now))
        ((result, bearing, metres),) = locator.ready_locations(now)
        if bearing:
            place = project_to_ground(optical_to_base(bearing, 0.0), metres)
            controller.observe(TargetObservation(stamp_of(result), now, result.estimate.confidence, *place))
        else:
            controller.stop("lost")
        delayed_commands.append(controller.command(now))
        point = metres and tuple(metres * part for part in bearing)
        steps.append(
            LoopStep(now, world.distance, view.visible, view.centre, point, delayed_commands[-1], controller.state)
        )
        if command := delayed_commands.popleft():
            world.command(*command)
        world.step()
    return steps
