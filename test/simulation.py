"""The generated scene, the real tracker, the locator and the pilot in one loop, on the scene's own clock."""

from collections import deque
from types import SimpleNamespace
from typing import NamedTuple

from images import header, raw

from drlis_tracker_ros import Box
from drlis_tracker_ros.following.locator import Locator, Topics
from drlis_tracker_ros.following.pilot import Pilot, Sight, from_optical, over_ground
from drlis_tracker_ros.session import Session
from drlis_tracker_ros.settings import FollowerSettings, Settings
from drlis_tracker_ros.sources.decoding import stamp_of
from drlis_tracker_ros.sources.scene import HEIGHT, RATE, WIDTH
from drlis_tracker_ros.sources.world import FOCAL

LATENCY = 2
"""Frames from a command to the wheels."""


def camera_info(k=(FOCAL, 0, WIDTH / 2 - 0.5, 0, FOCAL, HEIGHT / 2 - 0.5, 0, 0, 1), **fields):
    roi = SimpleNamespace(x_offset=0, y_offset=0, width=0, height=0)
    plain = {"width": WIDTH, "height": HEIGHT, "d": [], "distortion_model": "", "binning_x": 0, "binning_y": 0}
    return SimpleNamespace(**{"k": k, "p": [0] * 12, "roi": roi, **plain, **fields})


def depth_image(samples, stamp=0, frame_id="camera", **fields):
    (height, width), kind = samples.shape, samples.dtype
    plain = {"encoding": "32FC1" if kind.kind == "f" else "16UC1", "is_bigendian": kind.byteorder == ">"}
    shape = {"width": width, "height": height, "step": width * kind.itemsize}
    return SimpleNamespace(**{"header": header(stamp, frame_id), "data": samples.tobytes(), **plain, **shape, **fields})


class Moment(NamedTuple):
    time: float
    distance: float
    visible: float
    centre: tuple
    point: tuple | None
    command: tuple | None
    state: str


def follow(world, tracker, seconds, depth=True, target_height=0.0, **limits):
    session, pilot = Session(tracker, 0, print), Pilot(FollowerSettings(**limits))
    locator = Locator(Settings(target_height=target_height), Topics(), print)
    locator.info, on_the_way, moments = camera_info(), deque([None] * LATENCY), []
    session.take_box(world.shot().box.intersection(Box(0, 0, WIDTH, HEIGHT)), 0)
    pilot.arm(0.0)
    for _ in range(round(seconds * RATE)):
        shot, now = world.shot(), world.time
        stamp = round(1e9 * (100 + now))
        if depth:
            locator.take_depth(depth_image(shot.depth, stamp), now)
        locator.take_result(session.result(session.take_image(raw(shot.image, stamp=stamp)), now))
        ((result, bearing, metres),) = locator.fixes(now)
        if bearing:
            place = over_ground(from_optical(bearing, 0.0), metres)
            pilot.see(Sight(stamp_of(result), now, result.estimate.confidence, *place))
        else:
            pilot.stop("lost")
        on_the_way.append(pilot.command(now))
        point = metres and tuple(metres * part for part in bearing)
        moments.append(Moment(now, world.distance, shot.visible, shot.centre, point, on_the_way[-1], pilot.state))
        if command := on_the_way.popleft():
            world.command(*command)
        world.step()
    return moments
