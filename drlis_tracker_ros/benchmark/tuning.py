"""How long each measurement of the benchmark runs, and how its results are rated."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class BenchmarkTuning:
    """The tuned numbers of the `benchmark` package."""

    frames_per_turn: int = 50
    """The trackers take turns of this many frames, so that other load on the machine affects them all alike."""
    visible_frames: int = 40
    """The number of frames at the start of the generated scene that are used where the target must stay in view."""
    size_rounds: int = 7
    """Each image size is timed this many times, in turn with the others. The median hides short disturbances."""
    part_repeats: int = 25
    """Each processing step is timed this many times. The median hides the first call's warm-up."""
    gpu_auc_tolerance: float = 0.01
    """A model's AUC on the GPU may differ from the CPU's by this much, because the two round differently."""


TUNING = BenchmarkTuning()
