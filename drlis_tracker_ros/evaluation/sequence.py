"""All trackers and protocols on one sequence, which is decoded once."""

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

from ..errors import InputError
from ..geometry import checked_box
from ..sources.clips import Clip
from ..sources.footage import Shot
from ..sources.playback import Matcher, Moment, Playback
from ..tracker import Tracker
from .cutaway import AFTER, BEFORE, FOREIGN, CutAwayScore, cut_away
from .failures import Failure, FailureLog
from .protocols import OnePass, RealTime, Replay, Reset, ResetScore
from .trace import Pass, Timeline
from .variants import RECORDED, Variant


@dataclass(frozen=True)
class Plan:
    variants: Sequence[Variant]
    backward: bool = False
    reset: bool = False
    cutaway: bool = False
    slowdown: float | None = None
    """Real-time mode, on a machine this many times slower than this one."""
    every: int = 1
    """Only one frame in this many is played."""
    absence: int = FOREIGN
    """The cut-away test's foreign frames."""

    @property
    def live(self) -> list[Variant]:
        return [variant for variant in self.variants if variant.tracker != RECORDED]

    @property
    def replays(self) -> bool:
        """Whether a bag's recorded boxes are among the variants."""
        return len(self.live) < len(self.variants)


@dataclass
class Outcome:
    name: str
    attributes: tuple[str, ...]
    forward: Pass
    failures: dict[str, list[Failure]]
    neighbours: list[Timeline]
    """Where the scene's other targets are on the forward pass."""
    backward: Pass | None = None
    resets: dict[str, ResetScore] = field(default_factory=dict)
    cutaways: dict[str, CutAwayScore] = field(default_factory=dict)


@cache
def tracker_for(variant: Variant, protocol: str = "one-pass") -> Tracker:
    """Loaded once in each process. Protocols that run side by side need one each."""
    return variant.create()


def run_sequence(playback: Playback, plan: Plan, partner: Clip | None = None) -> Outcome:
    runners: dict[str, OnePass | Replay] = {v.label: _runner(v, plan, playback) for v in plan.variants}
    resets = {v.label: Reset(tracker_for(v, "reset")) for v in plan.live if plan.reset and playback.labels}
    logs = {label: FailureLog() for label in runners}
    opening: list[Moment] = []
    neighbours = {Matcher(labels): Timeline() for labels in playback.clip.neighbours}
    with ExitStack() as stack:
        spool = Spool(stack.enter_context(TemporaryFile())) if plan.backward and playback.labels else None

        def watched() -> Iterator[Moment]:
            for moment in _thinned(playback, plan.every):
                yield moment
                for matcher, timeline in neighbours.items():
                    timeline.add(moment._replace(truth=matcher.label(moment.entry, None)[1]))
                latest = [runner.latest for runner in runners.values() if runner.latest]
                for label, runner in runners.items():
                    if runner.latest:
                        logs[label].note(moment, runner.latest, latest)
                for reset in resets.values():
                    reset.feed(moment)
                if spool:
                    spool.add(moment)
                if partner and len(opening) < BEFORE + AFTER:
                    opening.append(moment)

        forward = _run(watched(), runners)
        failures = {label: log.close() for label, log in logs.items()}
        outcome = Outcome(playback.clip.name, playback.clip.attributes, forward, failures, list(neighbours.values()))
        if spool and forward.timeline.visible.any():
            outcome.backward = _run(spool.backward(), {v.label: _runner(v, plan, playback) for v in plan.live})
    outcome.resets = {label: reset.score for label, reset in resets.items()}
    if partner and plan.live:
        foreign = itertools.islice(_thinned(Playback(partner), plan.every), plan.absence)
        outcome.cutaways = cut_away(opening, foreign, {variant.label: tracker_for(variant) for variant in plan.live})
    return outcome


def _thinned(moments: Iterable[Moment], every: int) -> Iterator[Moment]:
    """A frame that brings a new box is always kept."""
    return (moment for index, moment in enumerate(moments) if moment.cue or index % every == 0)


def _runner(variant: Variant, plan: Plan, playback: Playback) -> OnePass | Replay:
    if variant.tracker == RECORDED:
        return Replay(playback.recorded)
    if not playback.footage.filmed:
        raise InputError(f"it has no image topic for {variant.label} to track in")
    if plan.slowdown:
        return RealTime(tracker_for(variant), variant, plan.slowdown)
    return OnePass(tracker_for(variant), variant)


def _run(moments: Iterable[Moment], runners: dict[str, OnePass | Replay]) -> Pass:
    result = Pass(traces={label: runner.trace for label, runner in runners.items()})
    for moment in moments:
        result.timeline.add(moment)
        for runner in runners.values():
            runner.feed(moment)
    for runner in runners.values():
        runner.finish()
    return result


class Spool:
    """Frames in a temporary file of this process's own, to be played backwards without holding them in memory."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._offsets = file, array("q")

    def add(self, moment: Moment) -> None:
        self._offsets.append(self._file.tell())
        pickle.dump((moment.entry, moment.labelled, moment.truth), self._file, pickle.HIGHEST_PROTOCOL)

    def backward(self) -> Iterator[Moment]:
        """From the last frame that shows the target."""
        started = False
        for offset in reversed(self._offsets):
            self._file.seek(offset)
            entry, labelled, truth = pickle.load(self._file)
            frame, cue = entry.load(), None
            if not started:
                try:
                    cue = checked_box(truth, frame.width, frame.height)
                except InputError:
                    continue
            started = True
            yield Moment(entry, Shot(entry.number, entry.stamp, frame), cue, labelled, truth)
