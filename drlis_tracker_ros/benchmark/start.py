"""A program that measures one tracker's start-up time and memory. It runs as a fresh process, so that imports count."""

from __future__ import annotations

import json
import sys
import time


def main(variant: str) -> None:
    """Prints, as JSON, the seconds from the first import to the first update, and the memory after more frames.

    `variant` holds the fields of a `Variant` as JSON.
    """
    began = time.perf_counter()
    from ..evaluation.variants import Variant
    from ..sim.pillar_scene import PillarScene
    from .processes import resident_mb

    tracker, drawing_began = Variant(**json.loads(variant)).create(), time.perf_counter()
    scene = PillarScene()
    first, second = scene.image(0), scene.image(1)
    began += time.perf_counter() - drawing_began  # Drawing the scene is not part of the start-up.
    tracker.init(first, scene.box(0))
    tracker.update(second)
    seconds = time.perf_counter() - began
    for index in range(2, 240, 4):
        tracker.update(scene.image(index))
    print(json.dumps({"start_s": seconds, "memory_mb": resident_mb("self")}))


if __name__ == "__main__":
    main(sys.argv[1])
