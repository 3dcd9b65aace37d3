"""Playing a clip to a tracker: its frames from the first box on, each with its ground truth."""

from __future__ import annotations

import bisect
import itertools
import logging
import math
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from ..core.errors import InputError
from ..core.geometry import Box, checked_box
from ..core.tracker import Estimate
from .annotations import Labels
from .clips import Clip
from .footage import open_footage
from .frames import DecodedFrame, FrameEntry, decode_entries
from .paths import bag_files
from .tuning import TUNING

if TYPE_CHECKING:
    from .bags.bag import Bag
    from .bags.topics import InitBox

log = logging.getLogger(__name__)


class LabelledFrame(NamedTuple):
    """A decoded frame of a clip, with its ground truth."""

    entry: FrameEntry
    decoded: DecodedFrame
    init_box: Box | None
    """The box to initialise the tracker with on this frame. It is `None` if the tracker should be updated."""
    labelled: bool
    """Whether the ground truth says anything about this frame."""
    truth: Box | None
    """The true box. It is `None` if the target is hidden or the frame is not labelled."""


class LabelMatcher:
    """Finds each frame's label, by frame number or by the nearest stamp. Frames must be given in order."""

    def __init__(self, labels: Labels | None) -> None:
        self._labels = labels or Labels({})
        self._stamps = sorted(self._labels.boxes) if self._labels.by_stamp else []
        self._last_key: int | None = None
        self.matched = 0

    def label(self, entry: FrameEntry, following: FrameEntry | None) -> tuple[bool, Box | None]:
        """Returns whether the frame is labelled, and its true box.

        A label whose stamp is nearer to the `following` frame is left for that one.
        """
        key: int | None = entry.number
        if self._labels.by_stamp:
            index = bisect.bisect(self._stamps, entry.stamp)
            key = min(self._stamps[max(index - 1, 0) : index + 1], key=lambda stamp: abs(stamp - entry.stamp))
            error = abs(key - entry.stamp)
            nearer_to_next = following and abs(key - following.stamp) < error
            if error > TUNING.label_tolerance_ns or (error and key == self._last_key) or nearer_to_next:
                key = None
        if key is None or key not in self._labels.boxes:
            return False, None
        self._last_key, self.matched = key, self.matched + 1
        return True, self._labels.boxes[key]


def with_next(entries: Iterable[FrameEntry]) -> Iterator[tuple[FrameEntry, FrameEntry | None]]:
    """Pairs each entry with the one after it, and the last with `None`."""
    pairs = itertools.pairwise(itertools.chain(entries, [None]))
    return ((entry, following) for entry, following in pairs if entry)


