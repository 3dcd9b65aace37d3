"""The ONNX and torch backends compute the same things, and compute them correctly."""

from dataclasses import replace

import numpy as np
import pytest

from drlis_tracker_ros.registry import create_box_tracker
from drlis_tracker_ros.trackers.drlis.engine import EMPTY_APPEARANCE, Appearance, Engine
from drlis_tracker_ros.trackers.drlis.loop import DrlisTracker
from drlis_tracker_ros.trackers.drlis.online_finetuning import NO_WEIGHT_CHANGE
from drlis_tracker_ros.trackers.drlis.shapes import STATE, CandidateContext
from drlis_tracker_ros.trackers.drlis.weights import MODELS, SHIPPED

torch = pytest.importorskip("torch")
torch_backend = pytest.importorskip("drlis_tracker_ros.trackers.drlis.backends.torch_backend")

torch.set_num_threads(1)

NEEDS_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=NEEDS_GPU)])
def test_from_the_same_state_the_backends_agree(tracker, scene, device):
    backend = torch_backend.TorchBackend(torch_backend.load_model(SHIPPED / "drlis"), device)
    other = DrlisTracker("drlis", Engine(backend))
    for each in (tracker, other):
        each.init(scene.image(120), scene.box(120))
    np.testing.assert_allclose(
        backend.to_numpy(other.engine.first_appearance.filter_weights),
        tracker.engine.first_appearance.filter_weights,
        atol=2e-3,
    )
    actions = set()
    for index in range(121, 280, 2):  # This passes through the occlusion, so restarts are compared too.
        other.engine.appearance = Appearance(*tracker.engine.appearance)
        other.track = replace(tracker.track, search=other.track.search)
        in_onnx, in_torch = tracker.update(scene.image(index)), other.update(scene.image(index))
        assert in_onnx.box.iou(in_torch.box) >= 0.99
        assert in_onnx.lost == in_torch.lost
        actions.update(in_onnx.actions)
    assert len(actions) == 4


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=NEEDS_GPU)])
def test_the_int8_backbone_finds_the_boxes_of_the_float_one(scene, device):
    int8 = create_box_tracker("drlis-large", device="cpu")
    backend = torch_backend.TorchBackend(torch_backend.load_model(SHIPPED / "drlis-large"), device)
    full = DrlisTracker("drlis-large", Engine(backend))
    for each in (int8, full):
        each.init(scene.image(0), scene.box(0))
    images = map(scene.image, range(3, 90, 3))
    assert np.mean([int8.update(image).box.iou(full.update(image).box) for image in images]) > 0.93


def test_the_written_out_gradient_of_eq_5_equals_that_of_autograd():
    model = torch_backend.load_model(SHIPPED / "drlis")
    torch.manual_seed(0)
    state, change = torch.rand(5, STATE), (0.01 * torch.randn(NO_WEIGHT_CHANGE.shape)).requires_grad_()
    shift, gradient = torch_backend.build_graphs(model)["finetune_shift"](state, change)
    model.critic(state, shift)[:, 0].sum().backward()
    assert gradient.abs().max() > 0
    torch.testing.assert_close(gradient, change.grad, atol=1e-4, rtol=1e-3)


@pytest.mark.parametrize("name", MODELS)
def test_every_graph_stays_on_its_device(name):
    """Torch refuses to mix `meta` tensors with CPU tensors, just as it refuses CUDA ones, so this needs no GPU."""
    backend = torch_backend.TorchBackend(torch_backend.load_model(SHIPPED / name), "meta")

    def ones(*shape):
        return np.ones(shape, np.float32)

    maps, keys, peaks = backend.run(
        "extract_features",
        np.ones((1, 160, 160, 3), np.uint8),
        ones(1, 2),
        EMPTY_APPEARANCE.templates,
        EMPTY_APPEARANCE.filter_weights,
    )
    outputs = [
        peaks,
        *backend.run("score_candidates", maps, ones(3, 4 + len(CandidateContext._fields)), EMPTY_APPEARANCE.templates),
        *backend.run("stop_value", ones(3, STATE)),
        *backend.run("finetune_shift", ones(3, STATE), NO_WEIGHT_CHANGE),
        *backend.run("update_appearance", maps, keys, ones(1, 4), ones(3), *EMPTY_APPEARANCE, *EMPTY_APPEARANCE[1:3]),
    ]
    assert {output.device.type for output in outputs} == {"meta"}


def test_the_online_filter_solves_its_normal_equations(tracker, scene):
    ridge = torch_backend.load_model(SHIPPED / "drlis").predictor.log_ridge.exp().item()
    tracker.init(scene.image(0), scene.box(0))
    for index in range(1, 30):
        tracker.update(scene.image(index))
    _, matrix, right_side, weights = (array[0] for array in tracker.engine.appearance)
    exact = np.linalg.solve(matrix + ridge * np.eye(len(matrix)), right_side)
    assert np.linalg.norm(weights - exact) < 0.1 * np.linalg.norm(exact)
