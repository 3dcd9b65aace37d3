"""Computing the `crowds` entry of `summary.json` from the results of the scenes."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..summary import Figures, calibration, costs, mean
from .results import PLAIN, TESTS, RunResult, SceneResult
from .scores import RunScore


def crowd_figures(scenes: Sequence[SceneResult], label: str) -> Figures | None:
    """Returns a tracker's figures over all runs, with those of each scene and of each of its runs."""
    if not scenes:
        return None
    by_scene = {
        scene.name: {
            **_figures(scene.runs[label]),
            "frame_rate": scene.rate,
            "people": [_run_figures(result) for result in scene.runs[label]],
        }
        for scene in scenes
    }
    return _figures([result for scene in scenes for result in scene.runs[label]]) | {"scenes": by_scene}


def _scores(results: Sequence[RunResult]) -> Figures:
    """Returns the mean of each measure in each test. It is `None` for a test that was not run."""
    scores = {test: [one.tracked[test].score._asdict() for one in results if test in one.tracked] for test in TESTS}
    return {test + name: mean(score[name] for score in scores[test]) for test in TESTS for name in RunScore._fields}


def _figures(results: Sequence[RunResult]) -> Figures:
    """Combines runs. Scores are means over the runs, and the calibration and the times are taken over their frames."""
    plain = [result.tracked[PLAIN] for result in results]
    labelled = ((trace, run.truth, np.ones(len(run.truth), bool)) for run, trace in plain)
    return {"runs": len(results), **_scores(results), **calibration(labelled), **costs([one.trace for one in plain])}


def _run_figures(result: RunResult) -> Figures:
    """Returns the figures of one run. Its frames count from 1, as in the scene's files."""
    run = result.run
    frames = {"first_frame": int(run.numbers[0]) + 1, "last_frame": int(run.numbers[-1]) + 1}
    mistakes = {
        f"{test}mistakes": [
            {"first_frame": one.first_frame, "last_frame": one.last_frame, "taken": one.taken} for one in found
        ]
        for test, found in result.mistakes.items()
    }
    return {"person": run.person, **frames, **_scores([result]), **mistakes}
