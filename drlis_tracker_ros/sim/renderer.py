"""Draws the generated world as a level pinhole camera sees it. The world is a round hall with a tiled floor."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from ..core.frame import Pixels
from ..core.geometry import Box
from .textures import Clothes, CutOuts, draw_person, hang_pictures, textured

WIDTH, HEIGHT = 640, 480
FOCAL = 460.0
"""The focal length, in pixels."""
IMAGE = Box(0, 0, WIDTH, HEIGHT)
NEAR_PLANE = 0.2
"""Nothing is drawn that is fewer metres than this ahead of the camera."""

HALL_CENTRE, HALL_RADIUS, WALL_HEIGHT = 5, 14.0, 6.0
"""In metres. The centre lies straight ahead of the robot's starting place."""
TEXELS_PER_METRE = 60
WALL_TEXELS = 22 * TEXELS_PER_METRE
"""The width of the wall's texture, which repeats four times around the hall."""
NOISE_PATTERNS = 16
"""The noise repeats after this many frames."""

# The tangent of the angle between the optical axis and each column of the image, and each row.
_COLUMN_SLOPES = ((np.arange(WIDTH) + 0.5 - WIDTH / 2) / FOCAL).astype(np.float32)
_ROW_SLOPES = ((np.arange(HEIGHT) + 0.5 - HEIGHT / 2) / FOCAL).astype(np.float32)[:, None]


class Viewpoint(NamedTuple):
    """Where the camera is: its place on the floor, its heading in radians, and its height in metres."""

    place: complex
    heading: float
    height: float

    @property
    def forward(self) -> complex:
        return complex(math.cos(self.heading), math.sin(self.heading))

    def project(self, place: complex, width: float, height: float) -> tuple[float, Box]:
        """Returns how many metres ahead an upright rectangle stands, and its box in the image."""
        relative = (place - self.place) / self.forward
        scale = FOCAL / max(relative.real, 0.01)
        left, top = -relative.imag - width / 2, self.height - height
        return relative.real, Box(WIDTH / 2 + scale * left, HEIGHT / 2 + scale * top, scale * width, scale * height)


class Sprite(NamedTuple):
    """A person or an obstacle, projected into the image."""

    depth: float
    """Metres ahead of the camera."""
    box: Box
    clothes: Clothes | CutOuts | None = None
    """None for an obstacle."""
    gait: float = 0.0
    """The phase of a person's stride, in radians."""


