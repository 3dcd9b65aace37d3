"""`drlis benchmark`."""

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

from ..devices import choose_device
from ..errors import InputError
from ..files import replacing
from ..registry import LIGHT, MODELS, PEERS
from .options import Commands, add_device, add_variants, positive

if TYPE_CHECKING:
    from ..benchmark.timing import Table
    from ..benchmark.trackers import Entrant

FORMAT = 1
SECTIONS = ("trackers", "sizes", "parts", "node")
USUAL = [*MODELS, *LIGHT, *PEERS[:2]]
SAME_AUC = 0.01

log = logging.getLogger(__name__)


def add_to(commands: Commands) -> None:
    parser = commands.add_parser("benchmark", help="time the trackers, their peers and the node on this machine")
    parser.add_argument("path", type=Path, nargs="?", help="annotated clips; by default, the generated scene")
    add_variants(parser, USUAL)
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=SECTIONS, help="default: all")
    parser.add_argument("--seconds", type=positive, default=8.0, help="of each of the node's runs (%(default)s)")
    parser.add_argument("--out", type=Path, default=Path("benchmark.json"), metavar="FILE", help="default: %(default)s")
    add_device(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    from ..benchmark import footage, parts, trackers
    from ..sources.clips import find_clips

    device = choose_device(options.device)
    clips = [target for clip in find_clips(options.path) for target in clip.per_target()] if options.path else []
    if options.path and not clips:
        raise InputError(f"{options.path} holds neither images nor a video nor a bag")
    entrants = _entrants(options.tracker, device)
    sections: dict[str, Callable[[], Table]] = {
        "trackers": lambda: trackers.race(
            entrants, map(footage.clip_shots, clips) if clips else [footage.scene_shots()]
        ),
        "sizes": lambda: trackers.sizes(entrants),
        "parts": parts.parts,
        "node": lambda: _node(device, options.seconds),
    }
    tables: dict[str, Table] = {}
    with replacing(options.out) as draft:
        for name in options.only:
            tables[name] = sections[name]()
            _show(name, tables[name])
        about = {"format": FORMAT, "machine": platform.platform(), "device": device, "footage": str(options.path or "")}
        draft.write_text(json.dumps(about | tables, indent=1) + "\n")
    print(f"Saved {options.out}")
    return int(not _gpu_agrees(entrants, tables.get("trackers", {})))


def _entrants(names: list[str], device: str) -> list[Entrant]:
    """On CUDA, each model also runs on the CPU. Of the usual trackers, those that are not installed are left out."""
    from ..benchmark.trackers import Entrant
    from ..evaluation.variants import parse_variants

    variants, entrants = parse_variants(names, device), []
    variants += [replace(v, label=f"{v.label} (cpu)", device="cpu") for v in variants if _on_gpu(v.tracker, v.device)]
    for variant in variants:
        try:
            entrants.append(Entrant(variant))
        except InputError as error:
            if names is not USUAL or variant.tracker in MODELS:
                raise
            log.warning("leaving out %s", error)
    return entrants


def _on_gpu(tracker: str, device: str) -> bool:
    return tracker in MODELS and device == "cuda"


def _node(device: str, seconds: float) -> Table:
    if not find_spec("rclpy"):
        log.warning("leaving out the node: it needs ROS 2, or this package's extra [ros]")
        return {}
    from ..benchmark.node import node_costs

    return node_costs(MODELS[0], device, seconds)


def _gpu_agrees(entrants: list[Entrant], table: Table) -> bool:
    agrees = True
    for entrant in entrants:
        if table and _on_gpu(entrant.variant.tracker, entrant.variant.device):
            label = entrant.variant.label
            gap = table[label]["auc"] - table[f"{label} (cpu)"]["auc"]
            print(f"{label} ended on {entrant.tracker.device}, with an AUC {gap:+.3f} from the CPU's")
            agrees &= entrant.tracker.device == "cuda" and abs(gap) <= SAME_AUC
    return agrees


def _show(name: str, table: Table) -> None:
    from ..evaluation.tables import aligned

    def text(value: float | None) -> str:
        return "-" if value is None else f"{value:.{3 if abs(value) < 1 else 2 if abs(value) < 100 else 0}f}"

    keys = list(dict.fromkeys(key for figures in table.values() for key in figures))
    rows = [[name, *keys], *([label, *(text(figures.get(key)) for key in keys)] for label, figures in table.items())]
    print("\n".join(aligned(rows)), end="\n\n", flush=True)
