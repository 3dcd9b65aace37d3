"""Chooses the search regions of a restart, whose peaks are the candidates L of Eq. 6.

The paper samples candidates at random around the last box. A robot must find its target anywhere in the image, so the
regions go where template matching suggests, and over several frames they also sweep the whole image.
"""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import cv2

from ...core.frame import Frame
from ...core.geometry import Box
from .descriptors import PATTERN_PIXELS, PatchDescriptor, surroundings_of
from .search_region import CELLS, SMALL_CELLS, RegionBudget, search_region_side
from .tuning import TUNING


class Template(NamedTuple):
    """A remembered patch, and the box in which it was last seen."""

    descriptor: PatchDescriptor
    box: Box


class TemplateMatch(NamedTuple):
    """The position in a frame that is most like a template, and the normalised correlation there."""

    centre: tuple[float, float]
    correlation: float


def match_template(frame: Frame, template: Template) -> TemplateMatch:
    """Finds the template's pattern in a grey thumbnail of the frame. It may lie up to half outside the frame."""
    (x, y), (_, _, width, height) = template.box.centre, template.box
    span = Box.around(x, y, TUNING.thumbnail_span * width, TUNING.thumbnail_span * height)
    area = span.intersection(Box(-width / 2, -height / 2, frame.width + width, frame.height + height))
    scale_x = min(TUNING.thumbnail_pixels / area.width, PATTERN_PIXELS / width)
    scale_y = min(TUNING.thumbnail_pixels / area.height, PATTERN_PIXELS / height)
    grey = cv2.cvtColor(frame.crop(area, TUNING.thumbnail_pixels), cv2.COLOR_BGR2GRAY)
    thumbnail, pattern = (
        cv2.resize(pixels, (round(box.width * scale_x), round(box.height * scale_y)), interpolation=cv2.INTER_AREA)
        for pixels, box in ((grey.astype("float32"), area), (template.descriptor.pattern.sum(2), template.box))
    )
    _, correlation, _, (column, row) = cv2.minMaxLoc(cv2.matchTemplate(thumbnail, pattern, cv2.TM_CCOEFF_NORMED))
    return TemplateMatch((area.x + column / scale_x + width / 2, area.y + row / scale_y + height / 2), correlation)


def sweep(last_box: Box, width: int, height: int, rng: random.Random) -> Iterator[Box]:
    """Yields boxes without end, whose search regions cover the frame at each scale in turn, outward from `last_box`."""
    for scale in itertools.cycle(TUNING.sweep_scales):
        size = last_box.width * scale, last_box.height * scale
        side = search_region_side(Box(0, 0, *size))
        centres = itertools.product(_positions(width, side, rng), _positions(height, side, rng))
        for centre in sorted(centres, key=lambda centre: math.dist(centre, last_box.centre)):
            yield Box.around(*centre, *size)


def _positions(length: int, side: float, rng: random.Random) -> list[float]:
    """Evenly spaced centres along one axis of the frame, with a small random offset so that sweeps differ."""
    count = max(math.ceil(length / (TUNING.sweep_stride * side) - TUNING.sweep_slack), 1)
    offset = rng.uniform(-TUNING.sweep_jitter, TUNING.sweep_jitter) * side
    return [(index + 0.5) * length / count + offset for index in range(count)]


class RestartSearch:
    """The search for a target, from its first restart until it is found.

    Matching the target's `surroundings` undoes a turn of the camera. Matching the `target_descriptors`, one each frame,
    finds a target that has moved. Matches get small search regions, and the sweep gets a full one at least every
    other frame.
    """

    def __init__(
        self, last_box: Box, frame: Frame, surroundings: PatchDescriptor, target_descriptors: Iterable[PatchDescriptor]
    ) -> None:
        self._last_box = last_box
        self._sweep = sweep(last_box, frame.width, frame.height, random.Random(0))
        self._surroundings = Template(surroundings, surroundings_of(last_box))
        self._target_templates = itertools.cycle(Template(descriptor, last_box) for descriptor in target_descriptors)
        self._box_to_revisit: Box | None = None
        self._just_revisited = False
        self._just_swept = True
        self._surroundings_correlation = 0.0

    def revisit(self, box: Box) -> None:
        """Asks for a search region centred on `box` in the next frame.

        A request that follows a revisit is ignored, so that revisits cannot crowd out the target's templates.
        """
        self._box_to_revisit = None if self._just_revisited else box

    def next_regions(self, frame: Frame, budget: RegionBudget) -> list[tuple[Box, int]]:
        """The boxes to search around in this frame, each with its region's side in cells. They fit in `budget`."""
        match = match_template(frame, self._surroundings)
        boxes, self._surroundings_correlation = self._boxes_at(match), match.correlation

        # The sweep goes on in every frame that has room for a small region beside it, and otherwise in every other.
        beside_sweep = budget.small_regions_left(after_full_regions=1)
        sweeps = beside_sweep > 0 or (beside_sweep == 0 and not self._just_swept)
        small_regions = beside_sweep if sweeps else budget.small_regions_left()
        if len(boxes) < small_regions:
            if self._box_to_revisit:
                boxes.append(self._box_to_revisit)
            else:
                boxes += self._boxes_at(match_template(frame, next(self._target_templates)))
            self._box_to_revisit, self._just_revisited = None, self._box_to_revisit is not None

        regions = [(box, SMALL_CELLS) for box in boxes[:small_regions]]
        self._just_swept = sweeps or (beside_sweep >= 0 and not regions)
        if self._just_swept:
            regions.append((next(self._sweep), CELLS))
        return regions

    def scene_has_returned(self, frame: Frame) -> bool:
        """Whether the target's surroundings match clearly better in `frame` than in the last frame searched."""
        needed = max(self._surroundings_correlation + TUNING.scene_return_margin, TUNING.min_template_correlation)
        return match_template(frame, self._surroundings).correlation > needed

    def _boxes_at(self, match: TemplateMatch) -> list[Box]:
        """A box at the match, or none if it is weak or lies at the last box, where every frame searches anyway."""
        box = Box.around(*match.centre, *self._last_box[2:])
        is_strong = match.correlation > TUNING.min_template_correlation
        return [box] if is_strong and box.iou(self._last_box) < TUNING.max_template_iou else []
