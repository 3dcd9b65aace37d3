"""The identity networks in torch. Without a GPU they run on the CPU, and nothing is recorded."""

import pytest

from drlis_tracker_ros.core.frame import Frame
from drlis_tracker_ros.identity.networks import IdentityNetworks
from drlis_tracker_ros.identity.people import find_people
from drlis_tracker_ros.identity.regions import wide_view
from drlis_tracker_ros.identity.weights import identity_folder, read_background
from drlis_tracker_ros.registry import open_identity_networks

torch = pytest.importorskip("torch")
cuda_backend = pytest.importorskip("drlis_tracker_ros.identity.cuda_backend")


def run_out_of_memory(work):
    raise torch.cuda.OutOfMemoryError("CUDA out of memory")


@pytest.mark.parametrize("mode", ["torch", "gpu", "failing"])
def test_it_agrees_with_onnx_runtime_and_falls_back_to_it(mode, scene, caplog):
    on_cpu, folder = open_identity_networks("cpu", 1, None), identity_folder(None)
    if mode == "gpu":
        if not torch.cuda.is_available():
            pytest.skip("needs a CUDA device")
        networks = open_identity_networks("cuda", 1, None)
    else:
        recorder = run_out_of_memory if mode == "failing" else lambda work: work
        backend = cuda_backend.IdentityCudaBackend(folder, "cpu", recorder)
        networks = IdentityNetworks(backend, read_background(folder), lambda: on_cpu.backend)
    frame, box = Frame(scene.image(0)), scene.box(0)
    first, second = (each.detect(frame, wide_view(frame, box), 0.3)[0] for each in (on_cpu, networks))
    assert first.box.iou(second.box) > 0.98
    assert on_cpu.describe(frame, box).embedding @ networks.describe(frame, box).embedding > 0.999
    assert ("the identity check goes on with the CPU" in caplog.text) == (mode == "failing")


@pytest.mark.parametrize("factor", [1.0, 0.8])
def test_the_graphs_are_recorded_at_the_start_and_a_wrong_device_is_not_used(factor, scene, monkeypatch, caplog):
    def recorder(work):
        recorded.append(work)
        return lambda: [factor * output for output in work()]

    recorded, backend = [], cuda_backend.IdentityCudaBackend
    monkeypatch.setattr(cuda_backend, "IdentityCudaBackend", lambda folder: backend(folder, "cpu", recorder))
    networks, frame = open_identity_networks("cuda", 1, None), Frame(scene.image(0))
    at_start = len(recorded)
    assert find_people(networks, frame)[0].box.iou(scene.box(0)) > 0.5
    assert (len(recorded), "differs from the CPU's" in caplog.text) == (at_start, factor != 1)
