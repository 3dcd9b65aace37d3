"""Converts between this package's types and ROS messages.

Numbers are cast to Python's own types, because Humble refuses numpy scalars, and integers in float fields.
"""

from __future__ import annotations

import array
import itertools
import math

import cv2
import numpy as np
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header

from ... import msg
from ...core.decoding import stamp_of
from ...core.errors import InputError
from ...core.frame import Pixels
from ...core.geometry import Box
from ...core.tracker import Estimate
from ...localization.report import TargetReport
from ...trackers.selector.budget_controller import Selection
from ...trackers.selector.plan import ROWS, SelectionPlan
from ...trackers.selector.tuning import TUNING as SELECTOR_TUNING


def box_message(box: Box, header: Header) -> msg.Box:
    return msg.Box(header=header, x=float(box.x), y=float(box.y), width=float(box.width), height=float(box.height))


def status_message(estimate: Estimate, header: Header) -> msg.TrackingStatus:
    return msg.TrackingStatus(
        header=header,
        state=msg.TrackingStatus.LOST if estimate.lost else msg.TrackingStatus.TRACKING,
        actions=array.array("B", estimate.actions),
        action=int(estimate.action),
        confidence=float(estimate.confidence),
        tracker=estimate.tracker,
        identity_confidence=math.nan if estimate.identity_confidence is None else estimate.identity_confidence,
    )


def target_message(report: TargetReport, header: Header) -> msg.Target:
    points = array.array("f", np.asarray(report.points, np.float32).tobytes())
    fields = {name: value for name, value in report._asdict().items() if name != "stamp"}
    return msg.Target(header=header, **fields | {"points": points})


def report_of(target: msg.Target) -> TargetReport:
    fields = {name: getattr(target, name) for name in TargetReport._fields if name != "stamp"}
    return TargetReport(stamp_of(target), **fields)


def selection_message(selection: Selection) -> msg.Selection:
    plan = selection.plan
    return msg.Selection(
        tracker=plan.model,
        reason=selection.reason,
        budget=float(selection.budget),
        tracking=selection.tracking,
        receiving=selection.receiving,
        cpu_budget=float(selection.cpu_budget),
        choices=plan.choices,
        values=array.array("f", itertools.chain.from_iterable(plan.values)),
        charges=array.array("f", plan.charges),
        softness=plan.softness,
        search_every=plan.search_every,
        frame_every=selection.frame_every,
        check_slowdown=float(plan.check_slowdown),
    )


def plan_of(selection: msg.Selection, models: tuple[str, ...]) -> SelectionPlan:
    """Reads and checks a selection. One that names only a model gives that model every frame."""
    choices, values = list(selection.choices) or [selection.tracker], selection.values
    if choices[0] not in models:
        raise InputError(f"it puts {choices[0]!r} in charge, and not {' or '.join(models)}")
    width = len(choices)
    if values and (len(values), len(selection.charges)) != (len(ROWS) * width, width):
        raise InputError(f"{width} choices take {len(ROWS) * width} values and {width} charges")
    if math.isnan(sum(values) + sum(selection.charges) + selection.softness + selection.check_slowdown):
        raise InputError("it holds a value that is not a number")
    rows = [values[start : start + width] for start in range(0, len(values), width)]
    slowdown = min(max(selection.check_slowdown, 1.0), SELECTOR_TUNING.max_check_slowdown)
    return SelectionPlan(choices, rows, selection.charges, selection.softness, selection.search_every, slowdown)


def header_at(stamp: int, frame: str) -> Header:
    """A header with a stamp in nanoseconds and the name of a TF frame."""
    header = Header(frame_id=frame)
    header.stamp.sec, header.stamp.nanosec = divmod(stamp, 10**9)
    return header


def image_message(pixels: Pixels, header: Header) -> Image:
    """Makes a bgr8 image from uint8 pixels, or a 16UC1 depth image from uint16 millimetres."""
    (height, width), encoding = pixels.shape[:2], "16UC1" if pixels.dtype == np.uint16 else "bgr8"
    step = pixels.nbytes // height
    return Image(header=header, height=height, width=width, encoding=encoding, step=step, data=_bytes_of(pixels))


def jpeg_message(bgr: Pixels, header: Header, quality: int) -> CompressedImage:
    data = _bytes_of(cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, quality])[1])
    return CompressedImage(header=header, format="bgr8; jpeg compressed bgr8", data=data)


def _bytes_of(pixels: Pixels) -> array.array[int]:
    data = array.array("B")  # Humble checks any other type byte by byte, which is very slow.
    data.frombytes(np.ascontiguousarray(pixels).data.cast("B"))
    return data
