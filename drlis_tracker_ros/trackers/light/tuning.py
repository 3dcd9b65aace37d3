"""The tuned numbers of the light trackers."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class LightTrackerTuning:
    """Pixels are those of the patch, in which the target is 16 wide and 16 high, unless a field says otherwise."""

    # The check of a box (patches.py and tracker.py).
    min_correlation: float = 0.3
    """A box fails its check when its contents correlate less than this with the target's template."""
    confidence_offset: float = 0.45
    confidence_slope: float = 0.6
    """A box that passes keeps `offset + slope * correlation` of the confidence, so a close match keeps all of it."""
    template_rate: float = 0.15
    """The share of the template that each frame replaces when a light tracker runs alone, with nothing to renew it."""

    # Horn-Schunck flow.
    flow_iterations: int = 3
    """Rounds of smoothing. A few are enough, because only the mean of the flow is used."""
    flow_smoothness: float = 0.1
    """The method's α², as a share of the mean squared gradient, so that contrast does not matter."""
    flow_side: int = 16
    """The patch is shrunk to this many pixels a side, because the method sees only moves of about one pixel."""
    flow_margin: int = 3
    """Pixels left out on each side of the shrunk patch, where there is mostly background."""

    # Lucas-Kanade.
    lk_window: int = 13
    """The side of the window in pixels. It is smaller than the target, so that it holds little background."""
    lk_iterations: int = 10
    lk_min_step: float = 0.03
    """The solver stops after that many iterations, or at a step of fewer pixels than this."""

    # The incremental visual tracker.
    ivt_rank: int = 16
    """The most directions that the subspace keeps."""
    ivt_update_frames: int = 5
    """Frames between two updates of the subspace. They share the cost of one singular value decomposition."""
    ivt_forgetting: float = 0.95
    """The weight that all earlier frames keep at each update, so that the subspace follows a changing target."""
    ivt_spread: float = 0.3
    ivt_spread_per_flow: float = 0.4
    """The deviation of the samples' positions in pixels, and its rise for each pixel of flow, which is less exact."""
    ivt_samples: int = 40
    ivt_samples_per_flow: int = 40
    """The number of samples, and its rise for each pixel of flow, to fill the wider spread."""
    ivt_max_samples: int = 300
    """This bounds the cost of a frame."""
    ivt_scale_spread: float = 0.008
    ivt_rotation_spread: float = 0.02
    """The deviations of the samples' log scale, and of their rotation in radians. Both change slowly."""
    ivt_averaged_samples: int = 4
    """This many of the best samples are averaged, which is steadier than the best alone."""

    # The Haar face detector.
    haar_face_side: int = 30
    """The search region is resized so that the last face is this many pixels a side, which fixes the cost."""
    haar_min_side: int = 20
    haar_max_side: int = 45
    """The detector looks for faces of these sizes in the resized region: up to 1.5 times smaller or larger."""
    haar_region: int = 2
    haar_region_after_miss: int = 4
    """The side of the search region, in faces. After a miss the face may have moved further."""
    haar_scale_step: float = 1.12
    """The ratio between two sizes that the detector tries."""
    haar_min_neighbours: int = 2
    """Overlapping detections that a face needs. It can be low, because a face is expected in the region."""
    haar_min_first_iou: float = 0.3
    """The target counts as a face when a detection overlaps its first box by more than this."""


TUNING = LightTrackerTuning()
