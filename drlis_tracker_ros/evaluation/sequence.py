"""Running all trackers and protocols on one sequence, side by side, so that its footage is read only once."""

from __future__ import annotations

import itertools
import pickle
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cache
from tempfile import TemporaryFile
from typing import IO

from ..core.errors import InputError
from ..core.geometry import checked_box
from ..core.tracker import Tracker
from ..datasets.clips import Clip
from ..datasets.frames import DecodedFrame
from ..datasets.playback import LabelledFrame, LabelMatcher, Playback
from .cutaway import OWN_FRAMES, CutAwayScore, cut_away
from .failures import Failure, FailureLog
from .protocols import OnePassProtocol, RealTimeProtocol, RecordedRun, ResetProtocol, ResetScore
from .trace import SequencePass, Timeline
from .tuning import TUNING
from .variants import RECORDED, Variant


@dataclass(frozen=True)
class EvaluationOptions:
    """The trackers to evaluate, and the protocols to run in addition to one forward pass."""

    variants: Sequence[Variant]
    backward: bool = False
    reset: bool = False
    cutaway: bool = False
    slowdown: float | None = None
    """If set, frames are dropped as in real time on a machine this many times slower than this one."""
    every: int = 1
    """Only one frame in this many is played."""
    absence: int = TUNING.cutaway_frames_absent
    """The number of foreign frames in the cut-away test."""
    frame_rate: float | None = None
    """The frame rate in Hz of the MOTChallenge scenes that have no `seqinfo.ini`."""

    def protocol(self, tracker: Tracker, variant: Variant) -> OnePassProtocol:
        """Returns the protocol that hands the frames of one pass to a variant's tracker."""
        if self.slowdown:
            return RealTimeProtocol(tracker, variant, self.slowdown)
        return OnePassProtocol(tracker, variant)

    @property
    def live(self) -> list[Variant]:
        """The variants that run a tracker, as opposed to replaying recorded boxes."""
        return [variant for variant in self.variants if variant.tracker != RECORDED]

    @property
    def replays(self) -> bool:
        """Whether a bag's recorded boxes are among the variants."""
        return len(self.live) < len(self.variants)


@dataclass
class SequenceResult:
    """Everything that was measured on one sequence. The dictionaries are keyed by the variant's label."""

    name: str
    attributes: tuple[str, ...]
    forward: SequencePass
    failures: dict[str, list[Failure]]
    neighbours: list[Timeline]
    """The ground truth of the scene's other targets, on the frames of the forward pass."""
    backward: SequencePass | None = None
    resets: dict[str, ResetScore] = field(default_factory=dict)
    cutaways: dict[str, CutAwayScore] = field(default_factory=dict)


@cache
def tracker_for(variant: Variant, protocol: str = "one-pass") -> Tracker:
    """Returns a variant's tracker, loaded once in each process. Protocols that run side by side get one each."""
    return variant.create()


def run_sequence(playback: Playback, options: EvaluationOptions, foreign_clip: Clip | None = None) -> SequenceResult:
    """Runs the requested protocols on a clip. `foreign_clip` supplies the cut-away test's foreign frames."""
    runners: dict[str, OnePassProtocol | RecordedRun] = {
        v.label: _runner(v, options, playback) for v in options.variants
    }
    resets = {
        v.label: ResetProtocol(tracker_for(v, "reset")) for v in options.live if options.reset and playback.labels
    }
    logs = {label: FailureLog() for label in runners}
    first_frames: list[LabelledFrame] = []
    neighbours = {LabelMatcher(labels): Timeline() for labels in playback.clip.neighbours}
    with ExitStack() as stack:
        spool = FrameSpool(stack.enter_context(TemporaryFile())) if options.backward and playback.labels else None

        def forward_frames() -> Iterator[LabelledFrame]:
            """Yields each frame to the forward pass, and then hands it to everything else that needs it."""
            for sample in _subsampled(playback, options.every):
                yield sample
                for matcher, timeline in neighbours.items():
                    timeline.add(sample._replace(truth=matcher.label(sample.entry, None)[1]))
                latest = [runner.latest for runner in runners.values() if runner.latest]
                for label, runner in runners.items():
                    if runner.latest:
                        logs[label].add(sample, runner.latest, latest)
                for reset in resets.values():
                    reset.feed(sample)
                if spool:
                    spool.add(sample)
                if foreign_clip and len(first_frames) < OWN_FRAMES:
                    first_frames.append(sample)

        forward = _run(forward_frames(), runners)
        failures = {label: log.close() for label, log in logs.items()}
        result = SequenceResult(
            playback.clip.name, playback.clip.attributes, forward, failures, list(neighbours.values())
        )
        if spool and forward.timeline.visible.any():
            result.backward = _run(spool.backward(), {v.label: _runner(v, options, playback) for v in options.live})
    result.resets = {label: reset.score for label, reset in resets.items()}
    if foreign_clip and options.live:
        foreign = itertools.islice(_subsampled(Playback(foreign_clip), options.every), options.absence)
        result.cutaways = cut_away(
            first_frames, foreign, {variant.label: tracker_for(variant) for variant in options.live}
        )
    return result


def _subsampled(samples: Iterable[LabelledFrame], every: int) -> Iterator[LabelledFrame]:
    """Yields one frame in `every`. A frame that initialises the tracker is always kept."""
    return (sample for index, sample in enumerate(samples) if sample.init_box or index % every == 0)


def _runner(variant: Variant, options: EvaluationOptions, playback: Playback) -> OnePassProtocol | RecordedRun:
    """Returns the protocol that produces a variant's estimates for one pass."""
    if variant.tracker == RECORDED:
        return RecordedRun(playback.recorded)
    if not playback.footage.has_images:
        raise InputError(f"it has no image topic for {variant.label} to track in")
    return options.protocol(tracker_for(variant), variant)


def _run(samples: Iterable[LabelledFrame], runners: dict[str, OnePassProtocol | RecordedRun]) -> SequencePass:
    result = SequencePass(traces={label: runner.trace for label, runner in runners.items()})
    for sample in samples:
        result.timeline.add(sample)
        for runner in runners.values():
            runner.feed(sample)
    for runner in runners.values():
        runner.finish()
    return result


class FrameSpool:
    """Stores frames in a private temporary file, to play them backwards without holding them in memory."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._offsets = file, array("q")

    def add(self, sample: LabelledFrame) -> None:
        self._offsets.append(self._file.tell())
        pickle.dump((sample.entry, sample.labelled, sample.truth), self._file, pickle.HIGHEST_PROTOCOL)

    def backward(self) -> Iterator[LabelledFrame]:
        """Yields the frames in reverse, starting from the last one that shows the target.

        Their stamps are mirrored, so that time starts at zero and still moves forwards for the tracker.
        """
        start: int | None = None
        for offset in reversed(self._offsets):
            self._file.seek(offset)
            entry, labelled, truth = pickle.load(self._file)
            frame, init_box = entry.load(), None
            if start is None:
                try:
                    init_box = checked_box(truth, frame.width, frame.height)
                except InputError:
                    continue
                start = entry.stamp
            decoded = DecodedFrame(entry.number, start - entry.stamp, frame)
            yield LabelledFrame(entry, decoded, init_box, labelled, truth)
