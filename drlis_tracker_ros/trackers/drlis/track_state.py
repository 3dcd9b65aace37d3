"""What the loop remembers from frame to frame, apart from the appearance model that the engine holds."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

from ...core.frame import Frame
from ...core.geometry import Box
from .descriptors import BoxDescriptors, PatchDescriptor, describe_box
from .engine import CandidateScore, EncodedRegion, Peak
from .restart_search import RestartSearch
from .shapes import CandidateContext
from .tuning import TUNING


@dataclass
class TrackState:
    """The position and the recent history of one target. The defaults describe a target that is tracked well."""

    box: Box
    """l* of the paper: the box around which the next frame is searched."""
    reported_box: Box
    """The box that the user gets. It has the same centre, and follows changes of size faster."""
    frame_size: tuple[int, int]
    first_descriptor: PatchDescriptor
    """The target's colours and pattern in the first frame."""
    mean_descriptor: PatchDescriptor
    """The running mean of the target's colours and pattern over the updates."""
    last_descriptors: BoxDescriptors
    """The target and its surroundings in the last tracked frame."""
    surroundings: PatchDescriptor
    """The target's surroundings at the last update."""
    distractors: list[Peak] = field(default_factory=list)
    """The other strong peaks of the last tracked frame."""
    confidence: float = 1.0
    last_score: float = 0.7
    mean_score: float = 0.7
    mean_distractor_score: float = 0.1
    mean_correlation: float = 0.7
    mean_distance: float = 0.1
    frames_tracked: int = 30
    """The frames since the target was last found again."""
    frames_lost: int = 0
    frames_since_update: int = 0
    frames_propagated: int = 0
    """The frames in a row that another tracker has had."""
    pending_updates: int = 0
    """The updates that the actor chose and that wait to be made as one."""
    search: RestartSearch | None = None
    """The restart search that is under way, if there is one."""
    confident_size: tuple[float, float] | None = None
    """The box's width and height in the last frame with a high confidence."""

    @classmethod
    def start(cls, frame: Frame, box: Box) -> TrackState:
        """The state of a new target in `box`."""
        descriptors = describe_box(frame, box)
        target, surroundings = descriptors
        return cls(box, box, (frame.width, frame.height), target, target, descriptors, surroundings)

    def is_steady(self) -> bool:
        """Whether the next frame is likely to have the whole target near the last box, and easy to see."""
        is_clear = self.last_score > TUNING.steady_score and self.confidence > TUNING.steady_confidence
        return is_clear and self.mean_distance < TUNING.steady_distance and not self.frames_lost

    def expects(self, peak: Peak) -> bool:
        """Whether the peak is about as strong as the target's last one, and near it."""
        is_strong = peak.score > TUNING.expected_score_ratio * self.last_score
        return is_strong and distance(self.box, peak.box) < TUNING.expected_distance

    def context_of(
        self, encoded: EncodedRegion, peak: Peak, descriptors: BoxDescriptors, restarted: bool
    ) -> CandidateContext:
        """Compares a peak with the track's history. The scalings here are those that the actor was trained on."""
        moved, (target, surroundings) = distance(self.box, peak.box), descriptors
        distractor_scores = (
            distractor.score * moved / (moved + distance(distractor.box, peak.box) + 1e-6)
            for distractor in self.distractors
        )
        return CandidateContext(
            score=peak.score,
            response=peak.response,
            distractor_score=encoded.strongest_peak_other_than(peak).score,
            former_distractor_score=max(distractor_scores, default=0),
            distance=math.log1p(moved),
            size_change=size_change(self.box, peak.box),
            colour_distance=target.colour_distance(self.mean_descriptor),
            first_colour_distance=target.colour_distance(self.first_descriptor),
            correlation=target.correlation(self.mean_descriptor),
            first_correlation=target.correlation(self.first_descriptor),
            last_correlation=target.correlation(self.last_descriptors.target),
            surroundings_colour_distance=surroundings.colour_distance(self.surroundings),
            surroundings_correlation=surroundings.correlation(self.surroundings),
            last_surroundings_correlation=surroundings.correlation(self.last_descriptors.surroundings),
            last_score=self.last_score,
            mean_score=self.mean_score,
            mean_distractor_score=self.mean_distractor_score,
            mean_correlation=self.mean_correlation,
            mean_distance=self.mean_distance,
            shifts=0.0,
            restarted=restarted,
            lost=self.frames_lost > 0,
            time_lost=math.log1p(min(self.frames_lost, 30)) / 3,
            time_tracked=math.log1p(min(self.frames_tracked, 30)) / 3,
            time_since_update=min(self.frames_since_update, 8) / 4,
        )

    def move(
        self,
        encoded: EncodedRegion,
        result: CandidateScore,
        descriptors: BoxDescriptors,
        context: CandidateContext,
        update: bool,
    ) -> None:
        """Ends a frame on the box of `result`. The track goes to that box's centre, and part of the way to its size."""
        dx, dy, dw, dh = self.box.shift_to(result.box)
        # After frames that another tracker had, more of the change in size is real.
        exponent = math.sqrt(1 + self.frames_propagated)
        rates = (1 - (1 - rate) ** exponent for rate in (TUNING.reported_resize_rate, TUNING.search_resize_rate))
        self.reported_box, self.box = (
            self.box.shifted((dx, dy, rate * dw, rate * dh)).confined(*self.frame_size) for rate in rates
        )
        self.confidence = result.confidence
        if result.confidence > TUNING.high_confidence:
            self.confident_size = self.box[2:]

        self.distractors = [
            peak
            for peak in encoded.peaks
            if peak.score > TUNING.distractor_score and peak.box.iou(result.box) < TUNING.distractor_iou
        ]
        self.last_descriptors, self.last_score = descriptors, context.score
        self.mean_score += TUNING.mean_score_rate * (context.score - self.mean_score)
        self.mean_distractor_score += TUNING.mean_score_rate * (context.distractor_score - self.mean_distractor_score)
        self.mean_correlation += TUNING.mean_match_rate * (context.correlation - self.mean_correlation)
        moved = min(context.distance, TUNING.max_averaged_distance)
        self.mean_distance += TUNING.mean_match_rate * (moved - self.mean_distance)

        self.frames_tracked = 0 if self.frames_lost else self.frames_tracked + 1
        self.frames_lost, self.frames_propagated, self.search = 0, 0, None
        self.frames_since_update = 0 if update else self.frames_since_update + 1
        if update:
            self.mean_descriptor = self.mean_descriptor.blended(descriptors.target, TUNING.descriptor_rate)
            self.surroundings = descriptors.surroundings

    def lose(self) -> None:
        """Ends a frame without the target.

        The search goes on at the last confident size, since a box shrinks as its target slides out of view.
        """
        if not self.frames_lost and self.confident_size:
            self.box, self.search = Box.around(*self.box.centre, *self.confident_size), None
        self.frames_lost += 1

    def resume(self, frame: Frame, box: Box) -> None:
        """Ends a search on a `box` in which the identity check has found the target."""
        self.box, self.reported_box, self.confident_size = box, box, box[2:]
        self.frame_size, self.distractors, self.search = (frame.width, frame.height), [], None
        self.last_descriptors = describe_box(frame, box)
        self.surroundings = self.last_descriptors.surroundings
        self.frames_lost = self.frames_propagated = self.frames_since_update = 0

    def propagate(self, box: Box, scale: float) -> None:
        """Ends a frame that another tracker had. Its `box` gives the new centre, and `scale` the change in size."""
        self.box, self.reported_box = Box.around(*box.centre, scale * self.box.width, scale * self.box.height), box
        self.frames_propagated += 1
        self.frames_since_update += 1

    def rescale(self, width: int, height: int) -> None:
        """Moves the track to a new image resolution, and forgets what was measured in the old one's pixels."""
        self.box = self.reported_box = self.box.rescaled(self.frame_size, (width, height))
        self.frame_size, self.distractors, self.search, self.confident_size = (width, height), [], None, None


def is_other_object(context: CandidateContext) -> bool:
    """Whether a newly found candidate has colours that the target never had, and cannot be the target.

    A change of light does not count, and is known by having changed the colours of the surroundings too.
    """
    colour_distance = min(context.colour_distance, context.first_colour_distance)
    is_newly_found = context.lost or (context.restarted and context.distance > math.log1p(TUNING.jump_distance))
    limit = max(TUNING.max_colour_distance, context.surroundings_colour_distance + TUNING.lighting_margin)
    return bool(is_newly_found) and colour_distance > limit


def distance(reference: Box, box: Box) -> float:
    """The distance between the centres of two boxes, in sizes of `reference`."""
    return math.dist(reference.centre, box.centre) / reference.size


def size_change(reference: Box, box: Box) -> float:
    """|Δw| + |Δh| of Eq. 2 between two boxes."""
    return abs(math.log(box.width / reference.width)) + abs(math.log(box.height / reference.height))
