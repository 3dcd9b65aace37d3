"""`drlis benchmark`, which measures what the trackers and the node cost on this machine."""

from __future__ import annotations

import argparse
import json
import logging
import platform
from collections.abc import Callable
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from ..benchmark import NEURAL_PEERS
from ..benchmark.tuning import TUNING
from ..core.devices import choose_device
from ..core.errors import InputError
from ..core.files import replacing
from ..registry import LIGHT, MODELS
from .options import Commands, add_device, add_variants, at_least, positive

if TYPE_CHECKING:
    from ..benchmark.timing import Table
    from ..benchmark.trackers import TimedTracker
    from ..datasets.clips import Clip

FORMAT = 1
"""The version of the layout of `benchmark.json`."""
COST_SECTIONS = ("trackers", "sizes", "parts", "node")
SECTIONS = (*COST_SECTIONS, "following")
DEFAULT_TRACKERS = [*MODELS, *LIGHT, *NEURAL_PEERS]

log = logging.getLogger(__name__)


def add_to(commands: Commands) -> None:
    parser = commands.add_parser("benchmark", help="measure the cost of the trackers and the node on this machine")
    parser.add_argument(
        "path", type=Path, nargs="?", help="clips with ground truth to run on (default: a generated scene)"
    )
    add_variants(parser, DEFAULT_TRACKERS)
    parser.add_argument(
        "--only",
        nargs="+",
        choices=SECTIONS,
        default=COST_SECTIONS,
        help="the sections to run (default: all but following)",
    )
    parser.add_argument(
        "--seconds",
        type=positive,
        default=8.0,
        help="how long each measurement of the node runs (default: %(default)s)",
    )
    parser.add_argument(
        "--episodes", type=at_least(1), default=210, help="the episodes of the section following (default: %(default)s)"
    )
    parser.add_argument("--seed", type=at_least(0), default=0, help="the seed of those episodes (default: %(default)s)")
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("benchmark.json"),
        metavar="FILE",
        help="the JSON file to write (default: %(default)s)",
    )
    add_device(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    """Runs the chosen sections. The exit code is 1 if a model on the GPU does not match its run on the CPU."""
    from ..benchmark import footage, parts, trackers
    from ..datasets.clips import find_clips

    device = choose_device(options.device)
    found = find_clips(options.path) if options.path else []
    clips = [target for clip in found for target in clip.per_target()]
    if options.path and not found:
        raise InputError(f"{options.path} holds neither images nor a video nor a bag")
    timed_trackers = _load_trackers(options.tracker, device)
    sections: dict[str, Callable[[], Table]] = {
        "trackers": lambda: trackers.compare_trackers(
            timed_trackers, map(footage.clip_images, clips) if clips else [footage.scene_images()]
        ),
        "sizes": lambda: trackers.sizes(timed_trackers),
        "parts": parts.parts,
        "node": lambda: _node(device, options.seconds),
        "following": lambda: _following(timed_trackers[0], found, options.episodes, options.seed),
    }
    tables: dict[str, Table] = {}
    with replacing(options.out) as draft:
        for name in options.only:
            tables[name] = sections[name]()
            _show(name, tables[name])
        about = {"format": FORMAT, "machine": platform.platform(), "device": device, "footage": str(options.path or "")}
        draft.write_text(json.dumps(about | tables, indent=1) + "\n")
    print(f"Saved {options.out}")
    return int(not _gpu_agrees(timed_trackers, tables.get("trackers", {})))


def _load_trackers(names: list[str], device: str) -> list[TimedTracker]:
    """Loads the trackers to time.

    A model on CUDA is also run on the CPU, for comparison. A default tracker that is not installed is left out with a
    warning, but one that the user named is an error.
    """
    from ..benchmark.trackers import TimedTracker
    from ..evaluation.variants import parse_variants

    variants, timed_trackers = parse_variants(names, device), []
    variants += [replace(v, label=f"{v.label} (cpu)", device="cpu") for v in variants if _on_gpu(v.tracker, v.device)]
    for variant in variants:
        try:
            timed_trackers.append(TimedTracker(variant))
        except InputError as error:
            if names is not DEFAULT_TRACKERS or variant.tracker in MODELS:
                raise
            log.warning("leaving out %s", error)
    return timed_trackers


def _on_gpu(tracker: str, device: str) -> bool:
    return tracker in MODELS and device == "cuda"


def _node(device: str, seconds: float) -> Table:
    if not find_spec("rclpy"):
        log.warning("leaving out the node: it needs ROS 2, or this package's extra [ros]")
        return {}
    from ..ros.benchmark.node_costs import node_costs

    return node_costs(MODELS[0], device, seconds)


def _following(timed: TimedTracker, clips: list[Clip], episodes: int, seed: int) -> Table:
    """Runs the closed loop with one tracker. The people of any crowd scenes among `clips` act in it."""
    from ..benchmark.following.episodes import following_table
    from ..benchmark.following.outfits import cut_out_people

    return following_table(timed.tracker, episodes, seed, cut_out_people([clip for clip in clips if clip.people]))


def _gpu_agrees(timed_trackers: list[TimedTracker], table: Table) -> bool:
    """Prints and returns whether each model on the GPU stayed there and reached the AUC that it has on the CPU."""
    agrees = True
    for timed in timed_trackers:
        if table and _on_gpu(timed.variant.tracker, timed.variant.device):
            label = timed.variant.label
            gap = table[label]["auc"] - table[f"{label} (cpu)"]["auc"]
            print(f"{label} ended on {timed.tracker.device}, with an AUC {gap:+.3f} from the CPU's")
            agrees &= timed.tracker.device == "cuda" and abs(gap) <= TUNING.gpu_auc_tolerance
    return agrees


def _show(name: str, table: Table) -> None:
    from ..evaluation.tables import aligned

    def text(value: float | None) -> str:
        return "-" if value is None else f"{value:.{3 if abs(value) < 1 else 2 if abs(value) < 100 else 0}f}"

    keys = list(dict.fromkeys(key for figures in table.values() for key in figures))
    rows = [[name, *keys], *([label, *(text(figures.get(key)) for key in keys)] for label, figures in table.items())]
    print("\n".join(aligned(rows)), end="\n\n", flush=True)
