"""How far and how fast the robot may drive before it comes too near to anything. Times are on the steady clock.

A place is a complex number, forward + i left, in metres. It counts from the middle of the robot, level with the camera.
"""

from __future__ import annotations

import cmath
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..localization.report import TargetReport
from ..settings import FollowerSettings
from .floor import FloorFinder
from .mounting import Array, Mounting
from .tuning import OBSTACLES, TUNING

Places = NDArray[np.complex128]

DEPTH, SCAN = "the depth image", "the scan"


class Reading(NamedTuple):
    """The obstacles that one sensor has last seen."""

    time: float
    places: Places = np.empty(0, complex)
    vanishing_distances: Array = np.empty(0)
    """For each place, the distance ahead at which it would pass out of the top or the bottom of the image."""
    delay: float = 0.0
    """Seconds by which the reading was already late when it arrived."""
    problem: str = ""
    """Why the reading cannot be trusted, if it cannot."""


class ObstacleMonitor:
    """Keeps the newest reading of each source of obstacles. A source that has once been there is always needed."""

    def __init__(self) -> None:
        self._readings: dict[str, Reading] = {}
        self._floor, self._half_view = FloorFinder(), 0.0
        self._depth_guards = False
        """Whether the depth has ever had enough readings over the path to be relied on."""
        self._passed: Places = np.empty(0, complex)
        """What has left the image at its sides. A door frame is out of view just when the robot might turn into it."""

    def problem(self, now: float) -> str:
        """Why the path ahead is unknown, or an empty text."""
        for source, reading in self._readings.items():
            if reading.problem or now - reading.time > TUNING.stale_after:
                return f"{source} {reading.problem or 'is stale'}"
        return ""

    def refuse_scan(self, problem: str, now: float) -> None:
        """Notes that there is a scanner, but that its scan cannot be used."""
        self._readings[SCAN] = Reading(now, problem=problem)

    def add_scan(self, scan: Any, rotation: Array, offset: Array, delay: float, now: float) -> None:
        """Takes in a `LaserScan`. `rotation` and `offset` lead from its frame to that of the places."""
        ranges = np.array(scan.ranges, float)
        ranges[ranges == -math.inf] = max(scan.range_min, 0.01)  # REP 117 marks what is too near in this way.
        angles = scan.angle_min + scan.angle_increment * np.arange(len(ranges))
        directions = np.array([1, 1j]) @ rotation[:2, :2] @ np.array([np.cos(angles), np.sin(angles)])
        has_reading = (ranges >= scan.range_min) & (ranges > 0)
        if not (abs(np.angle(directions)) < OBSTACLES.scan_sector).any():
            self.refuse_scan("does not look ahead", now)
        elif not has_reading.any():
            self.refuse_scan("has no readings", now)
        else:
            hits = has_reading & (ranges < (scan.range_max or math.inf))
            places = ranges[hits] * directions[hits] + complex(*offset[:2])
            self._readings[SCAN] = Reading(now, places, np.zeros(len(places)), delay)

    def add_depth(self, report: TargetReport, mounting: Mounting, settings: FollowerSettings, now: float) -> None:
        """Takes in the points of a report, if it has any. Depth is no source if it looks elsewhere."""
        left_edge, right_edge, top, bottom = report.view
        if not right_edge > left_edge:
            return
        half_view, time = math.atan(min(-left_edge, right_edge)), now - report.depth_age
        if abs(mounting.yaw) > half_view / 2:
            if DEPTH in self._readings:
                self._readings[DEPTH] = Reading(time, problem="does not look ahead")
            return
        points = np.asarray(report.points, float)
        if points.size % 3 or not np.isfinite(points).all():
            self._readings[DEPTH] = Reading(time, problem="has points that are no numbers")
            return
        points = points.reshape(-1, 3)
        is_blind = report.coverage < OBSTACLES.min_coverage and (
            self._depth_guards or len(points) > OBSTACLES.dense_points
        )
        if is_blind and not self._has_other_guard(settings):
            self._readings[DEPTH] = Reading(time, problem="shows nothing ahead, as when something is too near")
            return
        self._depth_guards |= report.coverage > OBSTACLES.good_coverage
        floor = self._floor.update(points, mounting)
        up, forward = floor.up if floor else mounting.rotation[2], mounting.rotation[0]
        forward = (forward - (forward @ up) * up) / math.sqrt(1 - (forward @ up) ** 2)
        rises = points @ up
        kept = rises < max(settings.robot_height - (floor.height if floor else 0.0), OBSTACLES.headroom)
        if floor:
            kept &= rises + floor.height > OBSTACLES.min_height + OBSTACLES.min_height_fraction * points[:, 2]
        points = points[kept]
        places = points @ (forward + 1j * np.cross(up, forward)) + 1j * mounting.position[1]
        # While the floor is unknown, the points at the image's lower edge may be floor, which has to pass out of view.
        travel = np.minimum(*(_travel_to_edge(points, forward, *edge) for edge in ((top, -1), (bottom, 1))))
        vanishing = places.real - travel if floor else np.zeros(len(places))
        self._half_view = half_view - abs(mounting.yaw)
        self._readings[DEPTH] = Reading(time, places, vanishing, report.delay)

    def forget_depth(self) -> None:
        """Starts afresh with another tracker, which may have another camera."""
        self._readings.pop(DEPTH, None)
        self._floor, self._depth_guards = FloorFinder(), False
        self.forget_passed()

    def forget_passed(self) -> None:
        self._passed = self._passed[:0]

    def move(self, metres: float, turn: float) -> None:
        """Carries what the depth camera has seen along with the robot's commanded motion."""
        if not (metres or turn) or not (reading := self._readings.get(DEPTH)):
            return
        rotation = cmath.rect(1, -turn)
        places = (reading.places - metres) * rotation
        self._readings[DEPTH] = reading._replace(places=places)
        near = np.concatenate([(self._passed - metres) * rotation, places])
        near = near[(abs(near) < OBSTACLES.memory_radius) & (abs(np.angle(near)) > self._half_view)]
        self._passed = near[np.unique((near / OBSTACLES.memory_cell).round(), return_index=True)[1]]

    def speed_limit(self, settings: FollowerSettings, turn_rate: float, now: float) -> float:
        """The speed from which the robot can still stop in time, on its present heading and on the one it turns to."""
        readings = [*self._readings.values(), Reading(now, self._passed, np.zeros(len(self._passed)))]
        limits = [math.inf if self._depth_guards or self._has_other_guard(settings) else OBSTACLES.unguarded_speed]
        for reading in readings:
            reaction = settings.latency + reading.delay + now - reading.time
            headings = 1, cmath.rect(1, -turn_rate * reaction)
            free = min(_free_distance(reading.places * one, reading.vanishing_distances, settings) for one in headings)
            braking = settings.deceleration * reaction
            limits.append(math.sqrt(braking**2 + 2 * settings.deceleration * max(free, 0.0)) - braking)
        return min(limits) if min(limits) > OBSTACLES.min_speed else 0.0

    def _has_other_guard(self, settings: FollowerSettings) -> bool:
        """Whether anything but the depth image keeps the robot off obstacles."""
        return SCAN in self._readings or settings.externally_guarded


