"""The generated scene in three dimensions: a round hall, seen in colour and depth from a robot that obeys commands."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from ..frame import Pixels
from ..geometry import Box
from .painting import PASSER_BY, TARGET, draw_person, hang_pictures, textured
from .scene import HEIGHT, RATE, WIDTH

FOCAL = 460.0
RADIUS = 14.0
"""Metres, as are all lengths here. Places on the floor are complex numbers: the robot starts at 0, facing 1."""
TEXELS = 60
"""To a metre."""
WALL_HEIGHT = 6.0
STATURE, BREADTH = 1.7, 0.68
SPEED = 0.8
BOARD_WIDTH, BOARD_HEIGHT, BOARD_SPEED = 2.0, 2.1, 1.8
BOARD_CROSSES = 6.5
"""Seconds into each lap."""
WHEEL_LAG, COMMAND_TIMEOUT = 0.1, 0.5
"""Seconds."""

Walk = Callable[[float], tuple[complex, float]]
"""From the time to where the target is, and how tall."""

_TURNS = np.linspace(0, math.tau, 600)
_LAP = 5.8 - (2.7 + 0.4 * np.cos(3 * _TURNS)) * np.exp(1j * _TURNS)
_LAP_TIMES = np.append(0, abs(np.diff(_LAP)).cumsum()) / SPEED
_ACROSS = ((np.arange(WIDTH) + 0.5 - WIDTH / 2) / FOCAL).astype(np.float32)
_DOWN = ((np.arange(HEIGHT) + 0.5 - HEIGHT / 2) / FOCAL).astype(np.float32)[:, None]


def lap(time: float) -> tuple[complex, float]:
    """A winding round that stays in view of a robot that does not move."""
    return complex(np.interp(time % _LAP_TIMES[-1], _LAP_TIMES, _LAP)), STATURE


class Shot(NamedTuple):
    image: Pixels
    depth: Pixels
    """Millimetres, with noise and holes."""
    box: Box
    """The target's, hidden or not."""
    centre: tuple[float, float, float]
    """The target's, in the optical frame."""
    visible: float


