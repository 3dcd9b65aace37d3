"""Prepares a GPU before the first live frame, and checks that it computes what the CPU does."""

from __future__ import annotations

from ...core.errors import DeviceError
from ...core.frame import Frame
from ...core.geometry import Box
from .engine import CandidateScore, Engine
from .search_region import CELLS, SMALL_CELLS, RegionBudget, search_region_around
from .shapes import CandidateContext
from .tuning import TUNING

MIN_IOU, MAX_CONFIDENCE_ERROR = 0.85, 0.15
"""The devices must agree this well. A GPU uses 16-bit floats and a CPU may use 8-bit integers."""
CONTEXT = CandidateContext(*[0.5] * len(CandidateContext._fields))


def check_device(engine: Engine, on_cpu: Engine, frame: Frame, box: Box) -> None:
    """Runs every graph of `engine` at every shape that the loop can ask for, so that none is recorded mid-track.

    It raises `DeviceError` if the target in `box` is not found as it is on the CPU.
    """
    for found, wanted in zip(_exercise(engine, frame, box), _exercise(on_cpu, frame, box), strict=True):
        iou, error = found.box.iou(wanted.box), abs(found.confidence - wanted.confidence)
        if not (iou > MIN_IOU and error < MAX_CONFIDENCE_ERROR):
            raise DeviceError(f"its results differ from the CPU's (IoU {iou:.2f}, confidence by {error:.2f})")


def _exercise(engine: Engine, frame: Frame, box: Box) -> list[CandidateScore]:
    """Returns the best candidate in a search region of each size."""
    engine.set_target(frame, box)
    best = []
    for cells in (CELLS, SMALL_CELLS):
        encoded = engine.extract_features(frame, search_region_around(box, cells), box)
        for count in range(1, max(TUNING.restart_peaks, 2) + 1):
            scores = engine.score_candidates(encoded, [(encoded.peaks[0].box, CONTEXT)] * count)
        engine.update_appearance(encoded, box, scores[0])
        best.append(scores[0])
    for count in range(2, TUNING.restart_peaks * RegionBudget().small_regions_left() + 1):
        engine.best_candidate(best[:1] * count)
    return best
