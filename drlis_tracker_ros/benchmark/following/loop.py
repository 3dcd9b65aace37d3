"""Connects the generated world to the code that the tracker and follower nodes run, on the world's clock."""

from __future__ import annotations

import logging
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from ...control.follow_controller import FollowController, VelocityCommand
from ...control.mounting import Mounting
from ...core.geometry import Box
from ...core.stamped_image import StampedImage
from ...core.tracker import Tracker
from ...localization.depth_images import TopicNames
from ...localization.locator import TargetLocation, TargetLocator
from ...settings import FollowerSettings, TrackerSettings
from ...sim.world import HEIGHT, RATE, WIDTH, RenderedView, World
from ...streaming.session import TrackingSession
from .sensors import CAMERA_INFO, SimulatedCamera

COMMAND_LAG = 2
"""The number of frames that a command takes to reach the wheels, which then lag by the world's `WHEEL_LAG`."""

log = logging.getLogger(__name__)


class LoopStep(NamedTuple):
    """The truth on one frame, and what the loop made of it."""

    view: RenderedView
    location: TargetLocation | None
    """The newest location of the target."""
    command: VelocityCommand | None
    state: str


def follow(
    world: World,
    tracker: Tracker,
    seconds: float,
    camera: SimulatedCamera,
    settings: FollowerSettings,
    target_height: float = 0.0,
) -> Iterator[LoopStep]:
    """Picks the world's target, arms the follower, and yields each frame before the world moves on.

    With a `target_height`, the range comes from that, and there is no depth.
    """
    session, controller = TrackingSession(tracker, 0, log.warning), FollowController(settings)
    locator = TargetLocator(TrackerSettings(target_height=target_height), TopicNames(), log.debug)
    locator.info, mounting, location = CAMERA_INFO, Mounting.looking_ahead(), None
    delayed_commands: deque[VelocityCommand | None] = deque([None] * COMMAND_LAG)
    session.request_target(world.target_box(0.0).intersection(Box(0, 0, WIDTH, HEIGHT)), 0)
    controller.arm(0.0)
    for _ in range(round(seconds * RATE)):
        view, now = world.shot(), world.time
        image, depth = camera.messages(view, now)
        if depth and not target_height:
            locator.depths.add(depth, now)
        if image:
            locator.freshness.add(image, now, now)
            if estimate := session.process_image(StampedImage(image)):
                locator.add_result(session.result(estimate, now))
        for location in locator.ready_locations(now):
            controller.take(locator.report(location, now), mounting, now)
        delayed_commands.append(controller.command(now))
        yield LoopStep(view, location, delayed_commands[-1], controller.state)
        if command := delayed_commands.popleft():
            world.command(*command)
        world.step()
