import pytest

from drlis_tracker_ros import Box, Estimate
from drlis_tracker_ros.evaluation.sequence import Outcome
from drlis_tracker_ros.evaluation.summary import summarise
from drlis_tracker_ros.evaluation.trace import Pass, Timeline, Trace
from drlis_tracker_ros.sources.footage import Shot
from drlis_tracker_ros.sources.playback import Moment

PLACES = {"t": Box(0, 0, 10, 10), "a": Box(20, 0, 10, 10), "b": Box(40, 0, 10, 10), ".": Box(60, 0, 10, 10)}


def timeline(places):
    """A letter a frame, at 10 Hz; "-" is hidden."""
    result = Timeline()
    for number, place in enumerate(places):
        result.add(Moment(None, Shot(number, number * 10**8, None), None, True, PLACES.get(place)))
    return result


def figures(truth, answers, confidences=None, neighbours=""):
    """An answer "-" is lost."""
    trace = Trace()
    for place, confidence in zip(answers, confidences or [1] * len(answers), strict=True):
        trace.add(Estimate(PLACES.get(place, PLACES["a"]), place == "-", confidence, "x"))
    others = [timeline(place * len(truth)) for place in neighbours]
    return summarise([Outcome("clip", (), Pass(timeline(truth), {"x": trace}), {}, others)], ["x"])["x"]


@pytest.mark.parametrize(
    ("answers", "switches", "share"),
    [("tttttt", 0, 0), ("tt--.t", 0, 0), ("taa-at", 1, 3 / 6), ("tatabb", 3, 4 / 6)],
)
def test_a_move_onto_a_neighbour_is_a_switch(answers, switches, share):
    found = figures("tttttt", answers, neighbours="ab")
    assert (found["identity_switches"], found["neighbour_share"]) == (switches, pytest.approx(share))


def test_a_neighbour_who_covers_the_target_is_no_switch():
    assert figures("tttt", "tttt", neighbours="t")["identity_switches"] == 0
    assert figures("tttt", "tttt")["identity_switches"] is None


def test_false_finds_are_counted_per_minute_of_absence():
    assert figures("tt------tt", "ttt-a-aa-t")["false_per_minute"] == pytest.approx(2 / 0.6 * 60)
    assert figures("tttt", "t-at")["false_per_minute"] is None


def test_calibration_compares_the_confidence_with_the_share_of_right_boxes():
    found = figures("t" * 7, "tttta..", [1, 0.75, 0.75, 0.75, 0.75, 0.3, 0.3])
    assert found["reliability"] == [(0.3, 0, 2), (0.75, 0.75, 4)]
    assert found["calibration_error"] == pytest.approx(0.1)
    assert found["brier"] == pytest.approx((3 * 0.25**2 + 0.75**2 + 2 * 0.3**2) / 6)
