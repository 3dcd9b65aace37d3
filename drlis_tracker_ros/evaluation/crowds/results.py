"""Running every tracker through every test on one scene."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

from ...core.errors import InputError
from ...datasets.clips import Clip
from ..sequence import EvaluationOptions, tracker_for
from ..variants import RECORDED, Variant
from .mistakes import Mistake, close_up, longest_mistakes
from .protocols import TrackedRun, image_of, track, track_from_saved
from .runs import Run, choose_runs
from .scene import Scene, open_scene
from .tuning import TUNING

PLAIN, GAPS, SAVED = "", "gaps_", "saved_"
"""The tests, each by the prefix of its keys in `summary.json`."""
TESTS = {PLAIN: "As filmed", GAPS: "With gaps", SAVED: "From a saved target"}
"""The title of each test."""


@dataclass
class RunResult:
    """One tracker's results on one run. The dictionaries are keyed by the test."""

    tracked: dict[str, TrackedRun]
    mistakes: dict[str, list[Mistake]]

    @property
    def run(self) -> Run:
        return self.tracked[PLAIN].run


@dataclass
class SceneResult:
    """Everything that was measured on one scene."""

    name: str
    rate: float
    """The frame rate in Hz."""
    portraits: dict[int, str]
    """A picture of each followed person at the start of their run, as a data URL, by their id."""
    runs: dict[str, list[RunResult]]
    """The results of each variant, by its label."""


def run_scene(clip: Clip, options: EvaluationOptions) -> SceneResult:
    """Scores the variants on a MOTChallenge scene, whose footage is decoded once for all of them."""
    if options.replays:
        raise InputError(f"a MOTChallenge scene is not a bag, so it has no {RECORDED} boxes")
    with open_scene(clip, options.frame_rate) as scene:
        chosen = choose_runs(scene.people, scene.frames.size, scene.rate, len(scene.frames))
        if not chosen:
            raise InputError(
                f"nobody is in clear view for more than {TUNING.min_visible_s:g} s at {scene.rate:g} frames a second"
            )
        runs = [run.every(options.every) for run in chosen]
        portraits = {run.person: close_up(image_of(run, 0, scene.frames), run.first_box, None) for run in runs}
        results = {v.label: [_run_tests(v, options, run, scene) for run in runs] for v in options.variants}
    return SceneResult(clip.name, scene.rate, portraits, results)


def _run_tests(variant: Variant, options: EvaluationOptions, run: Run, scene: Scene) -> RunResult:
    tracker, delivery = tracker_for(variant), partial(options.protocol, variant=variant)
    tracked = {
        PLAIN: track(tracker, run, scene.frames, delivery),
        GAPS: track(tracker, run.with_gaps(), scene.frames, delivery),
    }
    if variant.has_identity:
        tracked[SAVED] = track_from_saved(tracker, run, scene.frames, delivery)
    return RunResult(
        tracked, {test: longest_mistakes(one, scene.frames, scene.people) for test, one in tracked.items()}
    )
