"""The tuned numbers of the DRL-IS tracking loop. Sizes that the networks fix are in shapes.py and search_region.py."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class DrlisTuning:
    """The numbers that steer the loop, the track state, the restart search and the engine.

    A "target size" is the side of a square with the area of the target's box. Scores and confidences run from 0 to 1,
    and correlations from -1 to 1. A rate is the share that a new value gets in a running mean. The shipped actor was
    trained in a loop with these numbers, so a large change calls for training it again.
    """

    # The work that one frame may take.
    max_actions: int = 10
    """The most actions in one frame, so that no policy can shift for ever."""
    max_search_regions: float = 2.0
    """The most search regions evaluated in one frame, which bounds the slowest frames. A small one counts as half."""
    min_region_extent: float = 1.3
    """A full search region is at least this many times as long as the box's longer side, so that a thin target fits."""
    long_lost_frames: int = 8
    """After this many frames of loss, the last position gets only a small search region on every other frame."""

    # Choosing among the peaks of a score map.
    half_weight_distance: float = 0.7
    """Target sizes from the last box at which a peak's score counts for half, since targets mostly move little."""
    runner_up_ratio: float = 0.5
    """A second peak with more than this share of the best one's score is scored too, and the critic chooses."""
    restart_peaks: int = 2
    """The peaks of each search region that become candidates in a restart."""
    min_restart_score: float = 0.15
    """A restart skips peaks below this score, unless there is no better one, to save scoring hopeless ones."""

    # When a small search region is enough.
    steady_score: float = 0.4
    """A target is steady if its last peak scored above this, and the next two conditions hold."""
    steady_confidence: float = 0.5
    """The last confidence of a steady target is above this."""
    steady_distance: float = 0.25
    """The mean move of a steady target is below this, as log(1 + target sizes) a frame."""
    expected_score_ratio: float = 0.6
    """The small region's best peak must keep this share of the last score, or the full region is evaluated too."""
    expected_distance: float = 0.5
    """That peak must also lie within this many target sizes of the last box."""
    max_small_region_elongation: float = 2.2
    """A box whose longer side reaches this many target sizes would not fit a small region, and gets a full one."""

    # The track state.
    search_resize_rate: float = 0.15
    """The share of a frame's change in size that goes into the next search region. Errors feed back, so it is low."""
    reported_resize_rate: float = 0.5
    """The share of a frame's change in size that goes into the reported box, since sizes are noisier than centres."""
    descriptor_rate: float = 0.1
    """The rate at which the target's colour histogram and pattern follow each update."""
    mean_score_rate: float = 0.05
    """The rate of the running means of the target's score and the best distractor's."""
    mean_match_rate: float = 0.1
    """The rate of the running means of the pattern's correlation and the distance moved."""
    max_averaged_distance: float = 0.7
    """A move counts as at most this in its mean, as log(1 + target sizes), so that one jump does not dominate."""
    distractor_score: float = 0.15
    """Other peaks above this score are remembered as distractors for the next frame."""
    distractor_iou: float = 0.3
    """A peak that overlaps the target by this IoU or more is the target itself, and no distractor."""
    high_confidence: float = 0.9
    """Above this confidence, the box's size is remembered for a later restart, and updates may be merged."""

    # Refusing a candidate by its colours.
    max_colour_distance: float = 0.8
    """The Hellinger distance from the target's colours beyond which a newly found candidate is another object."""
    lighting_margin: float = 0.15
    """Its colours must also have changed this much more than its surroundings', or the light may be the cause."""
    jump_distance: float = 1.0
    """A restart's candidate more than this many target sizes from the last box counts as newly found."""

    # The restart search.
    sweep_scales: tuple[float, ...] = (1.0, 1.4, 1.0, 0.7, 2.0)
    """The target's size in each sweep over the frame, over its last size. It may come back nearer or further away."""
    sweep_stride: float = 0.8
    """The step of a sweep, in search regions. Neighbouring regions then overlap by nearly one target size."""
    sweep_slack: float = 0.1
    """The share of a step by which a frame may exceed a whole number of steps without costing another row or column."""
    sweep_jitter: float = 0.05
    """The largest random offset of a sweep, in search regions, so that each sweep sees the frame differently."""
    thumbnail_pixels: int = 160
    """The side of the thumbnail of the frame in which templates are matched. It keeps a match cheap."""
    thumbnail_span: int = 32
    """The most template sizes that the thumbnail covers, so that the template is at least five pixels in it."""
    min_template_correlation: float = 0.5
    """A template match with no more than this correlation gets no search region."""
    max_template_iou: float = 0.2
    """A match that overlaps the last box by this IoU gets none either, since every frame searches there anyway."""
    scene_return_margin: float = 0.1
    """The rise in the surroundings' correlation which shows that the camera has turned back to the scene."""
    revisit_score: float = 0.2
    """A restart's best candidate above this score gets its own search region in the next frame, if it is off centre."""
    revisit_distance: float = 0.5
    """It is off centre if it lies more than this many target sizes from the middle of its search region."""

    # The appearance model.
    update_rate: float = 0.06
    """ρ of Eq. 4, for which the paper gives no value."""
    first_frame_share: float = 0.3
    """The share of the appearance model that stays the first frame's. Without it, boxes drift and grow."""
    merge_correlation: float = 0.6
    """Updates are merged while the confidence is high and the target's pattern correlates above this."""
    merged_updates: int = 3
    """The updates that are then made as one, since refitting the online filter costs a quarter of a frame."""
    initial_solver_runs: int = 3
    """Further runs of the online filter's solver on the first frame, where it starts far from the solution."""
    initial_rotation: float = 20.0
    """Degrees by which the first frame is also shown turned, to each side."""
    initial_blur: float = 2.0
    """The standard deviation, in the backbone's pixels, with which the first frame is also shown blurred."""
    same_object_iou: float = 0.3
    """A confirmed box that overlaps the track by less than this shows that the track was on something else."""
    catch_up_rate: float = 0.7
    """The rate of the one update with which a model takes over a track from another model."""
    finetuning_rate: float = 1e-3
    """μ of Eq. 5 in the tracker `online-psi`."""

    # The policy `thresholds`.
    keep_score: float = 0.15
    """A tracked target is kept while its peak has at least this score."""
    find_score: float = 0.4
    """A lost or far target needs this score, since most such candidates are other objects."""
    far_distance: float = 0.9
    """A candidate is far beyond this distance from the last box, as log(1 + target sizes)."""
    update_score: float = 0.4
    """The model is updated only on peaks above this score, so that it does not learn an occluder."""


TUNING = DrlisTuning()
