import pickle
import subprocess
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from images import raw

from drlis_tracker_ros import Box, InputError
from drlis_tracker_ros.core.decoding import LAYOUTS, decode
from drlis_tracker_ros.core.frame import as_frame

BGR = cv2.resize(np.random.default_rng(1).integers(30, 220, (3, 4, 3), np.uint8), (64, 48))
GREY = cv2.cvtColor(BGR, cv2.COLOR_BGR2GRAY)


def mosaic(pattern):
    out = np.empty((48, 64), np.uint8)
    for index, colour in enumerate(pattern):
        out[index // 2 :: 2, index % 2 :: 2] = BGR[index // 2 :: 2, index % 2 :: 2, "bgr".index(colour)]
    return out


def yuv(order):
    planes = cv2.cvtColor(BGR, cv2.COLOR_BGR2YUV_I420)
    y, (u, v) = planes[:48], planes[48:].reshape(2, 24, 32)
    chroma = np.dstack([v, u] if order == "nv21" else [u, v]).reshape(24, 64)
    if order.startswith("nv"):
        return np.vstack([y, chroma])
    return np.dstack([y, chroma.repeat(2, 0)][:: 1 if order == "yuyv" else -1])


CASES = {
    "bgr8": (BGR, BGR, 0),
    "8UC3": (BGR, BGR, 0),
    "rgb8": (BGR[..., ::-1], BGR, 0),
    "bgra8": (cv2.cvtColor(BGR, cv2.COLOR_BGR2BGRA), BGR, 0),
    "rgba8": (cv2.cvtColor(BGR, cv2.COLOR_BGR2RGBA), BGR, 0),
    "mono8": (GREY, GREY, 0),
    "mono16": (GREY.astype("<u2") << 8, GREY, 0),
    "bgr16": (BGR.astype("<u2") << 8, BGR, 0),
    "rgb16": ((BGR[..., ::-1].astype("u2") << 8).astype(">u2"), BGR, 0),
    **{f"bayer_{pattern}8": (mosaic(pattern), BGR, 2) for pattern in ("rggb", "bggr", "gbrg", "grbg")},
    "yuv422": (yuv("uyvy"), BGR, 4),
    "yuv422_yuy2": (yuv("yuyv"), BGR, 4),
    "nv12": (yuv("nv12"), BGR, 4),
    "nv21": (yuv("nv21"), BGR, 4),
}


@pytest.mark.parametrize("padding", [0, 7])
@pytest.mark.parametrize("encoding", CASES)
def test_each_encoding_gives_the_plain_image(encoding, padding):
    pixels, plain, tolerance = CASES[encoding]
    frame, expected = decode(raw(pixels, encoding, padding=padding, height=48)), as_frame(plain)
    assert (frame.width, frame.height) == (64, 48)
    assert cv2.absdiff(frame.bgr(), expected.bgr()).mean() <= tolerance
    region = Box(10.3, -5, 40, 40)
    assert cv2.absdiff(frame.crop(region, 32), expected.crop(region, 32)).mean() <= tolerance + 0.05


def test_it_agrees_with_cv_bridge():
    """cv_bridge needs numpy 1, so the system's Python runs it."""
    python = ["/usr/bin/python3", "-I", "-c"]
    if subprocess.run([*python, "import cv_bridge.boost.cv_bridge_boost"], capture_output=True).returncode:
        pytest.skip("needs the system's cv_bridge")
    program = (
        "import pickle, sys, types, cv_bridge; messages = pickle.load(sys.stdin.buffer); bridge = cv_bridge.CvBridge();"
        "images = [bridge.imgmsg_to_cv2(message, 'bgr8').tobytes() for message in messages];"
        "pickle.dump(images, sys.stdout.buffer)"
    )
    names = ["bgr8", "rgb8", "bgra8", "rgba8", "mono8", "mono16", "bgr16", "rgb16"]
    messages = [raw(CASES[name][0], name) for name in names]
    theirs = pickle.loads(subprocess.check_output([*python, program], input=pickle.dumps(messages)))
    for message, image in zip(messages, theirs, strict=True):
        assert cv2.absdiff(decode(message).bgr(), np.frombuffer(image, np.uint8).reshape(48, 64, 3)).max() <= 1


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ({"data": b"123"}, "takes 9216 bytes, but it has 3"),
        ({"step": 64}, "step is 64"),
        ({"data": bytes(48 * 256)}, "rows of 256 bytes"),
        ({"encoding": "32FC1"}, "depth"),
        ({"encoding": "h264"}, "not supported"),
        ({"width": 0}, "empty"),
        ({"width": 40000, "height": 40000}, "limit"),
    ],
)
def test_a_bad_message_is_refused_with_the_cause(damage, cause):
    with pytest.raises(InputError, match=cause):
        decode(raw(BGR, **damage))


def test_any_header_gives_an_image_or_an_input_error():
    rng, decoded = np.random.default_rng(2), 0
    for _ in range(3000):
        width, height, step = rng.integers(0, [7, 7, 30]).tolist()
        size = max(step * height * int(rng.integers(2, 4)) // 2 + int(rng.integers(-1, 2)), 0)
        encoding = str(rng.choice(list(LAYOUTS)))
        try:
            frame = decode(raw(GREY, encoding, width=width, height=height, step=step, data=rng.bytes(size)))
        except InputError:
            continue
        assert frame.bgr().shape == (height, width, 3)
        assert frame.crop(Box(0, 0, 9, 9), 4).shape == (4, 4, 3)
        decoded += 1
    assert decoded > 300


def test_a_compressed_image_is_decoded_by_content():
    png = cv2.imencode(".png", BGR)[1].tobytes()
    assert np.array_equal(decode(SimpleNamespace(format="JPG", data=png)).bgr(), BGR)
    for message, cause in [
        (("jpeg", png[:40]), "not a whole"),
        (("", b""), "no data"),
        (("compressedDepth", png), "depth"),
        (("h264", png), "H.264 and other video streams are not supported"),
    ]:
        with pytest.raises(InputError, match=cause):
            decode(SimpleNamespace(format=message[0], data=message[1]))
