import pytest

from drlis_tracker_ros import Box, Estimate
from drlis_tracker_ros.datasets.frames import DecodedFrame
from drlis_tracker_ros.datasets.playback import LabelledFrame
from drlis_tracker_ros.evaluation.sequence import SequenceResult
from drlis_tracker_ros.evaluation.summary import summarise
from drlis_tracker_ros.evaluation.trace import SequencePass, Timeline, Trace

BOXES = {"t": Box(0, 0, 10, 10), "a": Box(20, 0, 10, 10), "b": Box(40, 0, 10, 10), ".": Box(60, 0, 10, 10)}


def timeline(letters):
    """Builds ground truth at 10 Hz from one letter of `BOXES` for each frame. A "-" is a hidden target."""
    result = Timeline()
    for number, letter in enumerate(letters):
        result.add(LabelledFrame(None, DecodedFrame(number, number * 10**8, None), None, True, BOXES.get(letter)))
    return result


def figures(truth, estimates, confidences=None, neighbours=""):
    """Summarises one tracker whose boxes are given as letters too. A "-" means that it reports a loss."""
    trace = Trace()
    for letter, confidence in zip(estimates, confidences or [1] * len(estimates), strict=True):
        trace.add(Estimate(BOXES.get(letter, BOXES["a"]), letter == "-", confidence, "x"))
    others = [timeline(letter * len(truth)) for letter in neighbours]
    return summarise([SequenceResult("clip", (), SequencePass(timeline(truth), {"x": trace}), {}, others)], ["x"])["x"]


@pytest.mark.parametrize(
    ("estimates", "switches", "share"),
    [("tttttt", 0, 0), ("tt--.t", 0, 0), ("taa-at", 1, 3 / 6), ("tatabb", 3, 4 / 6)],
)
def test_a_move_onto_a_neighbour_is_a_switch(estimates, switches, share):
    found = figures("tttttt", estimates, neighbours="ab")
    assert (found["identity_switches"], found["neighbour_share"]) == (switches, pytest.approx(share))


def test_a_neighbour_who_covers_the_target_is_no_switch():
    assert figures("tttt", "tttt", neighbours="t")["identity_switches"] == 0
    assert figures("tttt", "tttt")["identity_switches"] is None


def test_false_reacquisitions_are_counted_per_minute_of_absence():
    assert figures("tt------tt", "ttt-a-aa-t")["false_per_minute"] == pytest.approx(2 / 0.6 * 60)
    assert figures("tttt", "t-at")["false_per_minute"] is None


def test_calibration_compares_the_confidence_with_the_share_of_correct_boxes():
    found = figures("t" * 7, "tttta..", [1, 0.75, 0.75, 0.75, 0.75, 0.3, 0.3])
    assert found["reliability"] == [(0.3, 0, 2), (0.75, 0.75, 4)]
    assert found["calibration_error"] == pytest.approx(0.1)
    assert found["brier"] == pytest.approx((3 * 0.25**2 + 0.75**2 + 2 * 0.3**2) / 6)
