"""A clip as a tracker meets it: its frames from the first box on, each with its label."""

from __future__ import annotations

import bisect
import itertools
import logging
import math
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from ..errors import InputError
from ..frame import Frame
from ..geometry import Box, checked_box
from ..tracker import Estimate
from .annotations import Labels
from .clips import Clip
from .footage import Entry, Shot, open_footage, readable
from .paths import bag_files

if TYPE_CHECKING:
    from .bags.bag import Bag
    from .bags.topics import InitBox

SAME_STAMP = 10_000_000
"""Nanoseconds by which a label's stamp may miss its frame's."""
ABSOLUTE = 1e8
"""A `start` or an `end` past this many seconds is a stamp, not a time from the first frame."""

log = logging.getLogger(__name__)


class Moment(NamedTuple):
    entry: Entry
    shot: Shot
    cue: Box | None
    """A box to start from on this frame."""
    labelled: bool
    truth: Box | None


class Matcher:
    """Finds each frame's label, by number or by the nearest stamp."""

    def __init__(self, labels: Labels | None) -> None:
        self._labels = labels or Labels({})
        self._stamps = sorted(self._labels.boxes) if self._labels.by_stamp else []
        self._taken: int | None = None
        self.matched = 0

    def label(self, entry: Entry, following: Entry | None) -> tuple[bool, Box | None]:
        key: int | None = entry.number
        if self._labels.by_stamp:
            index = bisect.bisect(self._stamps, entry.stamp)
            key = min(self._stamps[max(index - 1, 0) : index + 1], key=lambda stamp: abs(stamp - entry.stamp))
            miss = abs(key - entry.stamp)
            if miss > SAME_STAMP or (miss and key == self._taken) or (following and abs(key - following.stamp) < miss):
                key = None
        if key is None or key not in self._labels.boxes:
            return False, None
        self._taken, self.matched = key, self.matched + 1
        return True, self._labels.boxes[key]


def with_next(entries: Iterable[Entry]) -> Iterator[tuple[Entry, Entry | None]]:
    pairs = itertools.pairwise(itertools.chain(entries, [None]))
    return ((entry, following) for entry, following in pairs if entry)


