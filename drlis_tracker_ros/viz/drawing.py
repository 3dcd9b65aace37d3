"""Drawing a tracker's results on images, and saving images as a video."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2

from ..core.errors import InputError
from ..core.files import replacing
from ..core.frame import Frame, Pixels
from ..core.geometry import Box
from ..core.tracker import Action, Estimate

Colour = tuple[int, int, int]
"""Blue, green and red, from 0 to 255."""

COLOURS: dict[Action, Colour] = {
    Action.CONTINUE: (233, 180, 86),
    Action.UPDATE: (90, 220, 60),
    Action.IGNORE: (66, 228, 240),
    Action.RESTART: (220, 90, 230),
}
WHITE: Colour = (255, 255, 255)
CODECS = {".mp4": "mp4v", ".mov": "mp4v", ".mkv": "mp4v", ".avi": "MJPG"}


def draw_box(image: Pixels, box: Box, colour: Colour, thickness: int = 2) -> None:
    corners = (round(box.x), round(box.y)), (round(box.x + box.width), round(box.y + box.height))
    cv2.rectangle(image, *corners, colour, thickness)


def draw_corner(image: Pixels, corner: complex) -> None:
    """Marks the first corner of a box that is being picked by two clicks. The point is given as x + yj."""
    cv2.drawMarker(image, (round(corner.real), round(corner.imag)), COLOURS[Action.UPDATE], thickness=2)


def draw_other_person(image: Pixels, box: Box, number: int, metres: float) -> None:
    """Outlines someone who is not the target, with their number, and their range unless that is 0."""
    draw_box(image, box, WHITE, max(image.shape[1] // 1000, 1))
    draw_label(image, box, f"{number}: {metres:.1f} m" if metres else str(number))


def draw_label(image: Pixels, box: Box, text: str) -> None:
    """Writes a line of text above a box, or inside it where the image's top leaves no room."""
    line = max(image.shape[1] // 30, 18)
    draw_caption(image, text, corner=(max(round(box.x), 0), max(round(box.y) - line, line)))


def draw_follower(image: Pixels, is_armed: bool, state: str) -> None:
    """Writes the follower's state in the bottom-left corner."""
    corner = 0, image.shape[0] - max(image.shape[1] // 26, 20)
    draw_caption(image, f"ARMED  {state}" if is_armed else state, (0, 165, 255) if is_armed else WHITE, corner)


def draw_caption(image: Pixels, text: str, colour: Colour = WHITE, corner: tuple[int, int] = (0, 0)) -> None:
    """Writes a line of text, scaled to the image, on a black strip whose top-left corner is given."""
    scale = max(image.shape[1] / 1100, 0.33)
    weight = max(round(1.5 * scale), 1)
    (width, height), below = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, scale, weight)
    x, y = corner
    cv2.rectangle(image, corner, (x + width + 10, y + height + below + 8), (0, 0, 0), cv2.FILLED)
    cv2.putText(image, text, (x + 5, y + height + 4), cv2.FONT_HERSHEY_SIMPLEX, scale, colour, weight, cv2.LINE_AA)


def annotate(frame: Frame, estimate: Estimate | None) -> Pixels:
    """Returns a copy of the frame with a caption and the target's box, coloured by the actor's action.

    No box is drawn when there is no target or it is lost.
    """
    image = frame.bgr().copy()
    if estimate is None:
        draw_caption(image, "no target")
    elif estimate.lost:
        draw_caption(image, f"{estimate.tracker}  LOST", (80, 80, 255))
    else:
        colour = COLOURS[estimate.action]
        draw_box(image, estimate.box, colour, max(frame.width // 500, 2))
        draw_caption(image, f"{estimate.tracker}  {estimate.confidence:.2f}  {estimate.action.name.lower()}", colour)
    return image


@contextmanager
def video_file(path: Path, rate: float) -> Iterator[Callable[[Pixels], None]]:
    """Opens a video, and yields a function that appends an image to it.

    Later images are scaled to the size of the first.
    """
    codec = CODECS.get(path.suffix.lower())
    if codec is None:
        raise InputError(f"cannot write {path}: a video's name ends in one of {', '.join(CODECS)}")
    writer = cv2.VideoWriter()
    sizes: list[tuple[int, ...]] = []

    with replacing(path) as draft:

        def write(image: Pixels) -> None:
            if not sizes:
                sizes.append(image.shape[1::-1])
                if not writer.open(str(draft), int.from_bytes(codec.encode(), "little"), round(rate, 2), sizes[0]):
                    raise InputError(f"OpenCV cannot write {path} as {codec}")
            writer.write(image if image.shape[1::-1] == sizes[0] else cv2.resize(image, sizes[0]))

        try:
            yield write
        finally:
            writer.release()
