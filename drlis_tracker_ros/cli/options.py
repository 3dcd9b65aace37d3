"""The options that several commands share, and the clips that they select."""

from __future__ import annotations

import argparse
import math
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.devices import DEVICES
from ..core.errors import InputError
from ..core.geometry import Box, parse_box
from ..registry import NAMES
from ..settings import TrackerSettings

if TYPE_CHECKING:
    from ..datasets.clips import Clip

    Commands = argparse._SubParsersAction[argparse.ArgumentParser]
else:
    Commands = object


def box(text: str) -> Box:
    try:
        return parse_box(text)
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def at_least(minimum: int) -> Callable[[str], int]:
    """Returns an argument type for whole numbers of `minimum` or more."""

    def count(text: str) -> int:
        if int(text) < minimum:
            raise argparse.ArgumentTypeError(f"must be {minimum} or more")
        return int(text)

    return count


def positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError("must be a positive number")
    return float(text)


def share(text: str) -> float:
    """An argument type for a fraction that is at least 0 and less than 1."""
    if not 0 <= float(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 0 and under 1")
    return float(text)


def add_device(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--device",
        choices=DEVICES,
        default=TrackerSettings.device,
        help="where the networks run; auto uses CUDA if it is available (default: %(default)s)",
    )


def add_identity(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--identity",
        action=argparse.BooleanOptionalAction,
        help="whether the tracker checks that its box is still on the same target "
        "(default: on, except for OpenCV's trackers and the ablations)",
    )


def add_variants(parser: argparse.ArgumentParser, default: list[str]) -> None:
    """Adds `--tracker`, which takes one or more trackers with their settings and may be repeated."""

    class ExtendWithoutDefault(argparse.Action):
        """Collects the values of a repeated option. Unlike argparse's `extend`, it discards the default."""

        def __call__(self, _: object, namespace: argparse.Namespace, values: object, flag: str | None = None) -> None:
            assert isinstance(values, list)
            namespace.tracker = values if namespace.tracker is default else namespace.tracker + values

    parser.add_argument(
        "--tracker",
        nargs="+",
        action=ExtendWithoutDefault,
        default=default,
        metavar="NAME",
        help=f"one or more of {', '.join(NAMES)}; or `recorded`, for the boxes that a node published into the bag; "
        "or the tracker node's parameter file. The full form is "
        "[LABEL=]NAME[,weights=DIR][,threads=N][,device=D][,budget_ms=MS][,policy=FILE][,costs=FILE]"
        "[,identity=on|off] "
        f"(default: {' '.join(default)})",
    )


def add_clip_options(parser: argparse.ArgumentParser, truth: bool = True) -> None:
    """Adds the options that choose a clip, its interval and its first box. `truth` adds those for ground truth."""
    group = parser.add_argument_group("choosing the clip and its target")
    group.add_argument(
        "--box",
        type=box,
        metavar="X,Y,W,H",
        help="the target's box in the first frame (default: from the bag's init_box, the ground truth, or the mouse)",
    )
    group.add_argument(
        "--clip", action="append", metavar="NAME", help="use only this clip of a folder or a manifest; may be repeated"
    )
    group.add_argument("--topic", help="the image topic to read, if the bag has several")
    group.add_argument(
        "--start", type=float, metavar="SECONDS", help="where to start, in seconds from the first frame or as a stamp"
    )
    group.add_argument("--end", type=float, metavar="SECONDS", help="where to end, in the same form as --start")
    group.add_argument("--namespace", help="the namespace of the tracker node to read, if the bag recorded several")
    parser.set_defaults(truth=None, truth_topic=None)
    if truth:
        group.add_argument("--truth", type=Path, metavar="FILE", help="a text or CSV file with the ground truth")
        group.add_argument(
            "--truth-topic", metavar="TOPIC", help="a topic of the bag with the ground truth as Box messages"
        )


def clips_of(path: Path, options: argparse.Namespace, with_truth: bool = True) -> list[Clip]:
    """Returns the clips at `path`. An option on the command line overrides what the files say."""
    from ..datasets.annotations import read_labels
    from ..datasets.clips import Clip, find_clips
    from ..datasets.manifest import is_manifest, read_manifest

    if is_manifest(path):
        clips = read_manifest(path)
    elif with_truth:
        clips = find_clips(path)
    else:
        clips = [Clip(path.stem, path)]
    if options.clip:
        targets = [target for clip in clips for target in clip.per_target()]
        clips = [target for target in targets if target.name in options.clip]
        if missing := set(options.clip) - {clip.name for clip in clips}:
            raise InputError(f"{path} has no clip {missing.pop()}; it has {_names(targets)}")
    if not clips:
        raise InputError(f"{path} holds neither images nor a video nor a bag")
    names = ("box", "topic", "start", "end", "namespace", "truth_topic")
    given = {name: getattr(options, name) for name in names if getattr(options, name) is not None}
    if options.truth:
        given["tracks"] = (read_labels(options.truth),)
    return [replace(clip, **given) for clip in clips]


def one_clip(options: argparse.Namespace, picks: bool = False) -> Clip:
    """Returns the single clip that the options select.

    With `--box`, or if the command `picks` the target, a ground truth file beside the footage is not read.
    """
    clips = clips_of(options.source, options, with_truth=bool(options.clip or not (options.box or picks)))
    targets = [target for clip in clips for target in clip.per_target()]
    if len(targets) > 1:
        raise InputError(f"{options.source} has {len(targets)} clips; choose one with --clip: {_names(targets)}")
    return targets[0]


def _names(clips: list[Clip]) -> str:
    return ", ".join(clip.name for clip in clips[:12]) + ", ..." * (len(clips) > 12)
