from types import SimpleNamespace

import numpy as np
import pytest

from drlis_tracker_ros import Box
from drlis_tracker_ros.evaluation import metrics


def noisy_boxes(seed):
    rng = np.random.default_rng(seed)
    truth = np.column_stack([rng.uniform(0, 400, (300, 2)), rng.uniform(10, 120, (300, 2))]).round()
    boxes = (truth + rng.normal(0, 1, truth.shape) * rng.choice([0, 2, 10, 60], (300, 1))).round(seed % 2)
    boxes[:, 2:] = boxes[:, 2:].clip(1)
    return boxes, truth


@pytest.mark.parametrize("seed", range(6))
def test_auc_and_precision_equal_got10k(seed):
    otb = pytest.importorskip("got10k.experiments").ExperimentOTB
    boxes, truth = noisy_boxes(seed)
    bins = SimpleNamespace(nbins_iou=21, nbins_ce=51)
    success, precision = otb._calc_curves(bins, *otb._calc_metrics(bins, boxes, truth))
    assert metrics.success_curve(boxes, truth) == pytest.approx(success, abs=1e-12)
    ours = metrics.share_up_to(metrics.centre_errors(boxes, truth), metrics.PIXEL_THRESHOLDS)
    assert ours == pytest.approx(precision, abs=1e-12)


def test_overlaps_equal_box_iou():
    boxes, truth = noisy_boxes(1)
    assert metrics.overlaps(boxes, truth) == pytest.approx(
        [Box(*a).iou(Box(*b)) for a, b in zip(boxes, truth, strict=True)]
    )


def test_normalised_precision_is_relative_to_the_targets_size():
    truth = np.array([[0.0, 0, 100, 100], [0, 0, 10, 10]])
    assert metrics.normalised_precision(truth + np.array([10.5, 0, 0, 0]), truth) == pytest.approx(40 / 51 / 2)


def test_long_term_scores():
    iou, visible, reported = np.array([1, 0.5, 0, 0, 0.9]), np.array([1, 1, 0, 0, 1]) > 0, np.array([1, 1, 1, 0, 0]) > 0
    assert metrics.long_term(iou, visible, reported) == pytest.approx((0.5, 0.5))
    assert metrics.f_score(0.5, 1.0) == pytest.approx(2 / 3)


def test_the_bootstrap_interval_is_about_two_standard_errors():
    differences = np.random.default_rng(0).normal(0.05, 0.1, 100)
    reach = 1.96 * differences.std() / 10
    expected = differences.mean() - reach, differences.mean() + reach
    assert metrics.bootstrap_interval(differences) == pytest.approx(expected, abs=0.002)
