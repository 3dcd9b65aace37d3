"""Starts the identity check on a new target, and decides from its first box whether that is a whole person."""

from __future__ import annotations

import math

import cv2

from ..core.frame import Frame
from ..core.geometry import Box
from .motion import MotionPrior
from .networks import IdentityNetworks
from .object_verifier import ObjectVerifier
from .person_verifier import PersonVerifier
from .regions import first_views
from .target_model import TargetModel
from .tuning import TUNING
from .verifier import TargetVerifier


def verifier_for(networks: IdentityNetworks, frame: Frame, box: Box) -> TargetVerifier:
    """Learns the target in `box` and its surroundings.

    An upright box that looks like a person counts as one even if the detector misses them, as it may in deep shadow.
    """
    view = networks.describe(frame, box)
    views = [view, networks.describe_crop(cv2.flip(view.crop, 1))]
    aspect = box.height / box.width
    detection = _detection_of(networks, frame, box) if aspect > TUNING.min_person_aspect else None
    if detection:
        views.append(networks.describe(frame, detection))
    is_person = detection or (aspect > TUNING.upright_aspect and networks.looks_like_a_person(view))
    kind = PersonVerifier if is_person else ObjectVerifier
    verifier = kind(networks, TargetModel(views, networks.background), MotionPrior(box, 0.0))
    if detection:  # A sideways offset is left out, since it changes with every stride and turn.
        _, down, wider, taller = (TUNING.framing * part for part in detection.shift_to(box))
        verifier.framing = 0.0, down, wider, taller
    verifier.learn(frame, None, [], 0.0)
    return verifier


def _detection_of(networks: IdentityNetworks, frame: Frame, box: Box) -> Box | None:
    """Returns the detector's box for the person whom `box` frames, or None if it frames only a part of one."""
    is_standing = box.height > TUNING.standing_aspect * box.width
    min_score, min_iou = TUNING.weak_detection if is_standing else TUNING.strong_detection
    for view in first_views(frame, box):
        for person, score in networks.detect(frame, view, min_score):
            is_as_tall = abs(math.log(person.height / box.height)) < TUNING.max_height_mismatch
            if (is_as_tall and person.iou(box) > min_iou) or (is_standing and _frames_loosely(box, person, score)):
                return person
    return None


def _frames_loosely(box: Box, person: Box, score: float) -> bool:
    """Whether `box` holds the whole of a plain detection with room to spare, as a box that a finger has drawn does."""
    is_inside = (person.intersection(box).size / person.size) ** 2 > TUNING.loose_inside
    is_central = abs(person.centre[0] - box.centre[0]) < TUNING.loose_offset * box.width
    is_large = person.height > TUNING.loose_height * box.height
    return score > TUNING.strong_detection[0] and is_inside and is_central and is_large
