"""Calibrations and depth images as plain objects."""

from types import SimpleNamespace

from images import header

from drlis_tracker_ros.benchmark.following.sensors import CAMERA_INFO


def camera_info(**fields):
    return SimpleNamespace(**vars(CAMERA_INFO) | fields)


def depth_image(samples, stamp=0, frame_id="camera", **fields):
    (height, width), kind = samples.shape, samples.dtype
    plain = {"encoding": "32FC1" if kind.kind == "f" else "16UC1", "is_bigendian": kind.byteorder == ">"}
    shape = {"width": width, "height": height, "step": width * kind.itemsize}
    return SimpleNamespace(**{"header": header(stamp, frame_id), "data": samples.tobytes(), **plain, **shape, **fields})