class Playback:
    """Iterates over a clip's frames, from the first one that has a box to start from.

    That box comes from the first of these that exists: the clip's own `box`, the bag's `init_box` messages, the ground
    truth, and the `ask` callback, which may leave a frame out by returning None.
    """

    def __init__(
        self, clip: Clip, ask: Callable[[DecodedFrame], Box | None] | None = None, recorded: bool = False
    ) -> None:
        """Opens the clip.

        With `recorded`, it also reads the boxes that a live node published into the bag, and starts from the first of
        them unless the clip or an `init_box` message gives a box.
        """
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
        self.init_boxes: list[InitBox] = []
        self._stamp_range = [0, 0]
        if not all(math.isfinite(time or 0) for time in (clip.start, clip.end)):
            raise InputError("start and end must be finite numbers of seconds")
        if self.bag:
            from .bags import topics

            self.labels = topics.topic_labels(self.bag, clip.truth_topic) if clip.truth_topic else self.labels
            self.init_boxes = [] if clip.box else topics.read_init_boxes(self.bag, clip.namespace)
        elif clip.truth_topic:
            raise InputError(f"{clip.footage} is not a bag, so it has no topic {clip.truth_topic}")

    def __iter__(self) -> Iterator[LabelledFrame]:
        matcher, started = LabelMatcher(self.labels), False
        current: tuple[FrameEntry, Box | None, bool, Box | None] | None = None
        entries = self._entries_in_interval(matcher)

        def entries_to_decode() -> Iterator[FrameEntry]:
            """Yields the entries to decode. Frames before the first box are skipped without decoding them."""
            nonlocal current
            for entry, init_box, box_pending, labelled, truth in entries:
                if not started and not init_box and not box_pending:
                    init_box = self.clip.box or (self._recorded_box(entry) if self.recorded else truth)
                if started or init_box or not (box_pending or self.labels or self.recorded):
                    current = entry, init_box, labelled, truth
                    yield entry
                    if init_box and init_box is self.clip.box and not started:
                        # The frame was unreadable. The box fits no later frame, so raise the decoding error.
                        entry.load()
            if not current:
                raise InputError(f"{self.clip.footage}: {self._why_empty(matcher)}")

        for decoded in decode_entries(entries_to_decode(), self.clip.footage):
            assert current
            entry, init_box, labelled, truth = current
            if not started and not init_box:
                if not self._ask:
                    raise InputError(f"{self.clip.footage} has no ground truth and no init_box message; give --box")
                init_box = self._ask(decoded)
            if init_box:
                try:
                    init_box = checked_box(init_box, decoded.frame.width, decoded.frame.height)
                except InputError as error:
                    if self.clip.box:
                        raise
                    log.warning("%s, frame %d: %s", self.clip.footage, decoded.number, error)
                    init_box = None
            if started := started or init_box is not None:
                yield LabelledFrame(entry, decoded, init_box, labelled, truth)
        if not started:
            raise InputError(f"{self.clip.footage} has no box and no person that tracking can start from")
        if self.labels and not matcher.matched:
            raise InputError(f"{self.clip.footage}: {self._why_empty(matcher)}")

    def _recorded_box(self, entry: FrameEntry) -> Box | None:
        estimate = self.recorded.get(entry.stamp)
        return estimate.box if estimate and not estimate.lost else None

    def _entries_in_interval(
        self, matcher: LabelMatcher
    ) -> Iterator[tuple[FrameEntry, Box | None, bool, bool, Box | None]]:
        """Yields each entry between the clip's start and end, with four more values.

        They are the `init_box` that applies to it, whether another is still to come, whether it is labelled, and its
        true box.
        """
        init_boxes, labels, number = list(self.init_boxes), self.labels, -1
        tolerance = TUNING.interval_tolerance_ns
        last = max(labels.boxes) if labels and labels.ends_clip else None
        for entry, following in with_next(self.footage.entries()):
            if not entry.number:
                self._stamp_range = [entry.stamp, entry.stamp]
                start, end = (_stamp_at(time, entry.stamp) for time in (self.clip.start, self.clip.end))
                init_boxes = [
                    init_box for init_box in init_boxes if end is None or (init_box.stamp or init_box.received) <= end
                ]
            number, self._stamp_range[1] = entry.number, entry.stamp
            if (end is not None and entry.stamp > end + tolerance) or (last is not None and number > last):
                return
            init_box = None
            while init_boxes and (following is None or _is_due(init_boxes[0], entry, following)):
                init_box = init_boxes.pop(0).box
            if start is None or entry.stamp >= start - tolerance:
                yield entry, init_box, bool(init_boxes), *matcher.label(entry, following)
        rows = len(labels.boxes) if labels and labels.every_frame else 0
        if rows > 1 and rows != number + 1 and self.footage.complete:
            raise InputError(
                f"{self.clip.footage} has {number + 1} frames, but its ground truth has {rows} rows; "
                "to label only some frames, add a header and a `frame` or `stamp` column"
            )

    def _why_empty(self, matcher: LabelMatcher) -> str:
        """Explains why no frame could be played, with the times that the user needs to correct the clip."""
        first, last = (stamp / 1e9 for stamp in self._stamp_range)
        frames = f"its frames run for {last - first:.3f} s, with stamps from {first:.3f}"
        if self.labels and self.labels.by_stamp and not matcher.matched:
            stamps = f"{min(self.labels.boxes) / 1e9:.3f} to {max(self.labels.boxes) / 1e9:.3f}"
            return f"no label's stamp ({stamps}) matches a frame in the interval; {frames}"
        return f"no frame in the interval{' shows the target' if self.labels else ''}; {frames}"


def _stamp_at(time: float | None, first: int) -> int | None:
    """Converts a clip's `start` or `end` to nanoseconds, given the stamp of the first frame."""
    return None if time is None else round(time * 1e9) + (first if time < TUNING.absolute_time_s else 0)


def _is_due(init_box: InitBox, entry: FrameEntry, following: FrameEntry) -> bool:
    """Whether an `init_box` message applies to `entry` or earlier, rather than to the following frame.

    The rule is the node's: a stamp selects the nearest frame, and a zero stamp the newest frame when the message
    arrived.
    """
    return (
        2 * init_box.stamp <= entry.stamp + following.stamp
        if init_box.stamp
        else init_box.received < following.received
    )
