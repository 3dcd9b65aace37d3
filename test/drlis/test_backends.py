from dataclasses import replace

import numpy as np
import pytest

from drlis_tracker_ros import create_tracker
from drlis_tracker_ros.drlis.engine import BLANK, Appearance, Engine
from drlis_tracker_ros.drlis.loop import DrlisTracker
from drlis_tracker_ros.drlis.shapes import STATE, Cues
from drlis_tracker_ros.drlis.tuning import UNTUNED
from drlis_tracker_ros.drlis.weights import MODELS, SHIPPED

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
        other.track = replace(tracker.track, search=other.track.search)
        ours, theirs = tracker.update(scene.image(index)), other.update(scene.image(index))
        assert ours.box.iou(theirs.box) >= 0.99
        assert ours.lost == theirs.lost
        seen.update(ours.actions)
    assert len(seen) == 4


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=NEEDS_GPU)])
def test_the_int8_trunk_finds_the_boxes_of_the_float_one(scene, device):
    int8 = create_tracker("drlis-large", device="cpu")
    backend = torch_backend.TorchBackend(torch_backend.load_model(SHIPPED / "drlis-large"), device)
    full = DrlisTracker("drlis-large", Engine(backend))
    for each in (int8, full):
        each.init(scene.image(0), scene.box(0))
    images = map(scene.image, range(3, 90, 3))
    assert np.mean([int8.update(image).box.iou(full.update(image).box) for image in images]) > 0.93


def test_the_written_out_gradient_of_eq_5_is_autograds():
    model = torch_backend.load_model(SHIPPED / "drlis")
    torch.manual_seed(0)
    state, change = torch.rand(5, STATE), (0.01 * torch.randn(UNTUNED.shape)).requires_grad_()
    shift, gradient = torch_backend.graphs(model)["tune"](state, change)
    model.critic(state, shift)[:, 0].sum().backward()
    assert gradient.abs().max() > 0
    torch.testing.assert_close(gradient, change.grad, atol=1e-4, rtol=1e-3)


@pytest.mark.parametrize("name", MODELS)
def test_every_graph_stays_on_its_device(name):
    """Torch refuses to mix `meta` tensors with the CPU's, as it does CUDA's."""
    backend = torch_backend.TorchBackend(torch_backend.load_model(SHIPPED / name), "meta")

    def ones(*shape):
        return np.ones(shape, np.float32)

    maps, keys, peaks = backend.run(
        "look", np.ones((1, 160, 160, 3), np.uint8), ones(1, 2), BLANK.targets, BLANK.weights
    )
    outputs = [
        peaks,
        *backend.run("judge", maps, ones(3, 4 + len(Cues._fields)), BLANK.targets),
        *backend.run("value", ones(3, STATE)),
        *backend.run("tune", ones(3, STATE), UNTUNED),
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
