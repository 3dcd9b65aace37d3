"""The CUDA path. Without a GPU its logic runs on the CPU, where a replay does the work anew into the same tensors."""

import numpy as np
import pytest

from drlis_tracker_ros import create_tracker, registry
from drlis_tracker_ros.drlis.engine import Engine
from drlis_tracker_ros.drlis.loop import DrlisTracker
from drlis_tracker_ros.drlis.weights import MODELS, SHIPPED

torch = pytest.importorskip("torch")
cuda_backend = pytest.importorskip("drlis_tracker_ros.drlis.cuda_backend")
torch_backend = pytest.importorskip("drlis_tracker_ros.drlis.torch_backend")

torch.set_num_threads(1)


def into_the_same_tensors(work):
    outputs = work()
    return lambda: [kept.copy_(new) for kept, new in zip(outputs, work(), strict=True)]


def backend_of(name, recorder=into_the_same_tensors):
    return cuda_backend.CudaBackend(torch_backend.load_model(SHIPPED / name), "cpu", recorder)


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("gpu", [False, True])
def test_half_precision_and_replays_follow_the_cpus_boxes_through_a_loss(scene, name, gpu):
    if gpu and not torch.cuda.is_available():
        pytest.skip("needs a CUDA device")
    trackers = [create_tracker(name, "cpu")]
    trackers.append(create_tracker(name, "cuda") if gpu else DrlisTracker(name, Engine(backend_of(name))))
    for each in trackers:
        each.init(scene.image(0), scene.box(0))
    images = [scene.image(index) * (not 20 < index < 27) for index in range(3, 45, 3)]
    pairs = [[each.update(image) for each in trackers] for image in images]
    assert [a.lost for a, _ in pairs] == [b.lost for _, b in pairs] == [not image.any() for image in images]
    assert np.mean([a.box.iou(b.box) for a, b in pairs]) > 0.93
    assert trackers[1].device == ("cuda" if gpu else "cpu")


@pytest.mark.parametrize("calls", [0, 5, 40])
def test_when_cuda_fails_the_cpu_takes_over_with_the_same_target(scene, monkeypatch, caplog, calls):
    def running_out(work):
        def replay():
            if next(left, None) is None:
                raise torch.cuda.OutOfMemoryError("CUDA out of memory")
            return work()

        return replay

    left = iter(range(calls))
    monkeypatch.setattr(registry, "_open_cuda", lambda name, _: backend_of(name, running_out))
    tracker = registry.open_drlis("drlis", "cuda", 1, None)
    tracker.init(scene.image(0), iter(scene.box(0)))
    assert min(tracker.update(scene.image(index)).box.iou(scene.box(index)) for index in range(1, 25)) > 0.7
    assert caplog.text.count("CUDA failed, so drlis goes on with the CPU: CUDA out of memory") == 1
