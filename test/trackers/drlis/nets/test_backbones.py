"""The backbones as general feature extractors."""

import pytest

from drlis_tracker_ros.trackers.drlis.weights import MODELS

torch = pytest.importorskip("torch")
backbones = pytest.importorskip("drlis_tracker_ros.trackers.drlis.nets.backbones")


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize(("height", "width"), [(128, 64), (48, 96)])
def test_an_image_need_not_be_square(name, height, width):
    torch.manual_seed(0)
    backbone = backbones.BACKBONES[name]().eval()
    pixels = torch.randint(256, (2, height, width, 3), dtype=torch.uint8)
    fine, coarse = backbone(pixels)
    assert fine.shape == (2, backbone.channels[0], height // 8, width // 8)
    assert coarse.shape == (2, backbone.channels[1], height // 16, width // 16)
    normalised = ((pixels - backbone.mean) * backbone.gain).permute(0, 3, 1, 2)
    torch.testing.assert_close(fine, backbone.blocks[1](backbone.blocks[0](backbone.stem(normalised))))
