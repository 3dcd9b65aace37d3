"""Tests of the CUDA backend. Without a GPU it runs on the CPU, with a recorder that imitates a CUDA graph."""

import numpy as np
import pytest

from drlis_tracker_ros import registry
from drlis_tracker_ros.registry import create_box_tracker
from drlis_tracker_ros.trackers.drlis.engine import Engine
from drlis_tracker_ros.trackers.drlis.loop import DrlisTracker
from drlis_tracker_ros.trackers.drlis.weights import MODELS, SHIPPED

torch = pytest.importorskip("torch")
cuda_backend = pytest.importorskip("drlis_tracker_ros.trackers.drlis.backends.cuda_backend")
torch_backend = pytest.importorskip("drlis_tracker_ros.trackers.drlis.backends.torch_backend")

torch.set_num_threads(1)


def into_the_same_tensors(work):
    """Like a CUDA graph, the returned function writes each result into the same output tensors."""
    outputs = work()
    return lambda: [kept.copy_(new) for kept, new in zip(outputs, work(), strict=True)]


def backend_of(name, recorder=into_the_same_tensors):
    return cuda_backend.CudaBackend(torch_backend.load_model(SHIPPED / name), "cpu", recorder)


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("gpu", [False, True])
def test_half_precision_and_replays_follow_the_cpus_boxes_through_a_loss(scene, name, gpu):
    if gpu and not torch.cuda.is_available():
        pytest.skip("needs a CUDA device")
    trackers = [create_box_tracker(name, "cpu")]
    trackers.append(create_box_tracker(name, "cuda") if gpu else DrlisTracker(name, Engine(backend_of(name))))
    for each in trackers:
        each.init(scene.image(0), scene.box(0))
    images = [scene.image(index) * (not 20 < index < 27) for index in range(3, 45, 3)]
    pairs = [[each.update(image) for each in trackers] for image in images]
    assert [a.lost for a, _ in pairs] == [b.lost for _, b in pairs] == [not image.any() for image in images]
    assert np.mean([a.box.iou(b.box) for a, b in pairs]) > 0.93
    assert trackers[1].device == ("cuda" if gpu else "cpu")


@pytest.mark.parametrize("calls", [0, 5, 40, 60])
def test_when_cuda_fails_the_cpu_takes_over_with_the_same_target(scene, monkeypatch, caplog, calls):
    def run_out_of_memory(work):
        def replay():
            if next(calls_left, None) is None:
                raise torch.cuda.OutOfMemoryError("CUDA out of memory")
            return work()

        return replay

    calls_left = iter(range(calls))
    monkeypatch.setattr(registry, "_open_cuda", lambda name, _: backend_of(name, run_out_of_memory))
    tracker = registry.open_drlis("drlis", "cuda", 1, None)
    tracker.init(scene.image(0), iter(scene.box(0)))
    assert min(tracker.update(scene.image(index)).box.iou(scene.box(index)) for index in range(1, 25)) > 0.7
    assert caplog.text.count("CUDA failed, so drlis goes on with the CPU: CUDA out of memory") == 1


@pytest.mark.parametrize("name", [*MODELS, "online-psi"])
def test_no_graph_is_recorded_after_the_start(scene, monkeypatch, caplog, name):
    def counting(work):
        recorded.append(work)
        return work

    recorded = []
    monkeypatch.setattr(registry, "_open_cuda", lambda _, folder: backend_of(folder.name, counting))
    tracker = registry.open_drlis(name, "cuda", 1, None)
    at_start = len(recorded)
    tracker.init(scene.image(120), scene.box(120))
    estimates = [tracker.update(scene.image(index)) for index in range(122, 280, 4)]
    assert any(estimate.lost for estimate in estimates)
    assert (len(recorded), "CUDA failed" in caplog.text) == (at_start, False)


@pytest.mark.parametrize("factor", [1.3, float("nan")])
def test_a_device_that_computes_wrongly_is_not_used(scene, monkeypatch, caplog, factor):
    def wrong(work):
        return lambda: [output * factor for output in work()]

    monkeypatch.setattr(registry, "_open_cuda", lambda name, _: backend_of(name, wrong))
    tracker = registry.open_drlis("drlis", "cuda", 1, None)
    tracker.init(scene.image(0), scene.box(0))
    assert tracker.update(scene.image(1)).box.iou(scene.box(1)) > 0.8
    assert "its results differ from the CPU's" in caplog.text
