from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from images import header, raw

from drlis_tracker_ros import InputError
from drlis_tracker_ros.core.frame import Frame, ReducedFrame
from drlis_tracker_ros.core.stamped_image import StampedImage

BGR = cv2.resize(np.random.default_rng(1).integers(30, 220, (3, 4, 3), np.uint8), (65, 48))


def compressed(data):
    return StampedImage(SimpleNamespace(header=header(1), format="jpeg", data=bytes(data)))


def test_it_carries_the_header_the_stamp_and_the_stored_size():
    message = raw(BGR[..., ::-1], "rgb8", stamp=3 * 10**9 + 7)
    image = StampedImage(message)
    assert (image.header, image.stamp, image.nbytes) == (message.header, 3 * 10**9 + 7, BGR.nbytes)
    assert np.array_equal(image.decode().bgr(), BGR)


def test_a_faulty_raw_image_is_refused_at_once_and_a_compressed_one_when_it_is_decoded():
    with pytest.raises(InputError, match="but it has 5"):
        StampedImage(raw(BGR, data=b"short"))
    image = compressed(b"short")
    with pytest.raises(InputError, match="not a whole JPEG"):
        image.decode()


@pytest.mark.parametrize(
    ("extension", "expected_size", "oversampling", "kind"),
    [
        (".jpg", (65, 48), 2.0, ReducedFrame),
        (".jpg", (65, 48), 9.0, ReducedFrame),
        (".jpg", (65, 48), 1.9, Frame),
        (".jpg", (130, 96), 2.0, Frame),
        (".png", (65, 48), 2.0, Frame),
    ],
)
def test_only_an_oversampled_jpeg_of_the_expected_size_is_decoded_smaller(extension, expected_size, oversampling, kind):
    frame = compressed(cv2.imencode(extension, BGR)[1]).decode_reduced(expected_size, oversampling)
    assert (type(frame), frame.size, frame.bgr().shape) == (kind, (65, 48), BGR.shape)