class Renderer:
    """Draws sprites over the hall. The hall and the obstacles are not drawn afresh while they stand still."""

    def __init__(self, picture_height: float) -> None:
        self._rng = rng = np.random.default_rng(0)
        self._wall = textured(rng, WALL_TEXELS, round(WALL_HEIGHT * TEXELS_PER_METRE), (195, 210, 215))
        hang_pictures(self._wall, round((WALL_HEIGHT - picture_height) * TEXELS_PER_METRE), rng)
        self._floor = textured(rng, 4 * TEXELS_PER_METRE, 4 * TEXELS_PER_METRE, (115, 135, 150))
        self._floor[::TEXELS_PER_METRE] = self._floor[:, ::TEXELS_PER_METRE] = (95, 112, 128)
        self._panel = textured(rng, 240, 250, (150, 158, 165))
        self._panel[25::50] = (110, 115, 120)
        self._last_hall: tuple[Viewpoint, Pixels, Pixels] | None = None
        self._last_panels: dict[Box, Pixels] = {}

    def colour(self, viewpoint: Viewpoint, sprites: Iterable[Sprite]) -> Pixels:
        """Returns a new BGR image."""
        image, panels = self._hall(viewpoint)[0].copy(), {}
        for _, box, clothes, gait in _far_to_near(sprites):
            if clothes:
                draw_person(image, box, gait, clothes)
            elif (area := image[_covered_area(box)]).size:
                panels[box] = self._last_panels[box] if box in self._last_panels else self._warped_panel(box, area)
                area[:] = panels[box]
        self._last_panels = panels
        return image

    def depth(self, viewpoint: Viewpoint, sprites: Iterable[Sprite], frame_number: int) -> Pixels:
        """Returns a depth image in millimetres, with the noise and the holes of a real sensor."""
        metres = self._hall(viewpoint)[1].copy()
        for depth, box, clothes, gait in _far_to_near(sprites):
            if clothes:
                draw_person(metres, box, gait, clothes, (depth,))
            else:
                metres[_covered_area(box)] = depth
        first_row = frame_number % NOISE_PATTERNS
        return np.asarray(metres * self._noisy_scale[first_row : first_row + HEIGHT], np.uint16)

    def with_noise(self, image: Pixels, frame_number: int) -> Pixels:
        """Adds a sensor's faint noise to `image`, without which a still scene would look like a frozen camera."""
        first_row = frame_number % NOISE_PATTERNS
        return cv2.add(image, self._colour_noise[first_row : first_row + HEIGHT], dst=image)

    @cached_property
    def _colour_noise(self) -> Pixels:
        return np.random.default_rng(1).integers(0, 3, (HEIGHT + NOISE_PATTERNS, WIDTH, 3), np.uint8)

    @cached_property
    def _noisy_scale(self) -> Pixels:
        """Millimetres to a metre at each pixel: 1000 with 0.4% of noise, and 0 in the 5% that are holes."""
        shape = HEIGHT + NOISE_PATTERNS, WIDTH
        return (self._rng.normal(1e3, 4, shape) * (self._rng.random(shape) > 0.05)).astype(np.float32)

    def _warped_panel(self, box: Box, area: Pixels) -> Pixels:
        """Stretches the obstacles' texture over `box`, and returns the part that falls on `area` of the image."""
        rows, columns = _covered_area(box)
        scale_x, scale_y = box.width / self._panel.shape[1], box.height / self._panel.shape[0]
        matrix = np.array([[scale_x, 0, box.x - columns.start], [0, scale_y, box.y - rows.start]])
        return cv2.warpAffine(self._panel, matrix, area.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)

    def _hall(self, viewpoint: Viewpoint) -> tuple[Pixels, Pixels]:
        """Returns the empty hall's image and its depth in metres. Both are cached, so copy them before drawing."""
        if not self._last_hall or self._last_hall[0] != viewpoint:
            self._last_hall = viewpoint, *self._cast_rays(viewpoint)
        return self._last_hall[1:]

    def _cast_rays(self, viewpoint: Viewpoint) -> tuple[Pixels, Pixels]:
        """Finds where each column's ray meets the wall and each row's meets the floor, and samples the textures."""
        rays, origin = viewpoint.forward * (1 - 1j * _COLUMN_SLOPES), viewpoint.place - HALL_CENTRE
        along, squared_lengths = (origin * rays.conj()).real, abs(rays) ** 2
        root = np.sqrt(abs(along**2 + squared_lengths * (HALL_RADIUS**2 - abs(origin) ** 2)))
        wall_depth = ((root - along) / squared_lengths).astype(np.float32)
        floor_depth = (viewpoint.height / _ROW_SLOPES.clip(1e-3)).astype(np.float32)

        arc = (-TEXELS_PER_METRE * HALL_RADIUS * np.angle(origin + wall_depth * rays)).astype(np.float32)
        wall_x = np.tile(arc % WALL_TEXELS, (HEIGHT, 1))
        wall_y = (TEXELS_PER_METRE * (WALL_HEIGHT - viewpoint.height + wall_depth * _ROW_SLOPES)).astype(np.float32)
        image = cv2.remap(self._wall, wall_x, wall_y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)

        below_horizon = slice(HEIGHT // 2, None)
        places = viewpoint.place + floor_depth[below_horizon].clip(max=2 * HALL_RADIUS) * rays
        texels = (TEXELS_PER_METRE * places).astype(np.complex64)
        floor = cv2.remap(self._floor, texels.real, texels.imag, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
        cv2.copyTo(floor, (floor_depth[below_horizon] < wall_depth).view(np.uint8), image[below_horizon])
        return image, np.minimum(wall_depth, floor_depth)


def _far_to_near(sprites: Iterable[Sprite]) -> list[Sprite]:
    return sorted((sprite for sprite in sprites if sprite.depth > NEAR_PLANE), key=lambda sprite: -sprite.depth)


def _covered_area(box: Box) -> tuple[slice, slice]:
    """Returns the rows and the columns of the image that a box covers."""
    x, y, width, height = (round(value) for value in box.intersection(IMAGE))
    return slice(y, y + height), slice(x, x + width)
