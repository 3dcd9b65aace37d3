"""Options that several commands share."""

from __future__ import annotations

import argparse
import math
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..devices import DEVICES
from ..errors import InputError
from ..geometry import Box, parse_box
from ..registry import NAMES
from ..settings import Settings

if TYPE_CHECKING:
    from ..sources.clips import Clip

    Commands = argparse._SubParsersAction[argparse.ArgumentParser]
else:
    Commands = object


def box(text: str) -> Box:
    try:
        return parse_box(text)
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def at_least(least: int) -> Callable[[str], int]:
    def count(text: str) -> int:
        if int(text) < least:
            raise argparse.ArgumentTypeError(f"must be {least} or more")
        return int(text)

    return count


def positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError("must be a positive number")
    return float(text)


def share(text: str) -> float:
    if not 0 <= float(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 0 and under 1")
    return float(text)


def add_device(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", choices=DEVICES, default=Settings.device, help="default: %(default)s")


def add_variants(parser: argparse.ArgumentParser, default: list[str]) -> None:
    class Gather(argparse.Action):
        """Lets the option be repeated, without keeping its default."""

        def __call__(self, _: object, namespace: argparse.Namespace, values: object, flag: str | None = None) -> None:
            assert isinstance(values, list)
            namespace.tracker = values if namespace.tracker is default else namespace.tracker + values

    parser.add_argument(
        "--tracker",
        nargs="+",
        action=Gather,
        default=default,
        metavar="NAME",
        help=f"{', '.join(NAMES)}, recorded, or the node's parameter file; in full, "
        f"[LABEL=]NAME[,weights=DIR][,threads=N][,device=D][,budget_ms=MS][,policy=FILE][,costs=FILE] "
        f"(default: {' '.join(default)})",
    )


def add_clip_options(parser: argparse.ArgumentParser, truth: bool = True) -> None:
    group = parser.add_argument_group("the clip")
    group.add_argument(
        "--box",
        type=box,
        metavar="X,Y,W,H",
        help="the target in the first frame; else from the bag's init_box, the ground truth, or the mouse",
    )
    group.add_argument("--clip", action="append", metavar="NAME", help="only this one of a folder or a manifest")
    group.add_argument("--topic", help="the image topic, where a bag has several")
    group.add_argument("--start", type=float, metavar="SECONDS", help="from the first frame, or a stamp")
    group.add_argument("--end", type=float, metavar="SECONDS", help="likewise")
    group.add_argument("--namespace", help="of the recorded tracker node, where a bag has several")
    parser.set_defaults(truth=None, truth_topic=None)
    if truth:
        group.add_argument("--truth", type=Path, metavar="FILE", help="ground truth as text or CSV")
        group.add_argument("--truth-topic", metavar="TOPIC", help="ground truth as Box messages in the bag")


def clips_of(path: Path, options: argparse.Namespace, with_truth: bool = True) -> list[Clip]:
    """The clips at `path`, with what the options say in place of what the files do."""
    from ..sources.annotations import read_labels
    from ..sources.clips import Clip, find_clips
    from ..sources.manifest import is_manifest, read_manifest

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


def one_clip(options: argparse.Namespace) -> Clip:
    """With `--box`, a ground truth file that happens to lie beside the footage is not read."""
    clips = clips_of(options.source, options, with_truth=bool(options.clip or not options.box))
    targets = [target for clip in clips for target in clip.per_target()]
    if len(targets) > 1:
        raise InputError(f"{options.source} has {len(targets)} clips; choose one with --clip: {_names(targets)}")
    return targets[0]


def _names(clips: list[Clip]) -> str:
    return ", ".join(clip.name for clip in clips[:12]) + ", ..." * (len(clips) > 12)
