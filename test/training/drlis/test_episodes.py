import numpy as np
import pytest

from drlis_tracker_ros import Action
from drlis_tracker_ros.core.frame import Frame
from drlis_tracker_ros.trackers.drlis import loop

episodes = pytest.importorskip("drlis_tracker_ros.training.drlis.episodes")


def test_an_episode_records_the_action_that_the_loop_took(tracker, scene, monkeypatch):
    """Every candidate counts as another object here, so the loop restarts whatever the policy has drawn."""
    monkeypatch.setattr(loop, "is_other_object", lambda context: True)
    frames = (episodes.EpisodeFrame(Frame(scene.image(index)), scene.box(index)) for index in range(6))
    experience, _ = episodes.play_episode(tracker.engine.backend, frames, np.random.default_rng(0), False)
    assert set(experience.action.tolist()) == {Action.RESTART, episodes.NO_ACTION}
