"""Finds the name that someone probably meant."""

from __future__ import annotations

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

from ...settings import PARAMETERS

MISSPELLING_SIMILARITY = 0.85
"""Names this similar, from 0 to 1, differ by about one slip. `min_distance` and `distance` score 0.8."""
SYNONYMS = {"maximum": "max", "velocity": "speed", "accel": "acceleration", "angular": "turn", "yaw": "turn"}
"""Words that other packages use, each with the word that this package uses."""


def nearest_name(name: str, known: Iterable[str]) -> str:
    return max(known, key=lambda candidate: (is_misspelling(name, candidate), _similarity(name, candidate)))


def is_misspelling(name: str, known: str) -> bool:
    """Whether `name` is `known` with a slip, a synonym or an added word, as `max_linear_speed` is for `max_speed`."""
    words = set(known.split("_"))
    has_every_word = len(words) > 1 and words <= set(_normalised(name).split("_"))
    return has_every_word or _similarity(name, known) >= MISSPELLING_SIMILARITY


def is_safety_limit(name: str) -> bool:
    return name in PARAMETERS and "safety_limit" in PARAMETERS[name].metadata


def _similarity(name: str, known: str) -> float:
    return SequenceMatcher(None, _normalised(name), known).ratio()


def _normalised(name: str) -> str:
    words = re.split(r"[-_.]", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower())
    return "_".join(SYNONYMS.get(word, word) for word in words).replace("turn_speed", "turn_rate")