class Playback:
    """The first box is the clip's own, else the bag's `init_box` messages, else the ground truth's, else `ask`'s."""

    def __init__(self, clip: Clip, ask: Callable[[Frame], Box] | None = None, recorded: bool = False) -> None:
        """`recorded` also reads what a live node published, and starts there if nothing else gives a box."""
        self.clip, self._ask = clip, ask
        self.recorded: dict[int, Estimate] = {}
        if not recorded:
            self.footage = open_footage(clip.footage, clip.topic)
        elif bag_files(clip.footage):
            from .bags.topics import open_recording

            self.footage, self.recorded = open_recording(clip.footage, clip.topic, clip.namespace)
        else:
            raise InputError(f"{clip.footage} is not a bag, so it has no recorded boxes")
        self.bag: Bag | None = getattr(self.footage, "bag", None)
        self.labels = clip.tracks[0] if clip.tracks else None
        self.cues: list[InitBox] = []
        self._span = [0, 0]
        if not all(math.isfinite(time or 0) for time in (clip.start, clip.end)):
            raise InputError("start and end must be finite numbers of seconds")
        if self.bag:
            from .bags import topics

            self.labels = topics.topic_labels(self.bag, clip.truth_topic) if clip.truth_topic else self.labels
            self.cues = [] if clip.box else topics.init_boxes(self.bag, clip.namespace)
        elif clip.truth_topic:
            raise InputError(f"{clip.footage} is not a bag, so it has no topic {clip.truth_topic}")

    def __iter__(self) -> Iterator[Moment]:
        matcher, started, notes = Matcher(self.labels), False, {}
        marked = self._marked(matcher)

        def needed() -> Iterator[Entry]:
            """Frames before the first box are not even decoded."""
            for entry, cue, awaited, labelled, truth in marked:
                if not started and not cue and not awaited:
                    cue = self.clip.box or (self._recorded_box(entry) if self.recorded else truth)
                if started or cue or not (awaited or self.labels or self.recorded):
                    notes["last"] = entry, cue, labelled, truth
                    yield entry
                    if cue and cue is self.clip.box and not started:
                        entry.load()  # the box belongs to this frame and to no later one, so its error is the clip's
            if not notes:
                raise InputError(f"{self.clip.footage}: {self._why_empty(matcher)}")

        for shot in readable(needed(), self.clip.footage):
            entry, cue, labelled, truth = notes["last"]
            if not started and not cue:
                if not self._ask:
                    raise InputError(f"{self.clip.footage} has no ground truth and no init_box message; give --box")
                cue = self._ask(shot.frame)
            if cue:
                try:
                    cue = checked_box(cue, shot.frame.width, shot.frame.height)
                except InputError as error:
                    if self.clip.box:
                        raise
                    log.warning("%s, frame %d: %s", self.clip.footage, shot.number, error)
                    cue = None
            if started := started or cue is not None:
                yield Moment(entry, shot, cue, labelled, truth)
        if not started:
            raise InputError(f"{self.clip.footage} has no box that tracking can start from")
        if self.labels and not matcher.matched:
            raise InputError(f"{self.clip.footage}: {self._why_empty(matcher)}")

    def _recorded_box(self, entry: Entry) -> Box | None:
        estimate = self.recorded.get(entry.stamp)
        return estimate.box if estimate and not estimate.lost else None

    def _marked(self, matcher: Matcher) -> Iterator[tuple[Entry, Box | None, bool, bool, Box | None]]:
        """Each entry in the interval, its `init_box`, whether one is still to come, and its label."""
        cues, labels, number = list(self.cues), self.labels, -1
        last = max(labels.boxes) if labels and labels.ends_clip else None
        for entry, following in with_next(self.footage.entries()):
            if not entry.number:
                self._span = [entry.stamp, entry.stamp]
                start, end = (_stamp_at(time, entry.stamp) for time in (self.clip.start, self.clip.end))
                cues = [cue for cue in cues if end is None or (cue.stamp or cue.received) <= end]
            number, self._span[1] = entry.number, entry.stamp
            if (end is not None and entry.stamp > end + 1000) or (last is not None and number > last):
                return
            cue = None
            while cues and (following is None or _is_due(cues[0], entry, following)):
                cue = cues.pop(0).box
            if start is None or entry.stamp >= start - 1000:
                yield entry, cue, bool(cues), *matcher.label(entry, following)
        rows = len(labels.boxes) if labels and labels.every_frame else 0
        if rows > 1 and rows != number + 1 and self.footage.whole:
            raise InputError(
                f"{self.clip.footage} has {number + 1} frames, but its ground truth has {rows} rows; "
                "to label only some frames, add a header and a `frame` or `stamp` column"
            )

    def _why_empty(self, matcher: Matcher) -> str:
        first, last = (stamp / 1e9 for stamp in self._span)
        frames = f"its frames run for {last - first:.3f} s, with stamps from {first:.3f}"
        if self.labels and self.labels.by_stamp and not matcher.matched:
            stamps = f"{min(self.labels.boxes) / 1e9:.3f} to {max(self.labels.boxes) / 1e9:.3f}"
            return f"no label's stamp ({stamps}) matches a frame in the interval; {frames}"
        return f"no frame in the interval{' shows the target' if self.labels else ''}; {frames}"


def _stamp_at(time: float | None, first: int) -> int | None:
    return None if time is None else round(time * 1e9) + (first if time < ABSOLUTE else 0)


def _is_due(cue: InitBox, entry: Entry, following: Entry) -> bool:
    """As in the node: a stamp names the nearest frame, and zero the newest one."""
    return 2 * cue.stamp <= entry.stamp + following.stamp if cue.stamp else cue.received < following.received