def _travel_to_edge(points: Array, forward: Array, slope: float, side: int) -> Array:
    """How far the camera can move along `forward` until each point passes the image's edge at y / z = `slope`."""
    closing = side * (slope * forward[2] - forward[1])
    return np.asarray(side * (slope * points[:, 2] - points[:, 1]) / max(closing, 1e-6))


def _free_distance(places: Places, vanishing: Array, settings: FollowerSettings) -> float:
    """How far the robot can drive straight on, such that it keeps its margin and still sees what it has stopped for."""
    in_path = abs(places.imag) < settings.robot_width / 2 + OBSTACLES.side_margin
    in_path &= (places.real > settings.robot_front) & (places.real < OBSTACLES.max_distance)
    if not in_path.any():
        return math.inf
    ahead = places.real[in_path]
    # A trailing foot may pass out of view, as long as the body just behind it stays in view.
    steps = (ahead / OBSTACLES.step).astype(np.intp)
    span = round(OBSTACLES.object_depth / OBSTACLES.step)
    by_step = np.full(steps.max() + span + 1, math.inf)
    np.minimum.at(by_step, steps, vanishing[in_path])
    seen_until = np.lib.stride_tricks.sliding_window_view(by_step, span + 1).min(1)[steps]
    margin = settings.robot_front + settings.obstacle_margin + OBSTACLES.noise_margin
    return float((ahead - np.maximum(seen_until + OBSTACLES.view_margin, margin)).min())
