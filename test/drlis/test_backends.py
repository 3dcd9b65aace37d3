import numpy as np
import pytest

from drlis_tracker_ros.drlis.engine import Appearance, Engine
from drlis_tracker_ros.drlis.loop import DrlisTracker
from drlis_tracker_ros.drlis.weights import SHIPPED

torch = pytest.importorskip("torch")
torch_backend = pytest.importorskip("drlis_tracker_ros.drlis.torch_backend")

torch.set_num_threads(1)

NEEDS_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=NEEDS_GPU)])
def test_from_the_same_state_the_engines_agree(tracker, scene, device):
    backend = torch_backend.TorchBackend(torch_backend.load_model(SHIPPED / "drlis"), device)
    other = DrlisTracker("drlis", Engine(backend))
    for each in (tracker, other):
        each.init(scene.image(120), scene.box(120))
    np.testing.assert_allclose(backend.to_numpy(other.engine.first.weights), tracker.engine.first.weights, atol=2e-3)
    seen = set()
    for index in range(121, 280, 2):  # through the occlusion, so that restarts are compared too
        other.engine.appearance = Appearance(*tracker.engine.appearance)
        other.track.box = tracker.track.box
        ours, theirs = tracker.update(scene.image(index)), other.update(scene.image(index))
        assert ours.box.iou(theirs.box) >= 0.99
        assert ours.lost == theirs.lost
        seen.update(ours.actions)
    assert len(seen) == 4


def test_every_graph_stays_on_its_device():
    """Torch refuses to mix `meta` tensors with the CPU's, as it does CUDA's."""
    from drlis_tracker_ros.drlis.engine import BLANK
    from drlis_tracker_ros.drlis.shapes import STATE, Cues

    backend = torch_backend.TorchBackend(torch_backend.load_model(SHIPPED / "drlis"), "meta")

    def ones(*shape):
        return np.ones(shape, np.float32)

    maps, keys, peaks = backend.run(
        "look", np.ones((1, 160, 160, 3), np.uint8), ones(1, 2), BLANK.targets, BLANK.weights
    )
    outputs = [
        peaks,
        *backend.run("judge", maps, ones(3, 4 + len(Cues._fields)), BLANK.targets),
        *backend.run("value", ones(3, STATE)),
        *backend.run("learn", maps, keys, ones(1, 4), ones(3), *BLANK, *BLANK[1:3]),
    ]
    assert {output.device.type for output in outputs} == {"meta"}


def test_the_online_filter_solves_its_normal_equations(tracker, scene):
    ridge = torch_backend.load_model(SHIPPED / "drlis").predictor.log_ridge.exp().item()
    tracker.init(scene.image(0), scene.box(0))
    for index in range(1, 30):
        tracker.update(scene.image(index))
    _, matrix, side, weights = (array[0] for array in tracker.engine.appearance)
    exact = np.linalg.solve(matrix + ridge * np.eye(len(matrix)), side)
    assert np.linalg.norm(weights - exact) < 0.1 * np.linalg.norm(exact)
