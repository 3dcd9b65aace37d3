"""Run as a process: one tracker from its import to its first box, and its memory after some more."""

from __future__ import annotations

import json
import sys
import time


def main(variant: str) -> None:
    began = time.perf_counter()
    from ..evaluation.variants import Variant
    from ..sources.scene import Scene
    from .processes import resident_mb

    tracker, drawing = Variant(**json.loads(variant)).create(), time.perf_counter()
    scene = Scene()
    first, second = scene.image(0), scene.image(1)
    began += time.perf_counter() - drawing
    tracker.init(first, scene.box(0))
    tracker.update(second)
    seconds = time.perf_counter() - began
    for index in range(2, 240, 4):
        tracker.update(scene.image(index))
    print(json.dumps({"start_s": seconds, "memory_mb": resident_mb("self")}))


if __name__ == "__main__":
    main(sys.argv[1])