class World:
    def __init__(self, walk: Walk = lap, camera_height: float = 0.85, board: bool = True) -> None:
        self.walk, self.camera_height, self._has_board = walk, camera_height, board
        self.time, self.place, self.heading = 0.0, 0j, 0.0
        self.speed = self._turn = 0.0
        self._command, self._command_age = (0.0, 0.0), 0.0
        rng = np.random.default_rng(0)
        self._wall = textured(rng, 22 * TEXELS, round(WALL_HEIGHT * TEXELS), (195, 210, 215))  # a quarter of it
        hang_pictures(self._wall[120:], rng)
        self._floor = textured(rng, 4 * TEXELS, 4 * TEXELS, (115, 135, 150))
        self._floor[::TEXELS] = self._floor[:, ::TEXELS] = (95, 112, 128)
        self._board = textured(rng, 240, 250, (150, 158, 165))
        self._board[25::50] = (110, 115, 120)
        self._noise = (rng.normal(1e3, 4, (HEIGHT + 16, WIDTH)) * (rng.random((HEIGHT + 16, WIDTH)) > 0.05)).astype(
            "f4"
        )

    def command(self, speed: float, turn: float) -> None:
        self._command, self._command_age = (speed, turn), 0.0

    def step(self) -> None:
        """One frame later."""
        speed, turn = self._command if self._command_age < COMMAND_TIMEOUT else (0.0, 0.0)
        grip = 1 - math.exp(-1 / RATE / WHEEL_LAG)
        self.speed, self._turn = self.speed + grip * (speed - self.speed), self._turn + grip * (turn - self._turn)
        self.heading += self._turn / RATE
        self.place += self.speed / RATE * self._facing
        self.time, self._command_age = self.time + 1 / RATE, self._command_age + 1 / RATE

    @property
    def distance(self) -> float:
        return abs(self.walk(self.time)[0] - self.place)

    @property
    def _facing(self) -> complex:
        return complex(math.cos(self.heading), math.sin(self.heading))

    def shot(self) -> Shot:
        image, depth = self._hall()
        place, height = self.walk(self.time)
        ahead, box = self._project(place, BREADTH, height)
        other = self._project(5.8 + 5.5 * 1j ** (0.2 + 0.07 * self.time), BREADTH, STATURE)
        board = self._project(self._board_place(), BOARD_WIDTH, BOARD_HEIGHT) if self._has_board else (0.0, box)
        things = [(ahead, box, TARGET), (*other, PASSER_BY), (*board, None)]
        for away, region, clothes in sorted((thing for thing in things if thing[0] > 0.2), key=lambda thing: -thing[0]):
            if clothes:
                draw_person(image, region, 6 * self.time, clothes)
                draw_person(depth, region, 6 * self.time, clothes, (away,))
            else:
                self._draw_board(image, depth, region, away)
        shown = box.intersection(Box(0, 0, WIDTH, HEIGHT)).width * (ahead > 0.2)
        hidden = box.intersection(board[1]).width if 0.2 < board[0] < ahead else 0.0
        shift = round(self.time * RATE) % 16
        millimetres = (depth * self._noise[shift : shift + HEIGHT]).astype(np.uint16)
        centre = (box.centre[0] - WIDTH / 2) * ahead / FOCAL, self.camera_height - height / 2, ahead
        return Shot(image, millimetres, box, centre, round(max(shown - hidden, 0.0) / box.width, 6))

    def _project(self, place: complex, width: float, height: float) -> tuple[float, Box]:
        """How far ahead a flat thing stands, and its box."""
        seen = (place - self.place) / self._facing
        scale = FOCAL / max(seen.real, 0.01)
        left, top = -seen.imag - width / 2, self.camera_height - height
        return seen.real, Box(WIDTH / 2 + scale * left, HEIGHT / 2 + scale * top, scale * width, scale * height)

    def _board_place(self) -> complex:
        """It is wheeled across the path, just behind the target."""
        behind, there = (self.walk(BOARD_CROSSES - earlier)[0] for earlier in (1.0, 0.0))
        sideways = 1j * (there - behind) / abs(there - behind)
        return behind + sideways * BOARD_SPEED * float(self.time % _LAP_TIMES[-1] - BOARD_CROSSES)

    def _draw_board(self, image: Pixels, depth: Pixels, box: Box, away: float) -> None:
        x, y, width, height = (round(value) for value in box.intersection(Box(0, 0, WIDTH, HEIGHT)))
        area = np.s_[y : y + height, x : x + width]
        if image[area].size:
            across, down = box.width / self._board.shape[1], box.height / self._board.shape[0]
            placing = np.array([[across, 0, box.x - x], [0, down, box.y - y]])
            image[area] = cv2.warpAffine(
                self._board, placing, image[area].shape[1::-1], borderMode=cv2.BORDER_REPLICATE
            )
            depth[area] = away

    def _hall(self) -> tuple[Pixels, Pixels]:
        rays, start = self._facing * (1 - 1j * _ACROSS), self.place - 5
        along, lengths = (start * rays.conj()).real, abs(rays) ** 2
        wall = ((np.sqrt(abs(along**2 + lengths * (RADIUS**2 - abs(start) ** 2))) - along) / lengths).astype("f4")
        floor = (self.camera_height / _DOWN.clip(1e-3)).astype("f4")
        around = np.tile((-TEXELS * RADIUS * np.angle(start + wall * rays)).astype("f4") % 1320, (HEIGHT, 1))
        up = (TEXELS * (WALL_HEIGHT - self.camera_height + wall * _DOWN)).astype("f4")
        image = cv2.remap(self._wall, around, up, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
        lower = slice(HEIGHT // 2, None)
        spots = (TEXELS * (self.place + floor[lower].clip(max=2 * RADIUS) * rays)).astype(np.complex64)
        tiles = cv2.remap(self._floor, spots.real, spots.imag, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
        cv2.copyTo(tiles, (floor[lower] < wall).view(np.uint8), image[lower])
        return image, np.minimum(wall, floor)
