"""The generated world: a target, other people and obstacles, seen in colour and depth by a robot that can drive."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

from ..core.frame import Pixels
from ..core.geometry import Box
from .contents import PERSON_HEIGHT, Obstacle, Person, Walk
from .demo_scenario import BOARD_CROSSES, PASSERS_BY, SPEED, crossing_board, lap
from .renderer import FOCAL, HEIGHT, IMAGE, NEAR_PLANE, WIDTH, Renderer, Sprite, Viewpoint
from .textures import TARGET, Clothes, CutOuts

__all__ = ["BOARD_CROSSES", "FOCAL", "HEIGHT", "PERSON_HEIGHT", "RATE", "SPEED", "WIDTH", "RenderedView", "World"]

RATE = 30
"""The camera's frames a second."""
WHEEL_LAG = 0.1
"""The time constant, in seconds, with which the wheels reach a commanded speed."""
COMMAND_TIMEOUT = 0.5
"""The robot stops when it has had no command for this many seconds."""


class RenderedView(NamedTuple):
    """What the camera sees at one time, with the ground truth of the target."""

    image: Pixels
    depth: Pixels
    """In millimetres, with noise and holes."""
    box: Box
    """The target's box, whether or not the target is hidden."""
    centre: tuple[float, float, float]
    """The target's centre in the camera's optical frame, in metres."""
    visible: float
    """See `World.visible_share`."""


class World:
    """A hall in which the target follows `walk`, among other `people` and `obstacles`.

    With `board`, one more obstacle is wheeled across the target's path. Pictures hang on the wall, centred at
    `picture_height`. People and obstacles are functions of time, so only the robot has a state: `place`, `heading` and
    `speed`. The module `contents` describes the units.
    """

    def __init__(
        self,
        walk: Walk = lap,
        camera_height: float = 0.85,
        board: bool = True,
        *,
        people: Iterable[Person] = PASSERS_BY,
        obstacles: Iterable[Obstacle] = (),
        picture_height: float = 2.25,
        clothes: Clothes | CutOuts = TARGET,
    ) -> None:
        self.target, self.people = Person(walk, clothes), tuple(people)
        self.obstacles = (*obstacles, crossing_board(walk)) if board else tuple(obstacles)
        self.camera_height = camera_height
        self.time, self.place, self.heading = 0.0, 0j, 0.0
        self.speed = self._turn_rate = 0.0
        self._command, self._command_age = (0.0, 0.0), 0.0
        self._renderer, self._shots = Renderer(picture_height), 0

    def command(self, speed: float, turn_rate: float) -> None:
        """Tells the robot to drive at this many metres a second, and to turn left at this many radians a second."""
        self._command, self._command_age = (speed, turn_rate), 0.0

    def step(self) -> None:
        """Advances the time, and the robot, by one frame."""
        speed, turn_rate = self._command if self._command_age < COMMAND_TIMEOUT else (0.0, 0.0)
        response = 1 - math.exp(-1 / RATE / WHEEL_LAG)
        self.speed += response * (speed - self.speed)
        self._turn_rate += response * (turn_rate - self._turn_rate)
        self.heading += self._turn_rate / RATE
        self.place += self.speed / RATE * self._viewpoint.forward
        self.time += 1 / RATE
        self._command_age += 1 / RATE

    @property
    def distance(self) -> float:
        """The distance over the floor from the robot to the target."""
        return abs(self.target.walk(self.time)[0] - self.place)

    def shot(self) -> RenderedView:
        """Renders colour and depth at the present time, each with new noise."""
        viewpoint, sprites = self._viewpoint, self._sprites(self.time)
        self._shots += 1
        image = self._renderer.with_noise(self._renderer.colour(viewpoint, sprites), self._shots)
        depth = self._renderer.depth(viewpoint, sprites, self._shots)
        target, height = sprites[0], self.target.walk(self.time)[1]
        right = (target.box.centre[0] - WIDTH / 2) * target.depth / FOCAL
        centre = right, self.camera_height - height / 2, target.depth
        return RenderedView(image, depth, target.box, centre, self.visible_share(self.time))

    def image(self, time: float) -> Pixels:
        """Renders colour alone, at any time, from where the robot is now."""
        return self._renderer.colour(self._viewpoint, self._sprites(time))

    def target_box(self, time: float) -> Box:
        """Returns the target's box in `image(time)`, whether or not the target is hidden."""
        return self._person_sprite(self.target, time).box

    def is_behind_someone(self) -> bool:
        """Whether another person covers any part of the target's box."""
        target, *others = (self._person_sprite(person, self.time) for person in (self.target, *self.people))
        return any(NEAR_PLANE < one.depth < target.depth and one.box.iou(target.box) for one in others)

    def visible_share(self, time: float) -> float:
        """Returns the share of the target's width that is in the image and behind no obstacle. People do not count."""
        target = self._person_sprite(self.target, time)
        if target.depth <= NEAR_PLANE:
            return 0.0
        in_front = [sprite.box for sprite in self._obstacle_sprites(time) if NEAR_PLANE < sprite.depth < target.depth]
        in_image = target.box.intersection(IMAGE)
        visible, counted_up_to = in_image.width, -math.inf
        for x, _, width, _ in sorted(in_image.intersection(box) for box in in_front):
            visible -= max(x + width - max(x, counted_up_to), 0.0)
            counted_up_to = max(counted_up_to, x + width)
        return round(max(visible, 0.0) / target.box.width, 6)

    def shows_anyone(self) -> bool:
        """Whether any person is in the camera's field of view."""
        people = (self._person_sprite(person, self.time) for person in (self.target, *self.people))
        return any(one.depth > NEAR_PLANE and one.box.intersection(IMAGE).size for one in people)

    @property
    def _viewpoint(self) -> Viewpoint:
        return Viewpoint(self.place, self.heading, self.camera_height)

    def _sprites(self, time: float) -> list[Sprite]:
        """Projects everything in the world. The target comes first."""
        people = [self._person_sprite(person, time) for person in (self.target, *self.people)]
        return people + self._obstacle_sprites(time)

    def _person_sprite(self, person: Person, time: float) -> Sprite:
        place, height = person.walk(time)
        return Sprite(*self._viewpoint.project(place, person.width, height), person.clothes, person.gait_rate * time)

    def _obstacle_sprites(self, time: float) -> list[Sprite]:
        return [Sprite(*self._viewpoint.project(one.place(time), one.width, one.height)) for one in self.obstacles]
